import { mergeValues, type Values } from '@beachhead/charts';
import { asFailure, Failure, stall, whenAborted, type KubeObject } from '@beachhead/core';
import {
  confinementOf,
  hasProxyTemplates,
  intentOf,
  needsClusterValues,
  releaseKeyOf,
  wantsCluster,
} from '@beachhead/profiles';
import type {
  AnyProfile,
  Candidate,
  ChartIntent,
  ClusterValues,
  ReleaseName,
  ReleaseRequest,
} from '@beachhead/profiles';
import type { ReleaseSource, ReleaseValues } from '../charts/release-source.ts';
import { TemplateError } from '../templates/template-fault.ts';
import type { TemplateRenderer } from '../templates/template-renderer.ts';
import type { HubReader } from './hub-reader.ts';
import { secretPathsOf } from './secret-paths.ts';
import { clusterPartsFor, templateDataFor } from './template-data.ts';
import { checkLayers, digestOfLayers, valuesIn, type Layer } from './values-layer.ts';
import { layersOf, type SourceLayer } from './values-sources.ts';

/** The values of one cluster, as one pass found them. */
export interface ResolvedValues {
  /** For `planCluster`. */
  byChart: Map<ChartIntent, ClusterValues | Failure>;
  /** Whether something failed that no watch will report as mended. */
  retry: boolean;
  /** The `values` of a request's source. Undefined if it has no templates. */
  rendererFor(request: ReleaseRequest): ReleaseSource['values'];
}

/** Everything that a release's values are made of. */
interface Input {
  layers: readonly SourceLayer[];
  lacking?: string;
  /** Present if a layer is a template. */
  templates?: Templates;
}

interface Templates {
  data: object;
  lenient: boolean;
  valuesDigest: string;
  namespace: string;
}

/**
 * The templates of one release on one cluster, for one state of their inputs. They are rendered only on demand and
 * then kept, so that every attempt gets the same values, random ones included.
 */
interface Rendering {
  started?: Promise<Values[]>;
  /** The values of each layer. */
  outcome?: Values[] | Failure;
  retryAt: number;
}

const RETRY_AFTER = 30_000;

/** Works out the values that depend on a cluster or on other objects of the hub. `resolve` never waits for helm. */
export class ClusterValuesResolver {
  readonly #renderer: TemplateRenderer;
  readonly #clusters = new Map<string, Map<string, Rendering>>();

  constructor(renderer: TemplateRenderer) {
    this.#renderer = renderer;
  }

  /** `wake` is called when templates have been rendered, so that the next plan has their values or their failure. */
  async resolve(
    key: string,
    { hub, wake }: { hub: HubReader; wake: () => void },
    cluster: KubeObject,
    candidates: readonly Candidate[],
  ): Promise<ResolvedValues> {
    const renderings = new Map<string, Rendering>();
    const renderers = new Map<string, ReleaseSource['values']>();
    const idOf = (release: ReleaseName, digest = ''): string =>
      `${cluster.metadata.uid} ${releaseKeyOf(release)} ${digest}`;

    const valuesOf = async (chart: ChartIntent, profile: AnyProfile): Promise<ClusterValues | Failure> => {
      const input = await inputOf(hub, cluster, profile, chart);
      const values = valuesFrom(input, chart);
      return values instanceof Failure || !input.lacking ? values : { ...values, lacking: input.lacking };
    };
    const valuesFrom = (input: Input, chart: ChartIntent): ClusterValues | Failure => {
      if (!input.templates) return merged(input, plainValuesOf(input));

      const { valuesDigest } = input.templates;
      const id = idOf(chart, valuesDigest);
      const known = this.#clusters.get(key)?.get(id);
      const rendering = known && Date.now() < known.retryAt ? known : { retryAt: Infinity };
      renderings.set(id, rendering);
      renderers.set(id, async (signal) => {
        const aborted = whenAborted(signal).then(() => Promise.reject(signal.reason as Error));
        return merged(input, await Promise.race([this.#renderOnce(rendering, input, wake), aborted]));
      });

      const { outcome } = rendering;
      if (outcome) return outcome instanceof Failure ? outcome : { ...merged(input, outcome), valuesDigest };
      return { values: {}, valuesDigest, unrendered: true, ...unrenderedSecretsOf(input) };
    };

    const byChart: ResolvedValues['byChart'] = new Map();
    for (const { profile } of candidates.filter(wantsCluster)) {
      for (const chart of intentOf(profile).charts.filter(needsClusterValues)) {
        byChart.set(chart, await valuesOf(chart, profile).catch(asFailure));
      }
    }
    this.#clusters.set(key, renderings);
    return {
      byChart,
      retry: [...byChart.values()].some((values) => values instanceof Failure && values.remedy === 'retry'),
      rendererFor: (request) => renderers.get(idOf(request, request.valuesDigest)),
    };
  }

  /** One entry's values in full. Unlike `resolve`, this waits for helm and keeps nothing. */
  async render(hub: HubReader, cluster: KubeObject, profile: AnyProfile, chart: ChartIntent): Promise<Values> {
    return mergeValues(...(await this.#renderLayers(await inputOf(hub, cluster, profile, chart))));
  }

  forget(key: string): void {
    this.#clusters.delete(key);
  }

  #renderOnce(rendering: Rendering, input: Input, wake: () => void): Promise<Values[]> {
    const render = async (): Promise<Values[]> => {
      const outcome = await this.#renderLayers(input).catch(asFailure);
      rendering.outcome = outcome;
      if (outcome instanceof Failure && outcome.remedy === 'retry') rendering.retryAt = Date.now() + RETRY_AFTER;
      wake();
      if (outcome instanceof Failure) throw outcome;
      return outcome;
    };
    return (rendering.started ??= render());
  }

  async #renderLayers(input: Input): Promise<Values[]> {
    const { layers, templates } = input;
    return templates ? Promise.all(layers.map((layer) => this.#renderLayer(layer, templates))) : plainValuesOf(input);
  }

  async #renderLayer(layer: Layer, { namespace, data, lenient }: Templates): Promise<Values> {
    if ('values' in layer) return layer.values;
    const { origin, text, secret } = layer;
    const rendered = await this.#renderer.render(namespace, { text, secret, data, lenient }).catch((error: unknown) => {
      if (!(error instanceof TemplateError)) throw error;
      throw stall(
        'InvalidTemplate',
        `the template in ${origin} cannot be rendered: ${error.message}. Correct it, or the cluster that it reads.`,
      );
    });
    return valuesIn(`the output of the template in ${origin}`, rendered);
  }
}

async function inputOf(hub: HubReader, cluster: KubeObject, profile: AnyProfile, chart: ChartIntent): Promise<Input> {
  const { namespace = '' } = cluster.metadata;
  const { layers, lacking } = await layersOf(hub, chart, {
    clusterNamespace: namespace,
    confinement: confinementOf(profile),
  });
  if (layers.every((layer) => 'values' in layer)) {
    checkLayers(layers);
    return { layers, lacking };
  }

  const lenient = hasProxyTemplates(profile);
  const reads = layers.flatMap((layer) => ('reads' in layer ? layer.reads : []));
  const data = { ...templateDataFor(cluster), ...(lenient && (await clusterPartsFor(hub, cluster, reads))) };
  const valuesDigest = digestOfLayers(layers, data) + (lenient ? '-lenient' : '');
  return { layers, lacking, templates: { data, lenient, valuesDigest, namespace } };
}

/** A template counts as empty. */
function plainValuesOf({ layers }: Input): Values[] {
  return layers.map((layer) => ('values' in layer ? layer.values : {}));
}

function merged({ layers }: Input, valuesByLayer: readonly Values[]): ReleaseValues {
  const values = mergeValues(...valuesByLayer);
  const secretPaths = secretPathsOf(
    valuesByLayer.filter((_, index) => layers[index]?.secret),
    values,
  );
  return secretPaths ? { values, secretPaths } : { values };
}

/** Until it is rendered, a template in a Secret may turn out to give any value. */
function unrenderedSecretsOf(input: Input): Pick<ReleaseValues, 'secretPaths'> {
  if (input.layers.some((layer) => layer.secret && 'text' in layer)) return { secretPaths: [''] };
  const { secretPaths } = merged(input, plainValuesOf(input));
  return secretPaths ? { secretPaths } : {};
}
