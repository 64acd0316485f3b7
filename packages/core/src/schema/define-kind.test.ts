import { expect, test } from '@jest/globals';
import { refusedFields } from './define-kind.ts';
import { boolean, choice, delegated, list, object, optional, schemaOf, strings, unsupported } from './field.ts';

const item = object('', { dryRun: unsupported(boolean('')) });
const spec = object('', {
  dryRun: unsupported(boolean('')),
  files: unsupported(strings('')),
  provider: unsupported(choice('', ['generic', 'aws'], 'generic')),
  verify: unsupported(object('', { keyless: optional(boolean('')) })),
  items: optional(list('', item)),
  copy: optional(delegated(item)),
});

test.each([
  ['nothing that is absent', {}, []],
  ['nothing that is false, empty or the default', { dryRun: false, files: [], verify: {}, provider: 'generic' }, []],
  [
    'every field in use',
    { dryRun: true, files: ['a'], provider: 'aws' },
    ['spec.dryRun', 'spec.files', 'spec.provider'],
  ],
  ['a tree by its root', { verify: { keyless: false } }, ['spec.verify']],
  ['a field of a list item by its index', { items: [{}, { dryRun: true }] }, ['spec.items[1].dryRun']],
  ["nothing in a copy of another object's spec", { copy: { dryRun: true } }, []],
])('refuses %s', (_, value, paths) => {
  expect(refusedFields(schemaOf(spec), value, 'spec')).toEqual(paths);
});
