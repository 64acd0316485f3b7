import { ValuesReader } from '@beachhead/charts';
import { Failure, hashOf, keyOf, oncePerInput, progressing, stall, titleOf, wait } from '@beachhead/core';
import type { ChartEntry, ProfileSpec } from '@beachhead/core';
import { attempt } from '../attempt.ts';
import { targetFailureOf } from '../profile/cluster-targets.ts';
import { variantFailureOf } from '../profile/cluster-variants.ts';
import { commandFor, declarationOf, isPausedByDeclaration, pausingAnnotationOf } from '../profile/controls.ts';
import { settingsOf } from '../profile/entry-settings.ts';
import { chartPinsOf, isPending, releaseKeyOf, requirementsOf } from '../profile/profile-annotations.ts';
import { entriesOf, featureOf, type ProfileEntry } from '../profile/profile-entries.ts';
import { specOf, type AnyProfile } from '../profile/profile-spec.ts';
import { checksFailureOf, checksOfFeature, deployChecksOf, removalChecksOf } from './checks.ts';
import { fieldTemplatesOf } from './cluster-values.ts';
import { exclusionFailureOf } from './drift-settings.ts';
import { withRequirements } from './entry-requirements.ts';
import { uninstallOptionsOf } from './helm-options.ts';
import { refusalOfProfile, sharedFieldFailureOf, sourceFailureOf } from './refusals.ts';
import { isReleaseName, objectsRequestOf, requestOf, type ChartIntent } from './release-request.ts';

/** What a profile asks of any cluster that it targets. */
interface ProfileIntent {
  /** Identifies the profile in a label. Unlike its UID, this survives a restore of the hub. */
  owner: string;
  /** Why nothing of the profile may be acted on. */
  failure?: Failure;
  /** One for each release, of a chart or of plain objects. */
  charts: ChartIntent[];
}

const UNRENDERED = progressing('waiting for the templates in its fields');

const renderedIntents = new WeakMap<ChartIntent, Map<string, ChartIntent>>();

// One profile is planned again and again for every cluster, and parsing its values is most of that work.
export const intentOf: (profile: AnyProfile) => ProfileIntent = oncePerInput(readIntent);

/** A templated entry, given its fields as they were rendered for a cluster. */
export function withRenderedEntry(chart: ChartIntent, entry: ChartEntry): ChartIntent {
  const known = renderedIntents.get(chart) ?? new Map<string, ChartIntent>();
  const id = hashOf({ ...entry, values: undefined });
  const { releaseName, releaseNamespace } = entry;
  const uninstall = { ...chart.uninstall, ...uninstallOptionsOf(entry.options) };
  const plain = { ...chart, releaseName, releaseNamespace, entry, uninstall, templated: undefined, failure: undefined };
  const intent = known.get(id) ?? withRequest(plain, new ValuesReader());
  renderedIntents.set(chart, known.set(id, intent));
  return intent;
}

/** The fields of a profile that go into each of its releases, as far as it has any. */
export function sharedInputsOf(spec: ProfileSpec): Partial<ProfileSpec> | undefined {
  const { patches, patchesFrom, extraLabels, extraAnnotations } = spec;
  const used = Object.entries({ patches, patchesFrom, extraLabels, extraAnnotations }).filter(
    ([, value]) => Object.keys(value ?? {}).length > 0,
  );
  return used.length > 0 ? Object.fromEntries(used) : undefined;
}

function readIntent(profile: AnyProfile): ProfileIntent {
  const { kind, metadata } = profile;
  const spec = specOf(profile);
  const pins = attempt(() => chartPinsOf(profile));
  const requirements = attempt(() => requirementsOf(profile));
  const entries = entriesOf(profile);
  const failure =
    refusalOfProfile(profile) ??
    [pins, requirements, attempt(() => settingsOf(profile))].find((read) => read instanceof Failure) ??
    variantFailureOf(profile) ??
    targetFailureOf(profile) ??
    duplicateIn(entries) ??
    sharedFieldFailureOf(profile) ??
    exclusionFailureOf(spec.driftExclusions, 'spec') ??
    checksFailureOf(spec, 'spec') ??
    pauseOf(profile);
  const distinct = new Map(entries.map((entry) => [releaseKeyOf(entry), entry]));
  const [reader, features] = [new ValuesReader(), entries.map(featureOf)];
  const charts = [...distinct.values()].map((listed): ChartIntent => {
    const { entry, objects, settings } = listed;
    const chart: ChartIntent = {
      ...listed,
      pin: pins instanceof Failure ? undefined : pins.get(releaseKeyOf(entry)),
      uninstall: { ...uninstallOptionsOf(entry.options), ...removalChecksOf(spec, entry) },
      checks: deployChecksOf(checksOfFeature(spec, featureOf(listed), features), entry),
      ...((objects ?? settings ?? sharedInputsOf(spec)) && { readsMore: true }),
    };
    return !objects && fieldTemplatesOf(entry).size > 0 ? { ...chart, templated: true } : withRequest(chart, reader);
  });
  const required =
    requirements instanceof Failure
      ? charts
      : withRequirements(charts, requirements, { incomplete: isPending(profile, 'services') });
  return {
    owner: `${metadata.name.slice(0, 46).replace(/[^\w.-]/g, '_')}-${hashOf([kind, keyOf(metadata)]).slice(0, 16)}`,
    failure,
    charts: required.map((chart) => {
      if (!chart.templated) return chart;
      return chart.failure ? { ...chart, templated: undefined } : { ...chart, failure: UNRENDERED };
    }),
  };
}

function withRequest(chart: ChartIntent, reader: ValuesReader): ChartIntent {
  const { entry, pin, objects } = chart;
  const failure = (objects && sourceFailureOf(objects)) ?? (isReleaseName(entry) ? undefined : badName());
  if (failure || entry.helmChartAction === 'Uninstall') return { ...chart, failure };
  const request = attempt(() => (objects ? objectsRequestOf(entry) : requestOf(entry, pin, reader)));
  return request instanceof Failure ? { ...chart, failure: request } : { ...chart, request };
}

function badName(): Failure {
  return stall(
    'InvalidName',
    'Helm cannot use its name or namespace. Use lower-case letters, digits and "-": up to 53 for the name and 63 ' +
      'for the namespace.',
  );
}

function duplicateIn(entries: readonly ProfileEntry[]): Failure | undefined {
  const twice = entries.map(releaseKeyOf).find((key, index, keys) => keys.indexOf(key) < index);
  return twice ? stall('InvalidProfile', `spec.helmCharts lists release ${twice} twice. Remove one.`) : undefined;
}

function pauseOf(profile: AnyProfile): Failure | undefined {
  const annotation = pausingAnnotationOf(profile);
  if (!annotation) return undefined;
  const paused = isPausedByDeclaration(profile)
    ? declarationOf(profile)
    : { kind: profile.kind, metadata: { ...profile.metadata, annotations: {} } };
  const edit = isPausedByDeclaration(profile) ? '' : `, or remove its annotation ${annotation}`;
  return wait('Paused', `${titleOf(paused)} is paused. To go on, run ${commandFor('resume', paused)}${edit}.`);
}
