import { Failure, hashOf, keyOf, oncePerInput } from '@beachhead/core';
import type { ChartEntry, EntrySettings, KustomizationRef, ObjectTerms } from '@beachhead/core';
import { attempt } from '../attempt.ts';
import { settingsOf, type ProfileSettings } from './entry-settings.ts';
import { releaseKeyOf, type ReleaseName } from './profile-annotations.ts';
import { specOf, type AnyProfile } from './profile-spec.ts';

/** Sveltos's name for a list of a profile. The three have no order among them. */
export type Feature = 'Helm' | ObjectTerms['feature'];

/** An item of `policyRefs` or of `kustomizationRefs`. */
export interface ObjectSource {
  feature: ObjectTerms['feature'];
  ref: KustomizationRef;
}

/** One release of a profile, whichever list it is in. */
export interface ProfileEntry extends ReleaseName {
  /** Such as `spec.policyRefs[0]`. */
  field: string;
  /** For plain objects it has their release's name and options, and no repository. */
  entry: ChartEntry;
  objects?: ObjectSource;
  settings?: EntrySettings;
}

/** A record may hold Secrets, and this namespace is on every cluster and closed to its tenants. */
const RECORDS_NAMESPACE = 'kube-system';

const LISTS = [
  { feature: 'Resources', list: 'policyRefs', setting: 'policyRef' },
  { feature: 'Kustomize', list: 'kustomizationRefs', setting: 'kustomizationRef' },
] as const;

export function featureOf(entry: Pick<ProfileEntry, 'objects'> | undefined): Feature {
  return entry?.objects?.feature ?? 'Helm';
}

/** Charts, then plain manifests, then kustomizations. */
export const entriesOf: (profile: AnyProfile) => ProfileEntry[] = oncePerInput((profile) => {
  const settings = attempt(() => settingsOf(profile));
  return readEntries(profile, settings instanceof Failure ? new Map() : settings);
});

function readEntries(profile: AnyProfile, all: ProfileSettings): ProfileEntry[] {
  const spec = specOf(profile);
  const charts = (spec.helmCharts ?? []).map((entry, index): ProfileEntry => {
    const { releaseName, releaseNamespace } = entry;
    const settings = all.get(releaseKeyOf(entry));
    return { releaseName, releaseNamespace, field: `spec.helmCharts[${index}]`, entry, ...(settings && { settings }) };
  });
  const objects = LISTS.flatMap(({ feature, list, setting }) => {
    const refs: KustomizationRef[] = spec[list] ?? [];
    const names = releaseNamesOf(profile, feature, refs);
    return refs.map((ref, index): ProfileEntry => {
      const [key = `${RECORDS_NAMESPACE}/${names[index]}`, settings] =
        [...all].find(([, one]) => one[setting] === index) ?? [];
      const [releaseNamespace = '', releaseName = ''] = key.split('/');
      const name = { releaseName, releaseNamespace };
      const entry = objectEntryFor(name, ref, settings);
      return { ...name, field: `spec.${list}[${index}]`, entry, objects: { feature, ref }, settings };
    });
  });
  return [...charts, ...objects];
}

export function objectEntryFor(
  { releaseName, releaseNamespace }: ReleaseName,
  ref: KustomizationRef,
  { options }: EntrySettings = {},
): ChartEntry {
  return {
    releaseName,
    releaseNamespace,
    repositoryURL: '',
    chartName: slugOf(`${ref.kind} ${ref.name}`, 63),
    options,
  };
}

/**
 * Release names derive from the source, not the path, so that a new path is an upgrade, which can be rolled back. If a
 * source is listed again, the further entries' names include their paths. List order only tells identical entries
 * apart.
 */
function releaseNamesOf({ kind, metadata }: AnyProfile, feature: Feature, refs: readonly KustomizationRef[]): string[] {
  const ids = refs.map((ref) => ({
    source: JSON.stringify([ref.kind, ref.namespace ?? '', ref.name]),
    part: JSON.stringify([ref.path ?? '', ref.targetNamespace ?? '']),
  }));
  return ids.map(({ source, part }, index) => {
    const repeat = ids.slice(0, index).filter((other) => other.source === source && other.part === part).length;
    const isFirst = repeat === 0 && !ids.some((other) => other.source === source && other.part < part);
    const hash = hashOf([kind, keyOf(metadata), feature, source, ...(isFirst ? [] : [part, repeat])]);
    const words = [slugOf(metadata.name, 20), slugOf(refs[index]?.name ?? '', 20), hash.slice(0, 10)];
    return words.filter(Boolean).join('-');
  });
}

function slugOf(text: string, longest: number): string {
  const plain = text.replace(/\{\{.*\}\}/s, ' ').toLowerCase();
  return (plain.slice(0, longest).match(/[a-z0-9]+/g) ?? []).join('-');
}
