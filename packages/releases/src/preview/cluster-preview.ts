import type { Values } from '@beachhead/charts';
import { KubeClient, retry, stall, type AnyObject } from '@beachhead/core';
import { isSameKind, kindsDefinedBy, placed, type KindName } from '@beachhead/objects';
import {
  releaseKeyOf,
  type LiveRelease,
  type ReleaseName,
  type ReleaseRequest,
  type ReleaseStep,
} from '@beachhead/profiles';
import { Refusal } from '../actions/context.ts';
import { ObjectClaims } from '../actions/object-claims.ts';
import { Claims } from '../actions/ownership.ts';
import { isPlain } from '../actions/plain-objects.ts';
import type { HelmPool } from '../helm/helm-pool.ts';
import type { Mask } from '../helm/masking.ts';
import { appliedIn, deployedIn, nextOriginOf, ownerOf, rejectedIn, type History } from '../record/release-history.ts';
import { bearsMark } from '../record/release-labels.ts';
import { ReleaseRecords } from '../record/release-records.ts';
import { objectsIn } from '../record/revision.ts';
import type { ChartArchive, ReleaseSource } from '../release-source.ts';
import { RenderError } from '../render/render.ts';
import { renderRevision, stampFor, type RenderContext, type RevisionRequest } from '../render/render-revision.ts';

/** One release, as its cluster's records have it. */
export interface ReleasePreview {
  /**
   * The release's live state, to compare with a request. With `chart`, the same archive from another address matches.
   */
  live(request?: RevisionRequest, chart?: ChartArchive): LiveRelease;
  /** The objects and values of the revision that runs. With `discreet`, a Secret had a part in its objects. */
  running(): Promise<{ objects: AnyObject[]; values: Values; discreet?: boolean }>;
  /**
   * The objects, without hooks, that a request would make. Stalls if it would be refused, with a message that has
   * passed through `mask`.
   */
  render(request: RevisionRequest, chart: ChartArchive, mask: Mask, scene?: PreviewScene): Promise<AnyObject[]>;
}

/** The plan that a request is part of. */
export interface PreviewScene {
  steps: readonly ReleaseStep[];
  valuesOf(this: void, request: ReleaseRequest): ReleaseSource['values'];
  /** Called with the indexes of the request's patches that would match no object. */
  onUnmatched(this: void, places: number[]): void;
  /** Called with the kinds that the release would bring CRDs for, and those that it uses and the cluster lacks. */
  onKinds?(this: void, kinds: { defined: KindName[]; missing: KindName[] }): void;
}

const PROBE_TIMEOUT = 10_000;

/** Looks at one cluster, and changes nothing there. */
export class ClusterPreview {
  readonly #access: Omit<RenderContext, 'records'>;

  /**
   * The kubeconfig is trusted: restrict one that comes from a Secret. Clusters of one `namespace` on the hub share
   * renders.
   */
  constructor(kubeconfig: string, pool: HelmPool, signal: AbortSignal, namespace?: string) {
    const client = KubeClient.fromKubeconfig(kubeconfig);
    this.#access = { client, signal, pool, helm: pool.forCluster(), sharedIn: namespace };
  }

  async version(): Promise<string> {
    const { client, signal } = this.#access;
    return (await client.request<{ gitVersion: string }>({ path: '/version', timeout: PROBE_TIMEOUT, signal }))
      .gitVersion;
  }

  async release(name: ReleaseName): Promise<ReleasePreview> {
    const records = await ReleaseRecords.read(this.#access, name);
    const { latest, history } = records;
    const deployed = deployedIn(history);
    const foreign = deployed && !deployed.stamp ? await records.payloadOf(deployed) : undefined;
    const foreignVersion = foreign?.chart?.metadata?.version;
    const running = async (): ReturnType<ReleasePreview['running']> => {
      const record = latest?.status === 'uninstalled' ? undefined : (deployed ?? latest);
      const { manifest, config } = (record && (await records.payloadOf(record))) ?? {};
      return {
        objects: await objectsIn(manifest),
        values: config ?? {},
        discreet: record && bearsMark(record, 'discreet'),
      };
    };
    return {
      running,
      live: (request, chart) => ({
        ...liveIn(history, request, chart),
        ...(foreignVersion && { chartVersion: foreignVersion }),
      }),
      render: (request, chart, mask, scene) => this.#render(request, chart, records, { mask, scene }),
    };
  }

  close(): void {
    this.#access.client.close();
  }

  async #render(
    request: RevisionRequest,
    chart: ChartArchive,
    records: ReleaseRecords,
    { mask, scene }: { mask: Mask; scene?: PreviewScene },
  ): Promise<AnyObject[]> {
    const { options, releaseNamespace } = request;
    const installing = nextOriginOf(records.history) !== 'upgrade';
    try {
      const context = { ...this.#access, records, kubeVersion: await this.version() };
      const { payload, unmatched, crds } = await renderRevision(request, chart, context);
      const objects = await objectsIn(payload.manifest);
      scene?.onUnmatched(unmatched);
      const defined = [...crds, ...objects].flatMap(kindsDefinedBy);
      // Helm has looked up the kinds of a chart's objects already.
      const missing = request.extras?.manifest ? await this.#unserved(objects, defined) : [];
      scene?.onKinds?.({ defined, missing });
      if (request.extras?.manifest) {
        if (scene) await this.#checkObjects(request, objects, scene);
        return objects;
      }
      const claims = new Claims(
        this.#access,
        request,
        installing ? options.takeOwnershipOnInstall : options.takeOwnershipOnUpgrade,
      );
      const earlier = await records.objectsOf(...appliedIn(records.history));
      await claims.check(await placed(this.#access, objects, releaseNamespace), earlier);
      return objects;
    } catch (error) {
      if (!(error instanceof RenderError || error instanceof Refusal)) throw error;
      const cause = mask(error.message);
      // An earlier release of the same plan may bring the kind.
      if (error instanceof RenderError && error.missingKinds.length > 0) {
        scene?.onKinds?.({ defined: [], missing: error.missingKinds });
        throw retry('KindMissing', `helm cannot render it before its CRDs are installed: ${cause}.`);
      }
      throw stall(installing ? 'InstallFailed' : 'UpgradeFailed', `it would be refused: ${cause}.`);
    }
  }

  async #unserved(objects: readonly AnyObject[], defined: readonly KindName[]): Promise<KindName[]> {
    const { client, signal } = this.#access;
    const missing: KindName[] = [];
    for (const { apiVersion, kind } of new Map(objects.map((one) => [`${one.apiVersion} ${one.kind}`, one])).values()) {
      const isKnown =
        defined.some((one) => isSameKind(one, { apiVersion, kind })) ||
        (await client.discover(apiVersion, kind, { signal }));
      if (!isKnown) missing.push({ apiVersion, kind });
    }
    return missing;
  }

  async #checkObjects(
    request: ReleaseName,
    objects: readonly AnyObject[],
    { steps, valuesOf }: PreviewScene,
  ): Promise<void> {
    const own = steps.find((step) => releaseKeyOf(step) === releaseKeyOf(request));
    if (!own || own.action === 'Remove' || !isPlain(own)) return;
    const others = steps
      .filter((step) => step !== own)
      .map((step) => ({ step, values: step.action === 'Remove' ? undefined : valuesOf(step) }));
    const neighbours = { own: () => own, others: () => others, isObserved: () => true, wake: () => undefined };
    const { conflict } = await new ObjectClaims({ ...this.#access, neighbours }, own).survey(objects);
    if (conflict) throw stall(conflict.reason, conflict.message);
  }
}

function liveIn(history: History, request: RevisionRequest | undefined, chart: ChartArchive | undefined): LiveRelease {
  const [latest] = history;
  const deployed = deployedIn(history);
  // A request that `atomic` has rejected is not tried again.
  const rejected = request?.options.atomic && rejectedIn(history);
  const { stamp } = rejected || (latest === deployed && deployed) || {};
  const input = request && chart && stampFor(request, chart).input;
  return {
    owner: latest?.status === 'uninstalled' && !rejected ? undefined : ownerOf(history),
    heir: latest?.heir,
    registration: latest?.registration,
    revision: deployed?.revision,
    chartVersion: deployed?.stamp?.chartVersion,
    request: input && stamp?.input === input ? request.digest : stamp?.request,
  };
}
