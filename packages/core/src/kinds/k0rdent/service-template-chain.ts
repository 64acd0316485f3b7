import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { boolean, keyedList, list, object, optional, string, type ValueOf } from '../../schema/field.ts';
import { conditions, observedGeneration } from '../conditions.ts';
import { immutable, K0RDENT_API } from './api.ts';

const name = string('The name of a ServiceTemplate.', { minLength: 1, maxLength: 253 });

const upgrade = object('One step.', {
  name,
  version: optional(string('The version that the step leads to. Give it on all steps of a template, or on none.')),
});

const link = object('One template, and the steps that lead on from it.', {
  name,
  availableUpgrades: optional(list('The templates that may follow it. Each must be listed in the chain too.', upgrade)),
});

const spec = object(
  'Which template may follow which. It cannot be changed.',
  {
    supportedTemplates: optional(
      keyedList(
        'The templates. With the label k0rdent.mirantis.com/managed: "true", the chain copies those that this ' +
          'namespace lacks from the system namespace.',
        'name',
        link,
      ),
    ),
  },
  immutable({}, 'make a chain with another name'),
);

const status = object('Whether services can use the chain.', {
  observedGeneration: optional(observedGeneration),
  conditions: optional(conditions),
  valid: optional(boolean('Whether the chain is sound in itself. Ready also asks that each of its templates exists.')),
  validationError: optional(string('What is wrong, and the fix.')),
});

export type K0rdentServiceTemplateChain = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const K0rdentServiceTemplateChain: DefinedKind<K0rdentServiceTemplateChain> = defineKind({
  ...K0RDENT_API,
  kind: 'ServiceTemplateChain',
  plural: 'servicetemplatechains',
  namespaced: true,
  description: 'The steps by which a service that names this chain is upgraded.',
  columns: [
    { name: 'Valid', type: 'boolean', jsonPath: '.status.valid' },
    { name: 'Error', jsonPath: '.status.validationError' },
  ],
  spec,
  status,
});
