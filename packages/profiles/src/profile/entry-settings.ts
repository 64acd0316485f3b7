import { canonicalJson, entrySettings, isRecord, matchesSelector, pathOf, stall, validateValue } from '@beachhead/core';
import type { EntrySettings, KubeObject, ServiceOverride } from '@beachhead/core';
import { selectorFaultOf } from './cluster-targets.ts';
import { jsonIn } from './profile-annotations.ts';

const ANNOTATION = 'beachhead.dev/entries';
/** Kubernetes allows 256 KiB for all of an object's annotations, and the status has its share. */
const LARGEST = 192 * 1024;

type Labels = Record<string, string> | undefined;

/** By release key. */
export type ProfileSettings = ReadonlyMap<string, EntrySettings>;

export function settingsAnnotations(settings: ProfileSettings): Record<string, string> {
  const text = canonicalJson(Object.fromEntries(settings));
  if (Buffer.byteLength(text) <= LARGEST) return settings.size > 0 ? { [ANNOTATION]: text } : {};
  throw stall(
    'InvalidService',
    `the patches and overrides of its services take more than ${LARGEST / 1024} KiB. Move values to valuesFrom.`,
  );
}

// Cached, since every cluster's pass reads the settings of the same profile object.
const readSettings = new WeakMap<KubeObject, ProfileSettings>();

/** Stalls on a damaged annotation: reading it as empty would drop patches, and rename releases. */
export function settingsOf(profile: KubeObject): ProfileSettings {
  const settings = readSettings.get(profile) ?? readFrom(profile);
  readSettings.set(profile, settings);
  return settings;
}

function readFrom(profile: KubeObject): ProfileSettings {
  const all = jsonIn(profile.metadata.annotations?.[ANNOTATION] ?? '{}');
  const damaged = (cause: string): Error => stall('InvalidProfile', `annotation ${ANNOTATION} ${cause}`);
  if (!isRecord(all)) throw damaged('is not a JSON object that maps "namespace/release" to settings. Correct it.');
  for (const [key, settings] of Object.entries(all)) {
    const [violation] = validateValue(entrySettings, settings);
    if (violation) throw damaged(`of "${key}": ${pathOf(violation.steps)} ${violation.message}. Correct it.`);
    const fault = (settings as EntrySettings).overrides?.map((one) => overrideFaultOf(one, 'overrides')).find(Boolean);
    if (fault) throw damaged(`of "${key}": ${fault}`);
  }
  return new Map(Object.entries(all as Record<string, EntrySettings>));
}

export function overrideFaultOf({ clusterSelector }: ServiceOverride, field: string): string | undefined {
  const { matchLabels = {}, matchExpressions = [] } = clusterSelector;
  return Object.keys(matchLabels).length + matchExpressions.length > 0
    ? selectorFaultOf(clusterSelector, `${field}.clusterSelector`)
    : `${field}.clusterSelector is empty. Give it a label, or move what it sets to the service itself.`;
}

/** The overrides that match a cluster with these labels, each with its index in the list. */
export function overridesOn(settings: EntrySettings | undefined, labels: Labels): [number, ServiceOverride][] {
  return [...(settings?.overrides ?? []).entries()].filter(([, one]) => matchesSelector(one.clusterSelector, labels));
}

/** The reason in the report of a release that stays as it is while its service is disabled. */
export const DISABLED = 'Disabled';

export function isDisabledOn(settings: EntrySettings | undefined, labels: Labels): boolean {
  return overridesOn(settings, labels).reduce((was, [, { disable }]) => disable ?? was, settings?.disable ?? false);
}
