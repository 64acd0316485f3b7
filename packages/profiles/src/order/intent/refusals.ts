import { ClusterProfile, refusalOf, type ChartEntry, type Failure } from '@beachhead/core';
import type { AnyProfile } from '../../release-report.ts';
import { checksFailureOf } from './checks.ts';
import { isTemplate } from './cluster-values.ts';
import { specOf } from './profile-spec.ts';

// The kinds mark the fields that are refused whatever they hold. These are refused for what they hold.
const TEMPLATED_FIELDS = [
  'repositoryURL',
  'repositoryName',
  'chartName',
  'chartVersion',
  'releaseName',
  'releaseNamespace',
] as const;

/** Names the fields that a profile uses and that are not implemented. */
export function refusalOfProfile(profile: AnyProfile): Failure | undefined {
  const fields = ClusterProfile.refusedFields?.(profile) ?? [];
  return fields.length > 0 ? refusalOf(fields) : undefined;
}

/** Whether a profile asks for care in removing that cannot be given. */
export function refusesRemoval(profile: AnyProfile): boolean {
  return checksFailureOf(specOf(profile), 'spec', ['preDeleteChecks', 'postDeleteChecks']) !== undefined;
}

export function refusalOfEntry(entry: ChartEntry): Failure | undefined {
  return (
    refusalOfTemplates(TEMPLATED_FIELDS.filter((field) => isTemplate(entry[field]))) ??
    refusalOfSources(entry.valuesFrom)
  );
}

export function refusalOfSources(sources: ChartEntry['valuesFrom'] = [], prefix = ''): Failure | undefined {
  const fields = sources.flatMap((source, index) =>
    (['name', 'namespace'] as const)
      .filter((field) => isTemplate(source[field]))
      .map((field) => `${prefix}valuesFrom[${index}].${field}`),
  );
  return refusalOfTemplates(fields);
}

function refusalOfTemplates(fields: readonly string[]): Failure | undefined {
  return fields.length > 0 ? refusalOf(fields.map((field) => `the Go template ("{{") in ${field}`)) : undefined;
}
