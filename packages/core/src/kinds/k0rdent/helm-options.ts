import { boolean, derived, schemaOf, type Field } from '../../schema/field.ts';
import { helmOptions, type HelmOptions } from '../sveltos/helm-options.ts';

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
