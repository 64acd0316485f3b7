import { parseValues } from '@beachhead/charts';
import { Failure, stall, titleOf } from '@beachhead/core';
import type { CheckLists, ClusterProfile, DriftExclusion, EntrySettings, KustomizationRef } from '@beachhead/core';
import { attempt } from '../../attempt.ts';
import { checksScopedTo, scopeChecks } from '../../intent/checks.ts';
import { exclusionsScopedTo, scopeExclusion } from '../../intent/drift-settings.ts';
import {
  chartPinsOf,
  releaseKeyOf,
  requirementsOf,
  type ChartPin,
  type ReleaseName,
  type ReleaseRequirements,
} from '../../profile/profile-annotations.ts';
import { entriesOf, featureOf, objectEntryFor, type ProfileEntry } from '../../profile/profile-entries.ts';
import type { AnyTemplate } from '../../templates/service-apis.ts';
import { filesOfTemplate, isChartTemplate, sourceOfTemplate, usesHelmChart } from '../../templates/template-source.ts';
import { templateUsesOf, type TemplateUse } from '../../templates/template-use.ts';
import { chartEntryFor, optionsOf, sourceEntryFor } from './chart-entry-for.ts';
import { chartSourceOf, resolvedIn, templateNamed, type Reach } from './chart-source.ts';
import type { Service } from './service.ts';
import { picksKeys, settingsFor } from './service-layers.ts';

/** An entry of a generated profile, and the archive that it installs. */
export interface GeneratedRelease extends Pick<ProfileEntry, 'entry' | 'objects' | 'settings'> {
  pin?: ChartPin;
  /** Each is scoped to this release. */
  driftExclusions?: DriftExclusion[];
  /** Each is scoped to this release. */
  checks?: CheckLists;
  requirements?: ReleaseRequirements;
  use?: TemplateUse;
}

/** A service with either its release or its failure. */
export interface ResolvedService extends Service {
  release?: GeneratedRelease;
  availableUpgrades?: string[];
  /** The template that was asked for, while `template` is a step on the way there. */
  goal?: string;
  /** The steps to each template that the service's chain can reach. */
  upgradePaths?: { name: string; version?: string }[][];
  /** What k0rdent calls the version of `template`. */
  templateVersion?: string;
}

/** The settings of a release that is left alone: it is not installed, changed or removed. */
export const KEPT: EntrySettings = { disable: true, keep: true };

/** The same entry, but one that stays as it is on every cluster, whatever its overrides say. */
export function asKept(release: GeneratedRelease): GeneratedRelease {
  return { ...release, settings: { ...release.settings, overrides: undefined, ...KEPT } };
}

/** `before` names the templates that the service's release has used so far. */
export function resolveService(service: ResolvedService, reach: Reach, before?: TemplateUse): ResolvedService {
  const release = service.failure ?? attempt(() => releaseOf(service, reach, before));
  return release instanceof Failure ? { ...service, failure: release } : { ...service, release };
}

function releaseOf(service: Service, reach: Reach, before: TemplateUse | undefined): GeneratedRelease {
  const template = templateNamed(service.template, reach);
  const content = isChartTemplate(template)
    ? chartReleaseFor(service, template, reach)
    : objectReleaseFor(service, template);
  if (template.metadata.deletionTimestamp && ![before?.template, before?.deployed].includes(service.template)) {
    throw retired(template);
  }
  return {
    ...content,
    driftExclusions: service.driftExclusions?.map((exclusion) => scopeExclusion(exclusion, service)),
    checks: service.checks && scopeChecks(service.checks, service, featureOf(content)),
    requirements: { dependsOn: service.dependsOn, k8sConstraint: template.status?.k8sConstraint },
    use: { template: service.template },
  };
}

function chartReleaseFor(service: Service, template: AnyTemplate, reach: Reach): GeneratedRelease {
  const settings = settingsFor(service);
  if (!usesHelmChart(template)) {
    resolvedIn(template, 'sourceStatus');
    return { entry: sourceEntryFor(service, filesOfTemplate(template).ref), ...(settings && { settings }) };
  }
  const source = chartSourceOf(template, reach);
  const { name, namespace = reach.namespace } = source.chart.metadata;
  return {
    entry: chartEntryFor(service, source, reach.namespace, reach.fleetWide),
    pin: { namespace, name, digest: source.artifact.digest },
    ...(settings && { settings }),
  };
}

/** A template that is being deleted takes no new releases, since they would block its deletion for ever. */
function retired(template: AnyTemplate): Failure {
  return stall('TemplateDeleted', `${titleOf(template)} is being deleted, and takes no new releases. Name another.`);
}

/**
 * What the profile should list. A service that did not resolve keeps its previous entry. While any service is
 * unresolved, no entry is dropped either: one that seems unwanted may be the one that the broken service was meant to
 * name.
 */
export function releasesFor(
  services: readonly ResolvedService[],
  previous: ClusterProfile | undefined,
  { uses, kept = [] }: { uses?: ReadonlyMap<string, TemplateUse>; kept?: readonly ReleaseName[] } = {},
): GeneratedRelease[] {
  const before = releasesIn(previous, uses);
  const releases = new Map<string, GeneratedRelease>();
  for (const service of services) {
    const release = service.release ?? before.get(releaseKeyOf(service));
    if (release) releases.set(releaseKeyOf(service), release);
  }
  // Sveltos, which reads no settings, would uninstall a release whose entry went.
  for (const key of kept.map(releaseKeyOf)) {
    const release = before.get(key);
    if (release) releases.set(key, asKept(release));
  }
  if (services.some(({ failure }) => failure)) {
    for (const [key, release] of before) if (!releases.has(key)) releases.set(key, release);
  }
  return [...releases.values()];
}

/** The releases that a profile has for services, by key. */
export function releasesIn(
  profile: ClusterProfile | undefined,
  uses: ReadonlyMap<string, TemplateUse> = templateUsesOf(profile),
): Map<string, GeneratedRelease> {
  // Damaged pins must not stop the very write that repairs them. An entry still has its exact version.
  const pins = profile && attempt(() => chartPinsOf(profile));
  const requirements = profile && attempt(() => requirementsOf(profile));
  // Skips the declaration's own policyRefs, and entries that only other clusters of the fleet have.
  const isOfService = ({ entry, objects, settings }: ProfileEntry): boolean =>
    settings ? !settings.keep || uses.has(releaseKeyOf(entry)) : !objects;
  return new Map(
    profile &&
      entriesOf(profile)
        .filter(isOfService)
        .map(({ entry, objects, settings }) => {
          const key = releaseKeyOf(entry);
          const driftExclusions =
            profile.spec.driftExclusions && exclusionsScopedTo(entry, profile.spec.driftExclusions);
          const pin = pins instanceof Failure ? undefined : pins?.get(key);
          const required = requirements instanceof Failure ? undefined : requirements?.get(key);
          const checks = checksScopedTo(entry, profile.spec);
          return [
            key,
            {
              entry,
              ...(objects && { objects }),
              ...(settings && { settings }),
              pin,
              driftExclusions,
              ...(Object.keys(checks).length > 0 && { checks }),
              requirements: required,
              use: uses.get(key),
            },
          ];
        }),
  );
}

/** The entry for a service whose template is `resources` or `kustomize`. Stalls on what only a chart could use. */
export function objectReleaseFor(service: Service, template: AnyTemplate): GeneratedRelease {
  resolvedIn(template, 'sourceStatus');
  const { feature, ref: source } = sourceOfTemplate(template);
  const { field, values, valuesFrom, overrides = [], placed, releaseNamespace } = service;
  const unusable = (name: string, fix: string): Error =>
    stall('InvalidService', `${field}.${name} has no meaning for ${titleOf(template)}, which is no chart. ${fix}`);

  if (service.uninstall) throw unusable('helmAction', 'Remove the service to remove its objects.');
  const options = optionsOf(service);
  if (options.skipCRDs) throw unusable('options.skipCRDs', 'Remove it, or delete the CRDs with a patch.');
  for (const [index, layer] of [service, ...overrides].entries()) {
    const parent = index === 0 ? '' : `overrides[${index - 1}].`;
    const given = layer.values ? 'values' : layer.valuesFrom?.length && 'valuesFrom';
    if (given && feature === 'Resources') throw unusable(parent + given, 'Remove it, or use patches.');
    if (picksKeys(layer.valuesFrom)) {
      throw unusable(`${parent}valuesFrom with valuesKey or targetPath`, 'Give each variable a key of its own name.');
    }
    variablesIn(layer.values as string | undefined, `${field}.${parent}values`);
  }

  const ref: KustomizationRef = {
    ...source,
    ...(feature === 'Kustomize' && placed && { targetNamespace: releaseNamespace }),
    ...(values && { values: variablesIn(values, field) }),
    ...(valuesFrom?.length && { valuesFrom }),
    ...(options.installOptions?.createNamespace === false && { skipNamespaceCreation: true }),
  };
  const settings = { ...settingsFor(service), options };
  return { entry: objectEntryFor(service, ref, settings), objects: { feature, ref }, settings };
}

/** A service's values as a kustomization's variables, each of which may be a template. */
export function variablesIn(values: string | undefined, field: string): Record<string, string> {
  const fault = stall(
    'InvalidValues',
    `${field} must map each variable of the kustomization to text. Write it so, with quotes around any template.`,
  );
  let entries: [string, unknown][];
  try {
    entries = Object.entries(parseValues(values ?? ''));
  } catch {
    throw fault;
  }
  if (entries.some(([, value]) => typeof value === 'object')) throw fault;
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}
