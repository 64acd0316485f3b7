import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { posix } from 'node:path';
import { confine, KustomizationError } from './confine.ts';

const treeOf = (files) => new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
const confined = (kustomization, files = {}) =>
  confine(treeOf({ 'app/kustomization.yaml': kustomization, ...files }), 'app', []);
const plugin = (fields) => JSON.stringify(JSON.stringify({ apiVersion: 'builtin', kind: 'Any', ...fields }));

const PLACES = [
  ...['resources', 'bases', 'components', 'crds', 'configurations', 'patchesStrategicMerge'].map(
    (list) => (path) => `${list}: ["${path}"]`,
  ),
  ...['generators', 'transformers', 'validators', 'Resources', 'reſources'].map(
    (list) => (path) => `${list}: ["${path}"]`,
  ),
  ...['patches', 'patchesJson6902', 'replacements'].map((list) => (path) => `${list}: [{path: "${path}"}]`),
  (path) => `openapi: {PATH: "${path}"}`,
  (path) => `secretGenerator: [{files: ["key=${path}"]}]`,
  (path) => `configMapGenerator: [{envs: ["${path}"]}]`,
  (path) => `configMapGenerator: [{<<: {env: "${path}"}}]`,
  ...['path', 'targetFilePath'].map((key) => (path) => `transformers: [${plugin({ [key]: path })}]`),
  ...['paths', 'files', 'envs'].map((key) => (path) => `generators: [${plugin({ [key]: [path] })}]`),
  (path) => `transformers: [${plugin({ replacements: [{ path }] })}]`,
];

test.each([
  ['/outside', 'leads out of the source'],
  ['../../outside', 'leads out of the source'],
  ['a/../../../source/app/a', 'leads out of the source'],
  ['http://127.0.0.1:1/a', 'is remote'],
  ['git@example.invalid:team/base', 'is remote'],
  ['missing', 'is no file of the source'],
])('no field may name %s', (path, cause) => {
  for (const place of PLACES) expect(() => confined(place(path))).toThrow(cause);
});

test.each([
  ['helmCharts: [{name: a}]', {}, 'helmCharts would run helm'],
  [`generators: [${plugin({ kind: 'HelmChartInflationGenerator' })}]`, {}, 'is a plugin'],
  ['transformers: [t.yaml]', { 'app/t.yaml': 'apiVersion: example.org/v1\nkind: Exec' }, 'transformers[0] is a plugin'],
  [
    'resources: [../base]',
    { 'base/Kustomization': 'resources: [/outside]' },
    'base/Kustomization: resources[0] leads out',
  ],
  ['resources: [../base/kustomization.yml]', { 'base/kustomization.yml': 'bases: [../..]' }, 'leads out'],
  ['resources:\n- a\n b: [', {}, 'app/kustomization.yaml cannot be read: line'],
  ['resources: []', { 'app/Kustomization': '' }, 'are both there'],
])('refuses %j', (kustomization, files, message) => expect(() => confined(kustomization, files)).toThrow(message));

test('keeps only the files that are named, and puts an inline patch in a file of its own', () => {
  const patch = 'a\n/../../../outside';
  const files = confined(`{resources: [../shared/a.yaml], patchesStrategicMerge: [${JSON.stringify(patch)}]}`, {
    'shared/a.yaml': 'a',
    'shared/b.yaml': 'b',
  });
  const { resources, patchesStrategicMerge } = JSON.parse(files['app/kustomization.yaml']);
  expect([resources, files[posix.join('app', patchesStrategicMerge[0])]]).toEqual([['./../shared/a.yaml'], patch]);
  expect(files).not.toHaveProperty(['shared/b.yaml']);
});

test('whatever a path is made of, it is refused or names a file that is kept', () => {
  const part = fc.constantFrom('..', '.', '', 'app', 'a', 'http:', 'github.com', ' ', '\\');
  const property = fc.property(fc.array(part, { minLength: 1, maxLength: 6 }), (parts) => {
    let files;
    try {
      files = confined(JSON.stringify({ resources: [parts.join('/')] }), {
        a: '',
        'app/a': '',
        'app/http:/a': '',
        'app/github.com/a': '',
      });
    } catch (error) {
      return void expect(error).toBeInstanceOf(KustomizationError);
    }
    const [path] = JSON.parse(files['app/kustomization.yaml']).resources;
    expect(path).toMatch(/^(\.\/|$)/);
    expect([...Object.keys(files), 'app', 'app/']).toContain(posix.join('app', path));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
