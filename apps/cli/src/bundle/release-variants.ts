import { CapiCluster, ConfigMap, messageOf, Secret, SveltosCluster, titleOf, type KubeObject } from '@beachhead/core';
import { type HubOverlay } from '@beachhead/fleet';
import { confinementOf, isDisabledOn, isTemplate, needsClusterValues, targetsCluster } from '@beachhead/profiles';
import type { AnyProfile, ChartIntent } from '@beachhead/profiles';
import { ClusterValuesResolver, type ReleaseValues, type TemplateRenderer } from '@beachhead/releases';
import type { NeededSources } from './sources/needed-sources.ts';

export interface DeclaredRelease {
  /** Names the release and the object that declares it. */
  title: string;
  profile: AnyProfile;
  intent: ChartIntent;
}

/** Why a list of images may be incomplete. */
export interface Caveat {
  text: string;
  /** Printed, but kept out of the bundle, since it may contain this machine's paths or part of a value. */
  cause?: string;
}

export interface ValueSets {
  sets: ReleaseValues[];
  caveats: Caveat[];
}

const NO_CLUSTERS = 'of its clusters is in the files. Add them with -f.';

/** Renders a release's entry and values for each cluster in the input files that it targets. */
export class ReleaseVariants {
  readonly #hub: HubOverlay;
  readonly #resolver: ClusterValuesResolver;
  readonly #namespace: string;
  readonly #sources: NeededSources;

  constructor(hub: HubOverlay, sources: NeededSources, renderer: TemplateRenderer, namespace: string) {
    this.#sources = sources;
    this.#hub = hub;
    this.#resolver = new ClusterValuesResolver(renderer);
    this.#namespace = namespace;
  }

  /**
   * The entry itself, or its renderings for each target cluster. Throws if the chart is templated and no cluster is
   * known, since a guess could bundle the wrong chart.
   */
  async entriesOf(profile: AnyProfile, intent: ChartIntent): Promise<ChartIntent[]> {
    if (!intent.templated) return [intent];
    const targets = this.#targetsOf(profile, intent);
    const { repositoryURL, chartName, chartVersion } = intent.entry;
    if (targets.length === 0 && [repositoryURL, chartName, chartVersion].some(isTemplate)) {
      throw new Error(`a template chooses its chart, but none ${NO_CLUSTERS}`);
    }
    const clusters = targets.length > 0 ? targets : [this.#standInFor(profile)];
    return [
      ...new Set(await Promise.all(clusters.map((one) => this.#resolver.entryOn(this.#hub, one, profile, intent)))),
    ];
  }

  /** A release's values and extras on each of its clusters, or on a stand-in cluster if the files have none. */
  async valuesOf({ title, profile, intent }: DeclaredRelease): Promise<ValueSets> {
    const { request, entry, failure, objects, settings } = intent;
    if (!request) {
      return {
        sets: [{ values: {} }],
        caveats: [{ text: `the values of ${title} were not applied`, cause: failure?.message }],
      };
    }
    if (!needsClusterValues(intent)) return { sets: [{ values: request.values }], caveats: [] };
    if (objects && this.#sources.skips(objects.ref.kind)) {
      return {
        sets: [],
        caveats: [{ text: `the objects of ${title} are in a ${objects.ref.kind}, which the site must have` }],
      };
    }

    const [targets, standIn] = [this.#targetsOf(profile, intent), this.#standInFor(profile)];
    const found: ValueSets = { sets: [], caveats: [] };
    for (const cluster of targets.length > 0 ? targets : [standIn]) {
      try {
        const { values, extras } = await this.#resolver.renderAll(this.#sources.reader, cluster, profile, intent);
        found.sets.push({ values, extras });
        if (
          cluster === standIn &&
          (isTemplate(entry.values) || settings?.overrides || this.#readsTemplates(intent, standIn))
        ) {
          const text = `the ${objects ? 'objects' : 'values'} of ${title} were filled in for a stand-in cluster with no labels`;
          found.caveats.push({ text, cause: `none ${NO_CLUSTERS}` });
        }
      } catch (error) {
        const part = objects ? 'objects' : isTemplate(entry.values) || !entry.valuesFrom ? 'values' : 'valuesFrom';
        const place = cluster === standIn ? '' : ` for ${titleOf(cluster)}`;
        const hint = cluster === standIn && part === 'values' ? ` None ${NO_CLUSTERS}` : '';
        found.sets.push({ values: request.values });
        found.caveats.push({
          text: `the ${part} of ${title} could not be applied${place}`,
          cause: messageOf(error) + hint,
        });
      }
    }
    return found;
  }

  #targetsOf(profile: AnyProfile, { settings }: ChartIntent): KubeObject[] {
    const clusters: KubeObject[] = [...this.#hub.list(SveltosCluster), ...this.#hub.list(CapiCluster)];
    return clusters.filter(
      (cluster) => targetsCluster(profile, cluster) && !isDisabledOn(settings, cluster.metadata.labels),
    );
  }

  #standInFor(profile: AnyProfile): KubeObject {
    const metadata = { name: 'stand-in', namespace: confinementOf(profile) ?? this.#namespace };
    return { apiVersion: SveltosCluster.apiVersion, kind: SveltosCluster.kind, metadata };
  }

  #readsTemplates({ entry, objects }: ChartIntent, { metadata }: KubeObject): boolean {
    return [...(entry.valuesFrom ?? []), ...(objects ? [objects.ref] : [])].some(({ kind, name = '', namespace }) => {
      const source = this.#hub.get<KubeObject>(kind === 'Secret' ? Secret : ConfigMap, {
        name,
        namespace: namespace || metadata.namespace,
      });
      return source?.metadata.annotations?.['projectsveltos.io/template'] !== undefined;
    });
  }
}
