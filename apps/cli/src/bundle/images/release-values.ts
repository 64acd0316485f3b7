import type { Values } from '@beachhead/charts';
import { CapiCluster, ConfigMap, messageOf, Secret, SveltosCluster, titleOf, type KubeObject } from '@beachhead/core';
import { confinementOf, isTemplate, needsClusterValues, targetsCluster } from '@beachhead/profiles';
import { TemplateRenderer, ClusterValuesResolver, type HelmPool } from '@beachhead/releases';
import type { HubOverlay } from '../../plan/overlay/hub-overlay.ts';
import type { DeclaredRelease } from '../needed-charts.ts';

/** Why a list of images may be incomplete. */
export interface Caveat {
  text: string;
  /** Is only shown. It may name this machine's paths or part of a value, so it is kept out of the bundle. */
  cause?: string;
}

export interface ValueSets {
  sets: Values[];
  caveats: Caveat[];
}

/** A release's values on each cluster of the files that it is for, or else on a stand-in. */
export function releaseValues(
  hub: HubOverlay,
  pool: HelmPool,
  namespace: string,
): (release: DeclaredRelease) => Promise<ValueSets> {
  const resolver = new ClusterValuesResolver(new TemplateRenderer(pool));
  const clusters: KubeObject[] = [...hub.list(SveltosCluster), ...hub.list(CapiCluster)];

  return async ({ title, profile, intent }) => {
    const { request, entry, failure } = intent;
    if (!request)
      return { sets: [{}], caveats: [{ text: `the values of ${title} were not applied`, cause: failure?.message }] };
    if (!needsClusterValues(intent)) return { sets: [request.values], caveats: [] };

    const targets = clusters.filter((cluster) => targetsCluster(profile, cluster));
    const metadata = { name: 'stand-in', namespace: confinementOf(profile) ?? namespace };
    const standIn = { apiVersion: SveltosCluster.apiVersion, kind: SveltosCluster.kind, metadata };
    const found: ValueSets = { sets: [], caveats: [] };
    for (const cluster of targets.length > 0 ? targets : [standIn]) {
      const render = (subject: KubeObject): Promise<Values> => resolver.render(hub, subject, profile, intent);
      try {
        found.sets.push(await render(cluster));
        if (cluster === standIn && (isTemplate(entry.values) || readsTemplates(hub, intent, metadata.namespace))) {
          const text = `the values of ${title} were filled in for a stand-in cluster with no labels`;
          found.caveats.push({ text, cause: 'none of its clusters is in the files. Add them with -f.' });
        }
      } catch (error) {
        const part = isTemplate(entry.values) ? 'values' : 'valuesFrom';
        const place = cluster === standIn ? '' : ` for ${titleOf(cluster)}`;
        const hint =
          cluster === standIn && part === 'values' ? ' None of its clusters is in the files. Add them with -f.' : '';
        found.sets.push(request.values);
        found.caveats.push({
          text: `the ${part} of ${title} could not be applied${place}`,
          cause: messageOf(error) + hint,
        });
      }
    }
    return found;
  };
}

function readsTemplates(hub: HubOverlay, { entry }: DeclaredRelease['intent'], clusterNamespace: string): boolean {
  return (entry.valuesFrom ?? []).some(({ kind, name, namespace }) => {
    const source = hub.get<KubeObject>(kind === 'Secret' ? Secret : ConfigMap, {
      name,
      namespace: namespace || clusterNamespace,
    });
    return source?.metadata.annotations?.['projectsveltos.io/template'] !== undefined;
  });
}
