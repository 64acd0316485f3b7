import { type Failure, isApiError, ConnectionError, type Kind, kindAt, type KubeClient } from '@beachhead/core';
import { type LocalChart, LONGEST_RELEASE_NAME, messageOf, retry, Secret, stall } from '@beachhead/core';
import { isSameKind, type KindName, kindsDefinedBy } from '@beachhead/objects';
import {
  crdsOf,
  type Helm,
  type HelmPool,
  RenderError,
  type Rendered,
  renderRelease,
  secretsIn,
} from '@beachhead/releases';
import type { Reader } from './chart-access.ts';
import { fetchChart, type FetchedChart } from './fetch-chart.ts';
import { readHelmOutput } from './helm-output.ts';
import { hiddenLookupsOf, lookupPolicyFor } from './lookups.ts';
import { placeObjects, unknownKind } from './place-objects.ts';
import { inputOf, type Render, type Viewer } from './render.ts';

export interface RenderOptions {
  /** Caches a chart of an exact version for the next render of the same spec and login: a registry may limit pulls. */
  pull?: { chart?: FetchedChart };
  viewer: Viewer;
  /** The render that was last applied for this HelmChart. */
  earlier?: Render;
  signal: AbortSignal;
}

interface Job extends Reader {
  chart: LocalChart;
  archive: Buffer;
  digest: string;
  upgrade: boolean;
}

const MOST_RUNS = 5;

/** Turns a HelmChart into objects. It writes nothing to the cluster. */
export class Renderer {
  readonly #client: KubeClient;
  readonly #pool: HelmPool;
  readonly #helm: Helm;

  constructor({ client, pool }: { client: KubeClient; pool: HelmPool }) {
    this.#client = client;
    this.#pool = pool;
    this.#helm = pool.forCluster();
  }

  async render(chart: LocalChart, { viewer, earlier, signal, pull }: RenderOptions): Promise<Render> {
    const { name, namespace = '' } = chart.metadata;
    if (name.length > LONGEST_RELEASE_NAME) {
      const cause = `metadata.name is the release's name, which Helm limits to ${LONGEST_RELEASE_NAME} characters`;
      throw stall('InvalidName', `${cause}. Create the HelmChart under a shorter name.`);
    }
    const reader = { client: this.#client, viewer, signal };
    const fetched = pull?.chart ?? (await fetchChart(chart, reader));
    if (pull && fetched.exact) pull.chart = fetched;
    const { archive, identity } = fetched;
    const upgrade = earlier !== undefined && (await this.#hasItsSecrets(earlier, signal));
    const { digest } = identity;
    const bytes = { digest, read: () => Promise.resolve(archive) };
    const crds = await readHelmOutput(
      await crdsOf(bytes, chart.spec.values ?? {}, { pool: this.#pool, signal }),
      signal,
    );
    const promised = crds.printed.flatMap(({ object }) => kindsDefinedBy(object));
    const { payload, lookups } = await this.#run({ ...reader, chart, archive, digest, upgrade }, promised);
    const hookTexts = (payload.hooks ?? []).map(({ path, manifest }) => `---\n# Source: ${path}\n${manifest}\n`);
    const { printed, hooks } = await readHelmOutput([payload.manifest, ...hookTexts].join(''), signal);
    const served = ({ apiVersion, kind }: KindName): Promise<Kind | undefined> =>
      this.#client.discover(apiVersion, kind, { signal });
    const objects = await placeObjects([...crds.printed, ...printed], namespace, served);
    const hiddenLookups = await hiddenLookupsOf(lookups.partial, objects, reader);
    return { input: inputOf(chart), chart: identity, objects, hooks, ...(hiddenLookups[0] && { hiddenLookups }) };
  }

  // A condition for rendering as an upgrade, in which charts refuse to generate a password that they cannot look up.
  async #hasItsSecrets({ objects }: Render, signal: AbortSignal): Promise<boolean> {
    for (const { metadata } of objects.filter((object) => isSameKind(object, Secret))) {
      if (!(await this.#client.get(Secret, metadata, { signal }))) return false;
    }
    return true;
  }

  /**
   * Helm refuses a kind that discovery lacks, so it is rerun with such kinds added to discovery as `promised`. Whether
   * the chart's templates really define them is checked in `placeObjects`.
   */
  async #run(job: Job, promised: readonly Kind[], run = 1): Promise<Rendered> {
    const { chart, archive, digest, upgrade, viewer } = job;
    const { name: releaseName, namespace: releaseNamespace = '' } = chart.metadata;
    const { values = {} } = chart.spec;
    try {
      return await renderRelease(this.#helm, job, {
        ...{ releaseName, releaseNamespace, values, promised, chart: { archive, digest } },
        secrets: secretsIn(values, []),
        // There is no history, so every render is of revision 1.
        previous: upgrade ? { version: 0 } : undefined,
        // `fetchChart` has already validated the values.
        checkSchema: false,
        policy: lookupPolicyFor(viewer),
      });
    } catch (error) {
      if (isApiError(error) || error instanceof ConnectionError) {
        throw retry(
          'RenderFailed',
          `the operator cannot read what the chart needs from the cluster: ${messageOf(error)}.`,
        );
      }
      if (!(error instanceof RenderError)) throw error;
      const missing = error.missingKinds;
      if (missing.length === 0) throw await renderFailureOf(error, job);
      const isPromised = (name: KindName): boolean => promised.some((kind) => isSameKind(kind, name));
      const hopeless = missing.find((name) => run === MOST_RUNS || isPromised(name) || !name.apiVersion.includes('/'));
      if (hopeless) throw unknownKind(hopeless, `the chart renders a ${hopeless.kind}`);
      const more = missing.map((name) => kindAt({ ...name, plural: guessPlural(name), namespaced: true }));
      return this.#run(job, [...promised, ...more], run + 1);
    }
  }
}

/** The failure is retried if the templates used `lookup`, since the same input may render once the cluster changes. */
async function renderFailureOf({ message, lookups }: RenderError, reader: Reader): Promise<Failure> {
  const hidden = await hiddenLookupsOf(lookups.partial, [], reader);
  const blind = hidden[0]
    ? ` Without the webhook, lookup shows only this HelmChart's own objects; the chart asked for ${hidden.slice(0, 3).join(', ')}.`
    : '';
  const cause = `helm cannot render the chart: ${message}.${blind} Correct spec.values or the chart.`;
  return (lookups.consulted ? retry : stall)('RenderFailed', cause);
}

// Any plural will do, since a kind that is not served has no objects to find.
function guessPlural({ kind }: KindName): string {
  return `${kind.toLowerCase()}s`;
}
