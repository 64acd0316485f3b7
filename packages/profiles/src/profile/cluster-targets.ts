import { matchesSelector, messageOf, stall, type Failure, type KubeObject, type LabelSelector } from '@beachhead/core';
import { confinementOf } from './profile-annotations.ts';
import { specOf, type AnyProfile } from './profile-spec.ts';

export interface ClusterName {
  kind: 'SveltosCluster' | 'Cluster';
  namespace: string;
  name: string;
}

/** The clusters in `clusterRefs` that the profile may reach, whether or not they exist. */
export function namedClustersOf(profile: AnyProfile): ClusterName[] {
  const confinement = confinementOf(profile);
  return (specOf(profile).clusterRefs ?? []).flatMap(({ kind, name, namespace = confinement }) => {
    const allowed = namespace && (confinement ?? namespace) === namespace;
    return allowed && name && isClusterKind(kind) ? [{ kind, namespace, name }] : [];
  });
}

/** Undefined for an empty selector, which selects nothing, and for one that is not valid. */
export function selectorOf(profile: AnyProfile): LabelSelector | undefined {
  return usableSelector(specOf(profile).clusterSelector);
}

/** As `selectorOf`, for a selector that is not a profile's. */
export function usableSelector(selector: LabelSelector = {}): LabelSelector | undefined {
  return hasTerms(selector) && !selectorFaultOf(selector) ? selector : undefined;
}

export function hasTerms({ matchLabels, matchExpressions }: LabelSelector = {}): boolean {
  return Object.keys(matchLabels ?? {}).length + (matchExpressions?.length ?? 0) > 0;
}

export function targetsCluster(profile: AnyProfile, { kind, metadata }: KubeObject): boolean {
  if ((confinementOf(profile) ?? metadata.namespace) !== metadata.namespace) return false;
  const selector = selectorOf(profile);
  if (selector && matchesSelector(selector, metadata.labels)) return true;
  return namedClustersOf(profile).some(
    (named) => named.kind === kind && named.namespace === metadata.namespace && named.name === metadata.name,
  );
}

/** A mistake in the targets must stall the profile, or it would be taken for a request to uninstall. */
export function targetFailureOf(profile: AnyProfile): Failure | undefined {
  const confinement = confinementOf(profile);
  const faults = (specOf(profile).clusterRefs ?? []).flatMap(({ kind, name, namespace = confinement }, index) => {
    const field = `spec.clusterRefs[${index}]`;
    if (!isClusterKind(kind)) return `${field}.kind names no kind of cluster. Set it to SveltosCluster or Cluster.`;
    if (!name || !namespace) return `${field} is incomplete. Give the cluster's name and namespace.`;
    if ((confinement ?? namespace) === namespace) return [];
    return `${field} is in namespace ${namespace}, but this profile reaches only ${confinement}. Remove it.`;
  });
  const fault = faults[0] ?? selectorFaultOf(specOf(profile).clusterSelector ?? {});
  return fault ? stall('InvalidProfile', fault) : undefined;
}

function isClusterKind(kind: string | undefined): kind is ClusterName['kind'] {
  return kind === 'SveltosCluster' || kind === 'Cluster';
}

export function selectorFaultOf(selector: LabelSelector, field = 'spec.clusterSelector'): string | undefined {
  const empty = selector.matchExpressions?.find(({ operator, values }) => operator.endsWith('In') && !values?.length);
  if (empty) return `${field} tests label "${empty.key}" against no values. List some.`;
  try {
    matchesSelector(selector, {});
    return undefined;
  } catch (error) {
    return `${field}: ${messageOf(error)}`;
  }
}
