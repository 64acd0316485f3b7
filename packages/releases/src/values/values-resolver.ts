import type { Values } from '@beachhead/charts';
import { asFailure, BackgroundTasks, Failure, unlessAborted, type KubeObject } from '@beachhead/core';
import { enabledChartsOf, needsClusterValues, wantsCluster, withClusterValues } from '@beachhead/profiles';
import type {
  AnyProfile,
  Candidate,
  ChartIntent,
  ClusterValues,
  ReleaseName,
  ReleaseRequest,
} from '@beachhead/profiles';
import { releaseKeyOf } from '@beachhead/profiles';
import { withHubInputs } from '../charts/repository-chart.ts';
import { needsPolling, type AccessCheck } from '../inputs/template-resources.ts';
import { TemplateScope } from '../inputs/template-scope.ts';
import { hasMirrors } from '../postrender/image-mirrors.ts';
import type { HubReader, ReleaseSource, ReleaseValues } from '../release-source.ts';
import type { TemplateRenderer } from '../templates/template-renderer.ts';
import { releaseInputOf, renderedEntryOf, type ReleaseInput } from './release-input.ts';
import { tracedLayersOf, type TracedLayer } from './traced-layers.ts';

/** The values of one cluster, as one pass found them. */
export interface ResolvedValues {
  /** For `planCluster`. */
  byChart: Map<ChartIntent, ClusterValues | Failure>;
  /** Whether something failed that must be polled, because no watch reports when it is fixed. */
  retry: boolean;
  /** The `values` of a request's source. Undefined if it has neither templates nor extras. */
  rendererFor(request: ReleaseRequest): ReleaseSource['values'];
}

const RENDER_BACKOFF = { first: 30_000, longest: 30_000 };

/**
 * Works out what depends on a cluster or on other objects of the hub: values, patches and plain objects. `resolve`
 * waits for helm only to render a field, such as a name, that it has not met before.
 */
export class ClusterValuesResolver {
  readonly #renderer: TemplateRenderer;
  readonly #checkAccess: AccessCheck | undefined;
  /**
   * Each cluster's templates and extras, by release and digest. They are rendered only on demand and then kept, so that
   * every attempt gets the same values, random ones included.
   */
  readonly #clusters = new Map<string, BackgroundTasks<ReleaseValues>>();

  constructor(renderer: TemplateRenderer, checkAccess?: AccessCheck) {
    this.#renderer = renderer;
    this.#checkAccess = checkAccess;
  }

  /** `wake` is called when templates have been rendered, so that the next plan has their values or their failure. */
  async resolve(
    key: string,
    { hub, wake }: { hub: HubReader; wake: () => void },
    cluster: KubeObject,
    candidates: readonly Candidate[],
  ): Promise<ResolvedValues> {
    const renders = this.#clusters.get(key) ?? new BackgroundTasks<ReleaseValues>(RENDER_BACKOFF);
    const renderers = new Map<string, ReleaseSource['values']>();
    const idOf = (release: ReleaseName, digest = ''): string =>
      `${cluster.metadata.uid} ${releaseKeyOf(release)} ${digest}`;

    const valuesFrom = (input: ReleaseInput, chart: ChartIntent, { lacking }: TemplateScope): ClusterValues => {
      const { digest: valuesDigest, absent, patches, inputs } = input;
      const facts = { ...(lacking && { lacking }), ...(absent && { absent }), ...(patches && { patches, inputs }) };
      if (valuesDigest === undefined) return { ...input.known(), ...facts };

      const id = idOf(chart, valuesDigest);
      if (performance.now() >= (renders.get(id)?.retryAt ?? Infinity)) renders.forget(id);
      const work = { digest: valuesDigest, run: () => input.render(), onEnd: wake };
      renderers.set(id, (signal) => unlessAborted(renders.outcomeOf(id, work), signal));

      const outcome = renders.get(id)?.outcome;
      if (outcome instanceof Failure) throw outcome;
      if (outcome && !input.hasExtras) return { ...outcome, valuesDigest, ...facts };
      const { secretPaths } = outcome ?? input.known();
      return { values: {}, valuesDigest, unrendered: true, ...(secretPaths && { secretPaths }), ...facts };
    };
    const valuesOf = async (scope: TemplateScope, chart: ChartIntent): Promise<ClusterValues> => {
      const intent = await renderedEntryOf(scope, chart);
      if (!intent.request) return { values: {}, intent };
      try {
        return {
          ...valuesFrom(await releaseInputOf(scope, intent), intent, scope),
          ...(!intent.pin && { chart: await withHubInputs(hub, intent.entry, intent.request.chart, scope) }),
          ...(chart.templated && { intent }),
        };
      } catch (error) {
        // The release's name is rendered by now, so the failure can say which release must be left alone.
        if (chart.templated)
          return { values: {}, intent: withClusterValues({ ...intent, readsMore: true }, asFailure(error)) };
        throw error;
      }
    };

    const mirrored = hasMirrors(cluster);
    const resolving = candidates.filter(wantsCluster).flatMap(({ profile }) => {
      return enabledChartsOf({ profile, labels: cluster.metadata.labels, cluster: cluster.metadata })
        .filter((chart) => needsClusterValues(chart) || (mirrored && chart.request))
        .map(
          async (chart) =>
            [chart, await valuesOf(this.#scopeOf(hub, cluster, profile), chart).catch(asFailure)] as const,
        );
    });
    const byChart: ResolvedValues['byChart'] = new Map(await Promise.all(resolving));
    renders.keepOnly(new Set(renderers.keys()));
    this.#clusters.set(key, renders);
    const failures = [...byChart.values()].map((values) =>
      values instanceof Failure ? values : values.intent?.failure,
    );
    return {
      byChart,
      retry: failures.some((failure) => failure && needsPolling(failure)),
      rendererFor: (request) => renderers.get(idOf(request, request.valuesDigest)),
    };
  }

  /** One entry's values in full. Unlike `resolve`, this waits for helm and keeps nothing. */
  async render(hub: HubReader, cluster: KubeObject, profile: AnyProfile, chart: ChartIntent): Promise<Values> {
    return (await this.renderAll(hub, cluster, profile, chart)).values;
  }

  /** As `render`, with the extras. */
  async renderAll(
    hub: HubReader,
    cluster: KubeObject,
    profile: AnyProfile,
    chart: ChartIntent,
  ): Promise<ReleaseValues> {
    const scope = this.#scopeOf(hub, cluster, profile);
    return (await releaseInputOf(scope, await renderedEntryOf(scope, chart))).render();
  }

  /** An entry as it is on one cluster, with the templates in its fields rendered. */
  entryOn(hub: HubReader, cluster: KubeObject, profile: AnyProfile, chart: ChartIntent): Promise<ChartIntent> {
    return renderedEntryOf(this.#scopeOf(hub, cluster, profile), chart);
  }

  /** The layers of the values of an entry that `entryOn` gave, each by itself. */
  layersOn(hub: HubReader, cluster: KubeObject, profile: AnyProfile, chart: ChartIntent): Promise<TracedLayer[]> {
    return tracedLayersOf(this.#scopeOf(hub, cluster, profile), chart);
  }

  forget(key: string): void {
    this.#clusters.delete(key);
  }

  #scopeOf(hub: HubReader, cluster: KubeObject, profile: AnyProfile): TemplateScope {
    return new TemplateScope({ hub, cluster, profile, renderer: this.#renderer, checkAccess: this.#checkAccess });
  }
}
