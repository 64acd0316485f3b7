import { ChartError } from '../chart-error.ts';
import { isMap, type Values } from '../values/values.ts';
import { parseVersion } from '../versions/version.ts';

/** What Chart.yaml says. */
export interface ChartMetadata {
  apiVersion: string;
  name: string;
  version: string;
  type: 'application' | 'library';
  description?: string;
  appVersion?: string;
  /** The Kubernetes versions that the chart supports, as a range. */
  kubeVersion?: string;
  annotations: Record<string, string>;
}

export function metadataOf(fields: Values): ChartMetadata {
  const [name, version, type] = [
    scalarTextOf(fields.name),
    scalarTextOf(fields.version),
    scalarTextOf(fields.type) ?? 'application',
  ];
  if (!name || /[/\\]|^\.\.?$/.test(name)) throw badField('name', 'a name without slashes');
  if (!version || !parseVersion(version)) throw badField('version', 'a semantic version');
  if (type !== 'application' && type !== 'library') throw badField('type', 'application or library');
  const annotations = Object.entries(isMap(fields.annotations) ? fields.annotations : {});
  return {
    apiVersion: scalarTextOf(fields.apiVersion) ?? 'v1',
    name,
    version,
    type,
    description: scalarTextOf(fields.description),
    appVersion: scalarTextOf(fields.appVersion),
    kubeVersion: scalarTextOf(fields.kubeVersion),
    annotations: Object.fromEntries(annotations.map(([key, value]) => [key, scalarTextOf(value) ?? ''])),
  };
}

/** Where Helm wants a string, it also takes an unquoted number or boolean. */
export function scalarTextOf(value: unknown): string | undefined {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function badField(field: string, expected: string): ChartError {
  return new ChartError('bad-archive', `"${field}" in the chart's Chart.yaml must be ${expected}`);
}
