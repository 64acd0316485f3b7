import { ClusterProfile, hashOf, keyOf, titleOf, type EntrySettings, type KubeObject } from '@beachhead/core';
import { mergeChecks } from '../intent/checks.ts';
import { variantAnnotations, type Variant } from '../profile/cluster-variants.ts';
import { controlAnnotationsOf, namedOf, SOURCE_ANNOTATION } from '../profile/controls.ts';
import { settingsAnnotations } from '../profile/entry-settings.ts';
import { profileAnnotations, releaseKeyOf, type Pending } from '../profile/profile-annotations.ts';
import { rolloutAnnotations } from '../profile/rollout-policy.ts';
import { apiOf } from '../templates/service-apis.ts';
import { templateUseAnnotations, type SiteUses } from '../templates/template-use.ts';
import type { Declared, Placement } from './declared.ts';
import { KEPT, type GeneratedRelease } from './services/releases.ts';

/** At most 63 characters, so that it fits a label. The hash tells `a-b/c` from `a/b-c`, and truncated names apart. */
export function profileNameFor(source: KubeObject): string {
  const words =
    keyOf(source.metadata)
      .slice(0, 46)
      .match(/[a-z0-9]+/g) ?? [];
  return [...words, hashOf(titleOf(namedOf(source))).slice(0, 16)].join('-');
}

/**
 * Compares names, not owner references: a cluster-scoped profile cannot have a namespaced owner, and a name, unlike a
 * UID, survives a restore of the hub.
 */
export function isGeneratedFrom(profile: KubeObject, source: KubeObject): boolean {
  return sourceTitleOf(profile) === titleOf(namedOf(source));
}

/** The kind and name of the object that a profile was generated from, such as `ManagedCluster team/dev`. */
export function sourceTitleOf({ metadata }: KubeObject): string | undefined {
  return metadata.annotations?.[SOURCE_ANNOTATION];
}

/** The parts of a profile that are resolved, rather than copied from its declaration. */
export interface ProfileContent extends Partial<Pick<Placement, 'targets' | 'after'>> {
  releases: readonly GeneratedRelease[];
  pending?: readonly Pending[];
  variants?: readonly Variant[];
  sites?: readonly SiteUses[];
}

export function clusterProfileFor({ source, spec, kept, rollout }: Declared, content: ProfileContent): ClusterProfile {
  const { releases, targets, after, pending, variants = [], sites } = content;
  const api = apiOf(source);
  const [ofResources = [], kustomizationRefs = []] = (['Resources', 'Kustomize'] as const).map((feature) =>
    releases.flatMap(({ objects }) => (objects?.feature === feature ? objects.ref : [])),
  );
  const policyRefs = [...ofResources, ...(spec.policyRefs ?? [])];
  const settingsOf = ({ objects, settings }: GeneratedRelease): EntrySettings | undefined => {
    if (!objects) return settings;
    return objects.feature === 'Resources'
      ? { ...settings, policyRef: policyRefs.indexOf(objects.ref) }
      : { ...settings, kustomizationRef: kustomizationRefs.indexOf(objects.ref) };
  };
  const driftExclusions = [
    ...(spec.driftExclusions ?? []),
    ...releases.flatMap((release) => release.driftExclusions ?? []),
  ];
  const byRelease = <T>(pick: (release: GeneratedRelease) => T | undefined): Map<string, T> =>
    new Map(
      releases.flatMap((release) => {
        const picked = pick(release);
        return picked ? [[releaseKeyOf(release.entry), picked] as const] : [];
      }),
    );
  // A disabled service's release must stay even if the profile has no entry for it, as after a restore.
  const settings = new Map([...kept.map((name) => [releaseKeyOf(name), KEPT] as const), ...byRelease(settingsOf)]);
  return {
    apiVersion: ClusterProfile.apiVersion,
    kind: ClusterProfile.kind,
    metadata: {
      name: profileNameFor(source),
      labels: { [`${api.group}/managed`]: 'true' },
      annotations: {
        [SOURCE_ANNOTATION]: titleOf(namedOf(source)),
        ...profileAnnotations({
          pins: byRelease(({ pin }) => pin),
          requirements: byRelease(({ requirements }) => requirements),
          sourceNamespace: source.metadata.namespace,
          pending,
          after,
        }),
        ...settingsAnnotations(settings),
        ...variantAnnotations(variants),
        ...controlAnnotationsOf(source),
        ...templateUseAnnotations(
          api,
          byRelease(({ use }) => use),
          sites,
        ),
        ...rolloutAnnotations(rollout),
      },
    },
    spec: {
      ...targets,
      ...spec,
      ...(driftExclusions.length > 0 && { driftExclusions }),
      ...mergeChecks(releases.map(({ checks }) => checks)),
      helmCharts: releases.flatMap(({ entry, objects }) => (objects ? [] : entry)),
      ...(policyRefs.length > 0 && { policyRefs }),
      ...(kustomizationRefs.length > 0 && { kustomizationRefs }),
    },
  };
}
