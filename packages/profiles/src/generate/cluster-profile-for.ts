import {
  ClusterProfile,
  hashOf,
  keyOf,
  stall,
  titleOf,
  type EntrySettings,
  type KubeObject,
  type ManagedCluster,
  type MultiClusterService,
  type ObjectReference,
} from '@beachhead/core';
import { controlAnnotationsOf, SOURCE_ANNOTATION } from '../controls.ts';
import { settingsAnnotations } from '../entry-settings.ts';
import { mergeChecks } from '../order/intent/checks.ts';
import { LAST_TIER } from '../order/intent/profile-spec.ts';
import { templateResourcesFailureOf } from '../order/intent/refusals.ts';
import { profileAnnotations, releaseKeyOf, type Pending } from '../profile-annotations.ts';
import { rolloutAnnotations, rolloutFaultOf } from '../rollout/rollout-policy.ts';
import type { Release } from './services/releases.ts';
import { templateUseAnnotations } from './templates/template-use.ts';

/** An object that lists services. */
export type Declaration = ManagedCluster | MultiClusterService;

/** At most 63 characters, so that it fits a label. The hash tells `a-b/c` from `a/b-c`, and long names apart. */
export function profileNameFor(source: KubeObject): string {
  const words =
    keyOf(source.metadata)
      .slice(0, 46)
      .match(/[a-z0-9]+/g) ?? [];
  return [...words, hashOf(titleOf(source)).slice(0, 16)].join('-');
}

/** A cluster-scoped object cannot have a namespaced owner. A name, unlike a UID, also outlives a restore of the hub. */
export function isGeneratedFrom(profile: KubeObject, source: KubeObject): boolean {
  return sourceTitleOf(profile) === titleOf(source);
}

/** The kind and name of the object that a profile was generated from, such as `ManagedCluster team/dev`. */
export function sourceTitleOf({ metadata }: KubeObject): string | undefined {
  return metadata.annotations?.[SOURCE_ANNOTATION];
}

export function isFleetWide(source: Declaration): source is MultiClusterService {
  return source.kind === 'MultiClusterService';
}

/** `cluster` is the one target of a ManagedCluster. Stalls on a rollout policy that is not valid. */
export function clusterProfileFor(
  source: Declaration,
  cluster: ObjectReference | undefined,
  releases: readonly Release[],
  pending: readonly Pending[] = [],
): ClusterProfile {
  const { servicesPriority = 100, stopOnConflict = false, dryRun, templateResourceRefs } = source.spec ?? {};
  const failure = templateResourcesFailureOf(templateResourceRefs);
  if (failure) throw failure;
  const [policyRefs = [], kustomizationRefs = []] = (['Resources', 'Kustomize'] as const).map((feature) =>
    releases.flatMap(({ objects }) => (objects?.feature === feature ? objects.ref : [])),
  );
  const settingsOf = ({ objects, settings }: Release): EntrySettings | undefined => {
    if (!objects) return settings;
    return objects.feature === 'Resources'
      ? { ...settings, policyRef: policyRefs.indexOf(objects.ref) }
      : { ...settings, kustomizationRef: kustomizationRefs.indexOf(objects.ref) };
  };
  const syncMode = dryRun ? 'DryRun' : source.spec?.syncMode;
  const driftExclusions = releases.flatMap((release) => release.driftExclusions ?? []);
  const byRelease = <T>(pick: (release: Release) => T | undefined): Map<string, T> =>
    new Map(
      releases.flatMap((release) => {
        const picked = pick(release);
        return picked ? [[releaseKeyOf(release.entry), picked] as const] : [];
      }),
    );
  return {
    apiVersion: ClusterProfile.apiVersion,
    kind: ClusterProfile.kind,
    metadata: {
      name: profileNameFor(source),
      labels: { 'hmc.mirantis.com/managed': 'true' },
      annotations: {
        [SOURCE_ANNOTATION]: titleOf(source),
        ...profileAnnotations({
          pins: byRelease(({ pin }) => pin),
          requirements: byRelease(({ requirements }) => requirements),
          sourceNamespace: source.metadata.namespace,
          pending,
        }),
        ...settingsAnnotations(byRelease(settingsOf)),
        ...controlAnnotationsOf(source),
        ...templateUseAnnotations(byRelease(({ use }) => use)),
        ...(isFleetWide(source) && policyAnnotationsOf(source)),
      },
    },
    spec: {
      ...(isFleetWide(source)
        ? { clusterSelector: source.spec?.clusterSelector ?? {} }
        : { clusterRefs: cluster ? [cluster] : [] }),
      tier: LAST_TIER - servicesPriority,
      continueOnConflict: !stopOnConflict,
      continueOnError: true,
      ...(syncMode && { syncMode }),
      ...(driftExclusions.length > 0 && { driftExclusions }),
      ...mergeChecks(releases.map(({ checks }) => checks)),
      ...(templateResourceRefs?.length && { templateResourceRefs }),
      helmCharts: releases.flatMap(({ entry, objects }) => (objects ? [] : entry)),
      ...(policyRefs.length > 0 && { policyRefs }),
      ...(kustomizationRefs.length > 0 && { kustomizationRefs }),
    },
  };
}

function policyAnnotationsOf({ spec }: MultiClusterService): Record<string, string> {
  const policy = spec?.rollout;
  const fault = policy && rolloutFaultOf(policy, 'spec.rollout.');
  if (fault) throw stall('InvalidRollout', fault);
  return rolloutAnnotations(policy);
}
