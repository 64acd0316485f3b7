import { isRecord, pathOf, validate, type DefinedKind, type Steps, type Violation } from '@beachhead/core';
import type { ManifestObject } from '../manifests/manifest.ts';
import { closest, didYouMean, valueAt, type Finding } from './finding.ts';

/** What the API server would refuse, one finding for each field. */
export function schemaFindings(kind: DefinedKind, manifest: ManifestObject): Finding[] {
  const violations = validate(kind, manifest.object);
  // A field that is missing only because it is misspelt needs no second message.
  const meant = violations.flatMap((violation) => {
    const field = violation.cause === 'unknown' && closest(violation.steps.at(-1), violation.expected ?? []);
    return field ? pathOf(violation.steps.with(-1, field)) : [];
  });
  const mistyped = violations.filter(({ cause }) => cause === 'type').map(({ steps }) => pathOf(steps));
  return violations
    .filter(({ cause, steps }) => !(cause === 'missing' && meant.includes(pathOf(steps))))
    .filter(({ cause, steps }) => cause === 'type' || !mistyped.includes(pathOf(steps)))
    .map((violation) => ({
      steps: violation.steps,
      message: `${pathOf(violation.steps)} ${violation.message}.${fixOf(violation, manifest)}`,
    }));
}

function fixOf({ cause, steps, expected = [] }: Violation, manifest: ManifestObject): string {
  const value = valueAt(manifest.object, steps);
  if (cause === 'choice') return didYouMean(closest(value, expected));
  if (cause === 'unknown') {
    const others = ` Check its indentation; the fields here are ${expected.join(', ')}.`;
    return didYouMean(closest(steps.at(-1), expected)) || others;
  }
  if (cause !== 'type') return '';
  if (expected.includes('string')) {
    if (isRecord(value) && steps.at(-1) === 'values') return ' Write "values: |" above the lines.';
    return typeof value === 'number' || typeof value === 'boolean' ? ` ${quoteAdvice(manifest, steps)}` : '';
  }
  if (expected.includes('array')) return ' Start each entry with "- ".';
  const literal = expected.includes('boolean') ? /^(true|false)$/i : /^-?\d+$/;
  return typeof value === 'string' && !expected.includes('object') && literal.test(value) ? ' Remove the quotes.' : '';
}

function quoteAdvice(manifest: ManifestObject, steps: Steps): string {
  const type = typeof valueAt(manifest.object, steps);
  const source = manifest.sourceOf(steps);
  return source ? `Without quotes, ${source} is a ${type}. Write "${source}".` : 'Put it in quotes.';
}

/** Versions among chart values, where no schema stops `tag: 1.10` from losing its last digit. */
export function alteredVersions(
  manifest: ManifestObject,
  value: unknown = manifest.object,
  steps: Steps = [],
): Finding[] {
  if (typeof value === 'number' && /(version|tag)$/i.test(String(steps.at(-1)))) {
    if ((manifest.sourceOf(steps) ?? String(value)) === String(value)) return [];
    return [{ steps, severity: 'warning', message: `${pathOf(steps)} would change. ${quoteAdvice(manifest, steps)}` }];
  }
  const inner = Array.isArray(value) ? [...value.entries()] : Object.entries(isRecord(value) ? value : {});
  return inner.flatMap(([step, child]) => alteredVersions(manifest, child, [...steps, step]));
}

/** Warns of each null in values that are written as an object: it is meant to unset a default, but kubectl drops it. */
export function droppedNulls(value: unknown, steps: Steps, amongValues = false): Finding[] {
  if (value === null && amongValues && typeof steps.at(-1) === 'string') {
    // chart-operator's spec.values cannot be written as text.
    const asText = steps[1] === 'values' ? '' : 'Write the values as text, under "values: |", or apply';
    const message = `${pathOf(steps)} is null, which a client-side "kubectl apply" drops, so the chart's default would stay. ${asText || 'Apply'} with --server-side.`;
    return [{ steps, severity: 'warning', message }];
  }
  const inner = Array.isArray(value) ? [...value.entries()] : Object.entries(isRecord(value) ? value : {});
  const within = amongValues || (isRecord(value) && steps.at(-1) === 'values');
  return inner.flatMap(([step, child]) => droppedNulls(child, [...steps, step], within));
}
