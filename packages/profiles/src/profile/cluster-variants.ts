import {
  applyMergePatch,
  chartEntryField,
  entrySettings,
  Failure,
  isRecord,
  keyOf,
  kustomizationRefField,
  pathOf,
  stall,
  validateValue,
} from '@beachhead/core';
import type { ChartEntry, EntrySettings, KustomizationRef, ObjectName } from '@beachhead/core';
import { attempt } from '../attempt.ts';
import { settingsAnnotations, settingsOf } from './entry-settings.ts';
import { chartPinsOf, jsonIn, profileAnnotations, releaseKeyOf, requirementsOf } from './profile-annotations.ts';
import type { ChartPin, ReleaseRequirements } from './profile-annotations.ts';
import { entriesOf } from './profile-entries.ts';
import type { AnyProfile } from './profile-spec.ts';

const ANNOTATION = 'beachhead.dev/variants';
/** Kubernetes allows 256 KiB for all of an object's annotations. */
const LARGEST = 160 * 1024;

/** All that a profile says of one release. It has either `chart` or `ref`. */
export interface ReleaseParts {
  chart?: ChartEntry;
  ref?: KustomizationRef;
  pin?: ChartPin;
  requirements?: ReleaseRequirements;
  settings?: EntrySettings;
}

/**
 * What is different on some clusters of a generated profile: their templates are another namespace's, or they are at
 * another step of a chain. They share the profile all the same, so that one rollout covers them all.
 */
export interface Variant {
  /** Each as `namespace/name`. */
  clusters: string[];
  /** By release key, a JSON merge patch for its `ReleaseParts`. */
  releases: Record<string, unknown>;
}

export function variantAnnotations(variants: readonly Variant[]): Record<string, string> {
  const text = JSON.stringify(variants);
  if (text.length <= LARGEST) return variants.length > 0 ? { [ANNOTATION]: text } : {};
  throw stall(
    'TooManyVariants',
    `what differs among its clusters' templates takes more than ${LARGEST / 1024} KiB. Split it into several ` +
      "MultiClusterServices, or let chains copy the system namespace's templates.",
  );
}

export function hasVariants({ metadata }: AnyProfile): boolean {
  return metadata.annotations?.[ANNOTATION] !== undefined;
}

const variedProfiles = new WeakMap<AnyProfile, Map<string, AnyProfile> | Failure>();

/** A profile with its entries as they are for one cluster. Read nothing else from it, and never write it. */
export function profileOn(profile: AnyProfile, cluster: ObjectName | undefined): AnyProfile {
  if (!cluster) return profile;
  const byCluster = variedProfilesOf(profile);
  return (byCluster instanceof Map && byCluster.get(keyOf(cluster))) || profile;
}

/** A damaged annotation stalls the profile: reading it as empty would make clusters skip a step of their chain. */
export function variantFailureOf(profile: AnyProfile): Failure | undefined {
  const byCluster = variedProfilesOf(profile);
  return byCluster instanceof Failure ? byCluster : undefined;
}

function variedProfilesOf(profile: AnyProfile): Map<string, AnyProfile> | Failure | undefined {
  if (!hasVariants(profile)) return undefined;
  const known = variedProfiles.get(profile) ?? attempt(() => readVariants(profile));
  variedProfiles.set(profile, known);
  return known;
}

function readVariants(profile: AnyProfile): Map<string, AnyProfile> {
  const variants = jsonIn(profile.metadata.annotations?.[ANNOTATION] ?? '');
  if (!Array.isArray(variants) || !variants.every(isVariant)) throw damaged('is no JSON list of clusters and releases');
  return new Map(
    variants.flatMap(({ clusters, releases }) => {
      const varied = withPatches(profile, new Map(Object.entries(releases)));
      return clusters.map((cluster) => [cluster, varied] as const);
    }),
  );
}

function withPatches(profile: AnyProfile, patches: ReadonlyMap<string, unknown>): AnyProfile {
  const [pins, requirements] = [new Map(chartPinsOf(profile)), new Map(requirementsOf(profile))];
  const settings = new Map(settingsOf(profile));
  const replacements = new Map<unknown, unknown>();
  for (const { entry, objects } of entriesOf(profile)) {
    const key = releaseKeyOf(entry);
    if (!patches.has(key)) continue;
    const listed = objects ? { ref: objects.ref } : { chart: entry };
    const stored = { ...listed, pin: pins.get(key), requirements: requirements.get(key), settings: settings.get(key) };
    const parts = (applyMergePatch(stored, patches.get(key)) ?? {}) as ReleaseParts;
    const [violation] = [
      ...(objects ? validateValue(kustomizationRefField, parts.ref) : validateValue(chartEntryField, parts.chart)),
      ...validateValue(entrySettings, parts.settings ?? {}),
    ];
    if (violation) throw damaged(`of "${key}": ${pathOf(violation.steps)} ${violation.message}`);
    if (releaseKeyOf(parts.chart ?? entry) !== key) throw damaged(`renames release ${key}`);
    replacements.set(objects?.ref ?? entry, objects ? parts.ref : parts.chart);
    assign(pins, key, parts.pin);
    assign(requirements, key, parts.requirements);
    assign(settings, key, Object.keys(parts.settings ?? {}).length > 0 ? parts.settings : undefined);
  }
  const replaced = <T>(list: T[] | undefined): T[] | undefined =>
    list?.map((one) => (replacements.get(one) as T) ?? one);
  const { helmCharts, policyRefs, kustomizationRefs } = profile.spec;
  const others = Object.entries(profile.metadata.annotations ?? {}).filter(
    ([name]) => !/^beachhead\.dev\/(variants|charts|requirements|entries)$/.test(name),
  );
  const annotations = {
    ...Object.fromEntries(others),
    ...profileAnnotations({ pins, requirements }),
    ...settingsAnnotations(settings),
  };
  const lists = {
    helmCharts: replaced(helmCharts),
    policyRefs: replaced(policyRefs),
    kustomizationRefs: replaced(kustomizationRefs),
  };
  return { ...profile, metadata: { ...profile.metadata, annotations }, spec: { ...profile.spec, ...lists } };
}

function assign<T>(map: Map<string, T>, key: string, value: T | undefined): void {
  if (value) map.set(key, value);
  else map.delete(key);
}

function isVariant(value: unknown): value is Variant {
  if (!isRecord(value) || !Array.isArray(value.clusters)) return false;
  return isRecord(value.releases) && value.clusters.every((cluster) => typeof cluster === 'string');
}

function damaged(cause: string): Failure {
  return stall('InvalidProfile', `annotation ${ANNOTATION} ${cause}. Let profile-generator write it again.`);
}
