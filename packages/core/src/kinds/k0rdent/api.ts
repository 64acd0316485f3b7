import type { Schema } from '../../schema/field.ts';

const api = {
  apiVersion: 'k0rdent.mirantis.com/v1beta1',
  olderVersions: ['v1alpha1'],
  // k0rdent's own CRDs have no room for some of what we report, and some of what we read is in annotations.
  state: 'annotation' as const,
};

/** What the definitions of k0rdent's kinds have in common. */
export const K0RDENT_API: typeof api = api;

export function immutable(schema: Schema, fix: string): Schema {
  const rules = schema['x-kubernetes-validations'] ?? [];
  const message = `the spec cannot be changed: ${fix}`;
  return { ...schema, 'x-kubernetes-validations': [...rules, { rule: 'self == oldSelf', message }] };
}
