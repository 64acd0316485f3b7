import { boolean, derived, schemaOf, type Field, type Schema } from '../../schema/field.ts';
import { helmOptions, type HelmOptions } from '../sveltos/helm-options.ts';

const api = {
  apiVersion: 'k0rdent.mirantis.com/v1beta1',
  olderVersions: ['v1alpha1'],
  // k0rdent's own CRDs have no room for some of what we report, and some of what we read is in annotations.
  state: 'annotation' as const,
};

/** What the definitions of k0rdent's kinds have in common. */
export const K0RDENT_API: typeof api = api;

export interface K0rdentHelmOptions extends HelmOptions {
  createNamespace?: boolean;
  replace?: boolean;
}

export const k0rdentHelmOptions: Field<K0rdentHelmOptions> = derived(helmOptions, ({ properties = {}, ...schema }) => ({
  ...schema,
  properties: {
    // A default that the API server filled in would hide the template's option.
    ...Object.fromEntries(Object.entries(properties).map(([name, { default: _, ...field }]) => [name, field])),
    atomic: schemaOf(boolean('Undo an install or upgrade that fails; true by default. Implies `wait`.')),
    createNamespace: schemaOf(boolean('Replaces `installOptions.createNamespace`.')),
    replace: schemaOf(boolean('Replaces `installOptions.replace`.')),
  },
}));

export function immutable(schema: Schema, fix: string): Schema {
  const rules = schema['x-kubernetes-validations'] ?? [];
  const message = `the spec cannot be changed: ${fix}`;
  return { ...schema, 'x-kubernetes-validations': [...rules, { rule: 'self == oldSelf', message }] };
}
