import { ClusterProfile, K0rdentMultiClusterService, keyOf, matchesSelector, progressing } from '@beachhead/core';
import { groupBy, stall, stateOf, SveltosCluster, wait } from '@beachhead/core';
import type { ClusterDeployment, ClusterSummary, Failure, ObjectName, ObjectReference } from '@beachhead/core';
import { targetClusterOf } from '../../clusters/target-cluster.ts';
import { cycleThrough } from '../../intent/graph.ts';
import { hasTerms, namedClustersOf, usableSelector } from '../../profile/cluster-targets.ts';
import type { Lookup } from '../../profile/profile-spec.ts';
import { profileNameFor } from '../cluster-profile-for.ts';
import type { GenerationInputs, Placement, Site, WaitingCluster } from '../declared.ts';

type Fleet = K0rdentMultiClusterService;

/** Where Sveltos registers the cluster that it runs on. */
export const HUB_CLUSTER: Required<ObjectName> = { namespace: 'mgmt', name: 'mgmt' };

const HUB_NOT_REGISTERED = wait(
  'ClusterNotFound',
  `selfManagement deploys to the SveltosCluster ${keyOf(HUB_CLUSTER)}, which does not exist. Register the hub ` +
    'under that name, with "beachhead cluster add".',
);

/** The clusters that a MultiClusterService selects. The hub is among them under `selfManagement`. */
export function clustersSelectedBy({ spec = {} }: Fleet, deployments: readonly ClusterDeployment[]): ObjectName[] {
  const selector = usableSelector(spec.clusterSelector);
  const matching = deployments.filter(
    ({ metadata }) => selector && !metadata.deletionTimestamp && matchesSelector(selector, metadata.labels),
  );
  const names = matching.map(({ metadata: { namespace, name } }) => ({ namespace, name }));
  const all = [...names, ...(spec.serviceSpec?.provider?.selfManagement ? [HUB_CLUSTER] : [])];
  return [...new Map(all.map((name) => [keyOf(name), name])).values()];
}

/** A profile cannot select by the labels of a ClusterDeployment, so it names each cluster. */
export function placeOnFleet(source: Fleet, inputs: GenerationInputs, previous: ClusterProfile | undefined): Placement {
  const { lookup, systemNamespace, summaries = [], deployments = [] } = inputs;
  const selects = hasTerms(source.spec?.clusterSelector);
  if (selects && !inputs.deployments) {
    throw wait(
      'CRDMissing',
      'the CRD clusterdeployments.k0rdent.mirantis.com is not installed. Run "beachhead install".',
    );
  }
  const prerequisites = prerequisitesOf(source, lookup);
  const awaited = awaitedClustersOf(prerequisites, deployments, lookup);
  const held = new Set(previous && namedClustersOf(previous).map(keyOf));
  const byCluster = summariesByCluster(summaries);

  const [clusterRefs, sites, waiting]: [ObjectReference[], Site[], WaitingCluster[]] = [[], [], []];
  const lackingDeployment = new Set(selects && previous ? clustersLackingDeployments(previous, deployments) : []);
  const all = [...clustersSelectedBy(source, deployments), ...lackingDeployment];
  for (const cluster of all.sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))) {
    const [key, isHub] = [keyOf(cluster), cluster === HUB_CLUSTER];
    const own = byCluster.get(key) ?? [];
    const { reference, failure } = targetClusterOf(
      cluster,
      previous,
      lookup,
      own,
      isHub ? undefined : 'ClusterDeployment',
    );
    const missing = failure?.reason === 'ClusterNotFound' ? (isHub ? HUB_NOT_REGISTERED : failure) : undefined;
    const obstacle = missing ?? (held.has(key) ? undefined : awaited.get(key));
    if (obstacle && !lackingDeployment.has(cluster)) waiting.push({ cluster, failure: obstacle });
    if (!reference || (obstacle && !held.has(key))) continue;
    clusterRefs.push(reference);
    const ofTarget = own.filter(
      ({ spec }) => (spec.clusterType === 'Capi') === (reference.kind !== SveltosCluster.kind),
    );
    sites.push({ namespace: isHub ? systemNamespace : (cluster.namespace ?? ''), cluster, summaries: ofTarget });
  }
  // With no cluster to resolve them for, the services are still checked.
  const standIn = {
    namespace: (waiting[0]?.cluster !== HUB_CLUSTER && waiting[0]?.cluster.namespace) || systemNamespace,
  };
  return {
    targets: { clusterRefs },
    sites: sites.length > 0 ? sites : [{ ...standIn, summaries: [] }],
    waiting,
    after: prerequisites.map(profileNameFor),
  };
}

/**
 * The profile's clusters that have no ClusterDeployment. They stay targets, since it may just not have been restored
 * yet. One that is really being deleted is held by its finalizer until the profile has dropped its cluster.
 */
function clustersLackingDeployments(profile: ClusterProfile, deployments: readonly ClusterDeployment[]): ObjectName[] {
  const known = new Set([HUB_CLUSTER, ...deployments.map(({ metadata }) => metadata)].map(keyOf));
  return namedClustersOf(profile).flatMap(({ namespace, name }) =>
    known.has(keyOf({ namespace, name })) ? [] : { namespace, name },
  );
}

function prerequisitesOf(source: Fleet, lookup: Lookup): Fleet[] {
  const find = (name: string): Fleet | undefined => lookup(K0rdentMultiClusterService, { name });
  const cycle = cycleThrough(source.metadata.name, (name) => find(name)?.spec?.dependsOn ?? []);
  if (cycle) {
    throw stall(
      'DependencyCycle',
      `spec.dependsOn forms a cycle: ${cycle.join(' → ')}. Remove one of these dependencies.`,
    );
  }
  const isFresh = (one: Fleet): boolean => stateOf(K0rdentMultiClusterService, one).fresh;
  return (source.spec?.dependsOn ?? []).map((name) => {
    const needed = find(name);
    if (!needed || needed.metadata.deletionTimestamp) {
      throw wait(
        'DependencyNotFound',
        `spec.dependsOn names MultiClusterService ${name}, which does not exist or is being deleted. Create it, or ` +
          'remove the name.',
      );
    }
    // When both are edited at once, the deployer must see the prerequisite's change first.
    if (source.status && !isFresh(source) && !isFresh(needed)) throw takingUp(needed);
    return needed;
  });
}

/**
 * The clusters that a prerequisite selects but its profile does not target yet. They must wait, since the deployer
 * orders only the profiles that already target a cluster.
 */
function awaitedClustersOf(
  prerequisites: readonly Fleet[],
  deployments: readonly ClusterDeployment[],
  lookup: Lookup,
): Map<string, Failure> {
  return new Map(
    prerequisites.flatMap((needed) => {
      const profile = lookup(ClusterProfile, { name: profileNameFor(needed) });
      const targeted = new Set(profile && namedClustersOf(profile).map(keyOf));
      const keys = clustersSelectedBy(needed, deployments).map(keyOf);
      return keys.filter((key) => !targeted.has(key)).map((key) => [key, takingUp(needed)] as const);
    }),
  );
}

function takingUp({ metadata }: Fleet): Failure {
  return progressing(`it depends on MultiClusterService ${metadata.name}, which has not been taken up yet`);
}

function summariesByCluster(summaries: readonly ClusterSummary[]): Map<string, ClusterSummary[]> {
  return groupBy(summaries, ({ metadata, spec }) => keyOf({ namespace: metadata.namespace, name: spec.clusterName }));
}
