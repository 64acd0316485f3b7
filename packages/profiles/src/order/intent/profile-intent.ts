import { ValuesReader } from '@beachhead/charts';
import { Failure, hashOf, keyOf, stall, titleOf, wait, type ChartEntry, type DeployChecks } from '@beachhead/core';
import { attempt } from '../../attempt.ts';
import { commandFor, declarationOf, pausingAnnotationOf } from '../../controls.ts';
import { chartPinsOf, releaseKeyOf, requirementsOf } from '../../profile-annotations.ts';
import type { ChartPin, ChartPins, ReleaseName, ReleaseRequirements } from '../../profile-annotations.ts';
import type { AnyProfile } from '../../release-report.ts';
import { isPausedByDeclaration } from '../../proxies/proxy-pause.ts';
import { targetFailureOf } from '../cluster-targets.ts';
import { checksFailureOf, deployChecksOf, removalChecksOf } from './checks.ts';
import { exclusionFailureOf } from './drift-settings.ts';
import { uninstallOptionsOf } from './helm-options.ts';
import { refusalOfEntry, refusalOfProfile } from './refusals.ts';
import type { ReleaseRequest, UninstallOptions } from '../release-order.ts';
import { isReleaseName, requestOf } from './release-request.ts';
import { specOf } from './profile-spec.ts';
import { withRequirements } from '../requirements/entry-requirements.ts';

/** What a profile asks of any cluster that it targets. */
interface ProfileIntent {
  /** Stands for the profile in a label. It outlives the UID, which a restore of the hub changes. */
  owner: string;
  /** Why nothing of the profile may be acted on. */
  failure?: Failure;
  charts: ChartIntent[];
}

/** With neither a request nor a failure, the entry asks for the release to be absent. */
export interface ChartIntent extends ReleaseName, ReleaseRequirements {
  entry: ChartEntry;
  pin?: ChartPin;
  request?: ReleaseRequest;
  failure?: Failure;
  uninstall: UninstallOptions;
  checks?: DeployChecks;
  /** An optional source of its values that does not exist, such as `ConfigMap team/extra`. */
  lacking?: string;
}

// One profile is planned once for every cluster, and parsing its values is most of that work.
const intents = new WeakMap<AnyProfile, ProfileIntent>();

export function intentOf(profile: AnyProfile): ProfileIntent {
  const intent = intents.get(profile) ?? readIntent(profile);
  intents.set(profile, intent);
  return intent;
}

function readIntent(profile: AnyProfile): ProfileIntent {
  const { kind, metadata } = profile;
  const pins = attempt(() => chartPinsOf(profile));
  const requirements = attempt(() => requirementsOf(profile));
  const entries = specOf(profile).helmCharts ?? [];
  const failure =
    refusalOfProfile(profile) ??
    (pins instanceof Failure ? pins : undefined) ??
    (requirements instanceof Failure ? requirements : undefined) ??
    targetFailureOf(profile) ??
    duplicateIn(entries) ??
    exclusionFailureOf(specOf(profile).driftExclusions, 'spec') ??
    checksFailureOf(specOf(profile), 'spec') ??
    pauseOf(profile);
  const distinct = new Map(entries.map((entry) => [releaseKeyOf(entry), entry]));
  const reader = new ValuesReader();
  const charts = [...distinct.values()].map((entry): ChartIntent => {
    const chart = chartIntentOf(entry, pins instanceof Failure ? new Map() : pins, reader);
    const uninstall = { ...chart.uninstall, ...removalChecksOf(specOf(profile), entry) };
    return { ...chart, uninstall, checks: deployChecksOf(specOf(profile), entry) };
  });
  return {
    owner: `${metadata.name.slice(0, 46).replace(/[^\w.-]/g, '_')}-${hashOf([kind, keyOf(metadata)]).slice(0, 16)}`,
    failure,
    charts: requirements instanceof Failure ? charts : withRequirements(charts, requirements),
  };
}

function chartIntentOf(entry: ChartEntry, pins: ChartPins, reader: ValuesReader): ChartIntent {
  const { releaseName, releaseNamespace } = entry;
  const pin = pins.get(releaseKeyOf(entry));
  const intent = { releaseName, releaseNamespace, entry, pin, uninstall: uninstallOptionsOf(entry.options) };
  const failure = refusalOfEntry(entry) ?? (isReleaseName(entry) ? undefined : badName());
  if (failure || entry.helmChartAction === 'Uninstall') return { ...intent, failure };
  const request = attempt(() => requestOf(entry, pin, reader));
  return request instanceof Failure ? { ...intent, failure: request } : { ...intent, request };
}

function badName(): Failure {
  return stall(
    'InvalidName',
    'Helm cannot use its name or namespace. Use lower-case letters, digits and "-": up to 53 for the name and 63 ' +
      'for the namespace.',
  );
}

function duplicateIn(entries: readonly ChartEntry[]): Failure | undefined {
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
