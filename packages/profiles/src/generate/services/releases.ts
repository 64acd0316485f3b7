import {
  Failure,
  stall,
  titleOf,
  type CheckLists,
  type ClusterProfile,
  type DriftExclusion,
  type ServiceTemplate,
} from '@beachhead/core';
import {
  chartPinsOf,
  releaseKeyOf,
  requirementsOf,
  type ChartPin,
  type ReleaseRequirements,
} from '../../profile-annotations.ts';
import { attempt } from '../../attempt.ts';
import { checksScopedTo, scopeChecks } from '../../order/intent/checks.ts';
import { exclusionsScopedTo, scopeExclusion } from '../../order/intent/drift-settings.ts';
import { entriesOf, featureOf, type ProfileEntry } from '../../order/intent/profile-entries.ts';
import { chartEntryFor } from './chart-entry-for.ts';
import { chartSourceOf, templateNamed, type Reach } from './chart-source.ts';
import { objectReleaseFor } from './object-release.ts';
import { settingsFor } from './service-layers.ts';
import type { Service } from './service.ts';
import { isChartTemplate } from '../templates/template-source.ts';
import { templateUsesOf, type TemplateUse } from '../templates/template-use.ts';

/** An entry of a generated profile, and the archive that it installs. */
export interface Release extends Pick<ProfileEntry, 'entry' | 'objects' | 'settings'> {
  pin?: ChartPin;
  /** Each is scoped to this release. */
  driftExclusions?: DriftExclusion[];
  /** Likewise. */
  checks?: CheckLists;
  requirements?: ReleaseRequirements;
  use?: TemplateUse;
}

/** A service with either its release or its failure. */
export interface ResolvedService extends Service {
  release?: Release;
  availableUpgrades?: string[];
}

/** `before` is what the service's release has been made from so far. */
export function resolveService(service: Service, reach: Reach, before?: TemplateUse): ResolvedService {
  const release = service.failure ?? attempt(() => releaseOf(service, reach, before));
  return release instanceof Failure ? { ...service, failure: release } : { ...service, release };
}

function releaseOf(service: Service, reach: Reach, before: TemplateUse | undefined): Release {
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

function chartReleaseFor(service: Service, template: ServiceTemplate, reach: Reach): Release {
  const source = chartSourceOf(template, reach);
  const { name, namespace = reach.namespace } = source.chart.metadata;
  const settings = settingsFor(service);
  return {
    entry: chartEntryFor(service, source, reach.namespace, reach.fleetWide),
    pin: { namespace, name, digest: source.artifact.digest },
    ...(settings && { settings }),
  };
}

/** New users would keep it from ever going. */
function retired(template: ServiceTemplate): Failure {
  return stall('TemplateDeleted', `${titleOf(template)} is being deleted, and takes no new releases. Name another.`);
}

/**
 * What the profile should list. A service that did not resolve keeps the entry it had. While there is one, nothing is
 * dropped either, because the entry that seems unwanted may be the one that the broken service was meant to name.
 */
export function releasesFor(services: readonly ResolvedService[], previous: ClusterProfile | undefined): Release[] {
  const before = releasesIn(previous);
  const releases = new Map<string, Release>();
  for (const service of services) {
    const release = service.release ?? before.get(releaseKeyOf(service));
    if (release) releases.set(releaseKeyOf(service), release);
  }
  if (services.some(({ failure }) => failure)) {
    for (const [key, release] of before) if (!releases.has(key)) releases.set(key, release);
  }
  return [...releases.values()];
}

function releasesIn(profile: ClusterProfile | undefined): Map<string, Release> {
  // Damaged pins must not stop the very write that repairs them. An entry still has its exact version.
  const pins = profile && attempt(() => chartPinsOf(profile));
  const requirements = profile && attempt(() => requirementsOf(profile));
  const uses = templateUsesOf(profile);
  return new Map(
    profile &&
      entriesOf(profile).map(({ entry, objects, settings }) => {
        const key = releaseKeyOf(entry);
        const driftExclusions = profile.spec.driftExclusions && exclusionsScopedTo(entry, profile.spec.driftExclusions);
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
