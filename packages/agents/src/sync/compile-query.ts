import { metadataViolations, SECRET_SPELLINGS, stall, SYNC_LIMITS } from '@beachhead/core';
import type { LabelSelector, SyncQuery } from '@beachhead/core';
import type { CompiledField } from './extract-fields.ts';
import { JsonPathError } from './json-path/cursor.ts';
import { parseJsonPath } from './json-path/parse.ts';

export interface CompiledQuery {
  apiVersion: string;
  kind: string;
  namespace: string | undefined;
  labelSelector: string | undefined;
  fields: CompiledField[];
  maxObjects: number;
}

/**
 * Stalls on a query that is invalid or forbidden. agent-manager checks it, and so does the agent, which does not rely
 * on the hub for that.
 */
export function compileQuery({ resource, fields, maxObjects = SYNC_LIMITS.objects }: SyncQuery): CompiledQuery {
  const { apiVersion, kind, namespace, selector = {} } = resource;
  refuseSecrets(kind);
  if (fields.length > SYNC_LIMITS.fields) {
    throw stall('TooManyFields', `spec.fields has ${fields.length} entries. Keep at most ${SYNC_LIMITS.fields}.`);
  }
  return {
    apiVersion,
    kind,
    namespace,
    labelSelector: selectorText(selector, 'spec.resource.selector') || undefined,
    fields: fields.map(compileField),
    maxObjects: Math.min(maxObjects, SYNC_LIMITS.objects),
  };
}

/** `name` is a kind or a resource, with or without its group. */
export function refuseSecrets(name: string): void {
  const words = name.toLowerCase().split(/[^a-z0-9-]+/);
  if (!words.some((word) => SECRET_SPELLINGS.includes(word))) return;
  throw stall(
    'SecretsRefused',
    'spec.resource.kind names Secrets, which cannot be synced, since a status is not kept secret. Name another kind.',
  );
}

function compileField({ name, jsonPath }: SyncQuery['fields'][number], index: number): CompiledField {
  try {
    return { name, path: parseJsonPath(jsonPath) };
  } catch (error) {
    if (!(error instanceof JsonPathError)) throw error;
    throw stall('InvalidPath', `spec.fields[${index}].jsonPath, of "${name}", ${error.message}`);
  }
}

/** A selector as a list request takes it. One that an API server would refuse stalls, naming `field`. */
export function selectorText({ matchLabels = {}, matchExpressions = [] }: LabelSelector, field: string): string {
  const labels = Object.entries(matchLabels).map(([key, value]) => {
    checkLabel(key, [value], `${field}.matchLabels`);
    return `${key}=${value}`;
  });
  const expressions = matchExpressions.map(({ key, operator, values = [] }, index) => {
    const place = `${field}.matchExpressions[${index}]`;
    const compares = operator === 'In' || operator === 'NotIn';
    if (compares !== values.length > 0) {
      const fix = compares ? 'Give it one or more' : 'Remove them';
      throw stall('InvalidSelector', `${place} has the wrong number of values for ${operator}. ${fix}.`);
    }
    checkLabel(key, compares ? values : [''], place);
    if (compares) return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
    return operator === 'Exists' ? key : `!${key}`;
  });
  return [...labels, ...expressions].join(',');
}

function checkLabel(key: string, values: readonly string[], place: string): void {
  for (const value of values) {
    const [fault] = metadataViolations({ name: 'any', labels: { [key]: value } }, false);
    if (fault) throw stall('InvalidSelector', `${place}: the label ${JSON.stringify(key)} ${fault.message}.`);
  }
}
