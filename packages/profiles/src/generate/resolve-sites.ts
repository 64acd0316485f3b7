import { keyOf, type ClusterProfile, type ObjectName } from '@beachhead/core';
import { namedClustersOf } from '../profile/cluster-targets.ts';
import { profileOn } from '../profile/cluster-variants.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import { rolloutStateOf } from '../rollout/rollout-record.ts';
import { apiOf } from '../templates/service-apis.ts';
import { currentUsesOf, type TemplateUse } from '../templates/template-use.ts';
import type { Declared, GenerationInputs, Site } from './declared.ts';
import { releasesFor, resolveService, type GeneratedRelease, type ResolvedService } from './services/releases.ts';

/** A group of clusters with the same templates and upgrade progress, and the services as resolved for them. */
export interface SiteGroup {
  namespace: string;
  /** Empty when the group stands for all selected clusters. */
  clusters: ObjectName[];
  /** One for each declared service. */
  services: ResolvedService[];
  releases: GeneratedRelease[];
}

interface History {
  /** The stored profile as it is on those clusters, unless they are new to it. */
  before: ClusterProfile | undefined;
  uses: Map<string, TemplateUse>;
}

/** Resolves the services once for each group of identical sites. The largest group comes first. */
export function resolveSites(
  declared: Declared,
  sites: readonly Site[],
  inputs: GenerationInputs,
  previous: ClusterProfile | undefined,
): SiteGroup[] {
  const targeted = new Set(previous && namedClustersOf(previous).map(keyOf));
  const isRollingOut = declared.rollout && previous && rolloutStateOf(previous)?.phase !== 'Complete';
  const groups = new Map<ClusterProfile | undefined, Map<string, SiteGroup>>();
  for (const site of sites) {
    const { namespace, cluster } = site;
    const stored = !cluster || targeted.has(keyOf(cluster)) ? previous : undefined;
    const before = stored && profileOn(stored, cluster);
    // Ignore the summaries during a rollout: a step that only the first clusters have taken may yet be rolled back.
    const uses = currentUsesOf(stored, declared.walksChains && isRollingOut ? [] : site.summaries, cluster);
    const alike = groups.get(before) ?? new Map<string, SiteGroup>();
    const id = JSON.stringify([namespace, isOutsideTemplateNamespace(site), [...uses]]);
    const group = alike.get(id) ?? resolveSite(declared, site, { before, uses }, inputs);
    if (cluster) group.clusters.push(cluster);
    groups.set(before, alike.set(id, group));
  }
  return [...groups.values()]
    .flatMap((alike) => [...alike.values()])
    .sort((a, b) => b.clusters.length - a.clusters.length);
}

function resolveSite(declared: Declared, site: Site, { before, uses }: History, inputs: GenerationInputs): SiteGroup {
  const { source, kept } = declared;
  const { namespace } = site;
  const { systemNamespace, lookup } = inputs;
  const reach = { namespace, systemNamespace, lookup, fleetWide: !source.metadata.namespace, api: apiOf(source) };
  const services = declared.services.map((service) => {
    const use = uses.get(releaseKeyOf(service));
    const valuesFrom = isOutsideTemplateNamespace(site)
      ? service.valuesFrom?.map((one) => ({ namespace, ...one }))
      : service.valuesFrom;
    return resolveService(declared.step({ ...service, valuesFrom }, use, reach, inputs), reach, use);
  });
  // A failed service's previous entry still rolls out. Refresh `deployed`, since the next upgrade may wait for that.
  const releases = releasesFor(services, before, { uses, kept }).map((release) => ({
    ...release,
    use: release.use && { ...release.use, deployed: uses.get(releaseKeyOf(release.entry))?.deployed },
  }));
  return { namespace, clusters: [], services, releases };
}

/**
 * Whether a cluster is registered outside its templates' namespace, as the hub is. Its `valuesFrom` then defaults to
 * the templates' namespace.
 */
function isOutsideTemplateNamespace({ namespace, cluster }: Site): boolean {
  return cluster !== undefined && cluster.namespace !== namespace;
}
