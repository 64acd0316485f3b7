import { definedKinds, isRecord, validate } from '@beachhead/core';
import { SERVICE_APIS } from '@beachhead/profiles';
import type { FilePosition, ManifestObject, Problem, Reading } from '../manifests/manifest.ts';
import { valueAt, type Finding } from './finding.ts';
import { identifyKind, namesakeFindings } from './identify-kind.ts';
import { jointFindings, type SoundManifest } from './joint-findings.ts';
import { alteredVersions, droppedNulls, schemaFindings } from './schema-findings.ts';
import { sourceFindings } from './source-findings.ts';
import { stallFindings } from './stall-findings.ts';
import { templateTextFindings } from './stalls.ts';

export interface CheckedObject extends FilePosition {
  apiVersion?: string;
  kind?: string;
  namespace?: string;
  name?: string;
  /** `skipped` is for someone else's kind. */
  result: 'valid' | 'invalid' | 'skipped';
}

export interface ValidationResult {
  objects: CheckedObject[];
  /** In the order of the files, and of their lines. */
  problems: Problem[];
}

export function checkManifests(reading: Reading): ValidationResult {
  const problems = [...reading.problems];
  const sound = reading.manifests.flatMap((manifest): SoundManifest[] => {
    const { kind } = identifyKind(manifest.object);
    const isReferable = kind && SERVICE_APIS.some(({ group }) => group === kind.group);
    return isReferable && validate(kind, manifest.object).length === 0 ? [{ kind, object: manifest.object }] : [];
  });
  const alone = !reading.manifests.some(({ object }) => identifyKind(object).kind);
  const objects = reading.manifests.map((manifest): CheckedObject => {
    const own = findingsOf(manifest, reading.manifests, sound);
    const findings = own ?? otherKindFindings(manifest.object, { alone });
    for (const { steps, severity = 'error', message } of findings) {
      problems.push({ ...manifest.placeOf(steps), severity, message });
    }
    const text = (...steps: string[]): string | undefined => {
      const value = valueAt(manifest.object, steps);
      return typeof value === 'string' ? value : undefined;
    };
    return {
      ...manifest.placeOf([]),
      apiVersion: text('apiVersion'),
      kind: text('kind'),
      namespace: text('metadata', 'namespace'),
      name: text('metadata', 'name'),
      result: findings.some(({ severity }) => severity !== 'warning') ? 'invalid' : own ? 'valid' : 'skipped',
    };
  });
  problems.sort((a, b) => a.file.localeCompare(b.file, 'en') || a.line - b.line || a.column - b.column);
  return { objects, problems };
}

function findingsOf(
  manifest: ManifestObject,
  all: readonly ManifestObject[],
  sound: readonly SoundManifest[],
): Finding[] | undefined {
  const { kind, findings } = identifyKind(manifest.object);
  if (!kind) return findings.length > 0 ? findings : undefined;
  const namesake = namesakeFindings(kind, manifest.object);
  if (namesake.length > 0) return namesake;
  const refused = schemaFindings(kind, manifest);
  if (refused.length > 0) return [...findings, ...refused];
  const stalls = [...stallFindings(kind, manifest.object), ...sourceFindings(kind, manifest, all)];
  const joint = stalls.length > 0 ? [] : jointFindings({ kind, object: manifest.object }, sound);
  return [
    ...findings,
    ...stalls,
    ...joint,
    ...alteredVersions(manifest),
    ...droppedNulls(manifest.object.spec, ['spec']),
  ];
}

/**
 * Findings for an object that is not one of Beachhead's kinds. An unknown kind in one of Beachhead's API groups may be
 * meant for an upstream controller, so it is an error only if `alone`: the files have nothing that Beachhead acts on.
 */
export function otherKindFindings(object: Record<string, unknown>, { alone }: { alone: boolean }): Finding[] {
  const { apiVersion, kind, data } = object;
  if (apiVersion === 'v1' && kind === 'ConfigMap') {
    const isTemplate = valueAt(object, ['metadata', 'annotations', 'projectsveltos.io/template']) !== undefined;
    const keys = Object.entries(isTemplate && isRecord(data) ? data : {});
    return keys.flatMap(([key, text]) => templateTextFindings(`data.${key}`, text, ['data', key]));
  }
  const group = String(apiVersion).replace(/\/.*/, '');
  const served = definedKinds.filter((one) => one.group === group).map((one) => one.kind);
  if (served.length === 0) return [];
  const message =
    `Beachhead has no kind ${String(kind)} in ${group}, and would not act on this object. ` +
    `Use one of ${served.sort().join(', ')}, or leave it to that group's own controller.`;
  return [{ steps: ['kind'], message, ...(!alone && { severity: 'warning' }) }];
}
