import { ConfigMap, CustomResourceDefinition, Namespace, titleOf } from '@beachhead/core';
import { isSameKind } from '@beachhead/objects';
import { expect, test } from '@jest/globals';
import { readHelmOutput } from './helm-output.ts';
import { placeObjects } from './place-objects.ts';

const { signal } = new AbortController();
const served = [ConfigMap, Namespace, CustomResourceDefinition];

const from = (source: string, text: string): string => `---\n# Source: app/${source}\n${text}\n`;
const object = (kind: string, metadata: string, apiVersion = 'v1'): string =>
  `{apiVersion: ${apiVersion}, kind: ${kind}, metadata: {${metadata}}}`;
const template = (...args: Parameters<typeof object>): string => from('templates/a.yaml', object(...args));
const crd = (scope: string, group = 'example.com', kind = 'Widget'): string => `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets}
spec:
  group: ${group}
  scope: ${scope}
  names: {kind: ${kind}, plural: widgets}
  versions: [{name: v1, served: true}, {name: v0, served: false}]`;

async function titlesIn(text: string): Promise<string[]> {
  const { printed } = await readHelmOutput(text, signal);
  return (await placeObjects(printed, 'shop', async (name) => served.find((kind) => isSameKind(kind, name)))).map(
    titleOf,
  );
}

const CRD = 'CustomResourceDefinition widgets';
const widget = template('Widget', 'name: w', 'example.com/v1');

test.each<[string, string, string[]]>([
  ['nothing for a chart that renders nothing', '\n', []],
  ["the HelmChart's namespace by default", template('ConfigMap', 'name: a, namespace: '), ['ConfigMap shop/a']],
  [
    'one name in two namespaces',
    template('ConfigMap', 'name: a') + template('ConfigMap', 'name: a, namespace: bank'),
    ['ConfigMap shop/a', 'ConfigMap bank/a'],
  ],
  ['no namespace to a cluster-scoped object', template('Namespace', 'name: a, namespace: shop'), ['Namespace a']],
  [
    'the items of a List',
    from('templates/a.yaml', `{apiVersion: v1, kind: List, items: [${object('ConfigMap', 'name: a')}]}`),
    ['ConfigMap shop/a'],
  ],
  [
    'CRDs first, and their scope to their objects',
    widget + from('templates/b.yaml', crd('Cluster')),
    [CRD, 'Widget w'],
  ],
  [
    'a CRD once that two subcharts bring',
    from('crds/a.yaml', crd('Namespaced')) + from('charts/sub/crds/a.yaml', crd('Namespaced')) + widget,
    [CRD, 'Widget shop/w'],
  ],
  [
    "the cluster's scope where a chart's CRD claims another",
    from('crds/a.yaml', crd('Namespaced', 'apiextensions.k8s.io', 'CustomResourceDefinition')),
    [CRD],
  ],
])('a render gives %s', async (_, text, expected) => {
  expect(await titlesIn(text)).toEqual(expected);
});

test.each<[string, string, string]>([
  ['an unknown kind', widget, 'renders Widget w, but the cluster does not serve Widget in example.com/v1'],
  [
    'a version that its CRD does not serve',
    from('crds/a.yaml', crd('Cluster')) + template('Widget', 'name: w', 'example.com/v0'),
    'does not serve Widget in example.com/v0',
  ],
  ['a nameless object', template('ConfigMap', 'generateName: a-'), 'a.yaml: a ConfigMap has no metadata.name'],
  ['a name that is a path', template('ConfigMap', 'name: ../b'), '"../b" is not a valid name for a ConfigMap'],
  ['a namespace that is a number', template('ConfigMap', 'name: a, namespace: 7'), 'metadata.namespace of ConfigMap a'],
  ['a document without a kind', from('templates/a.yaml', 'a: b'), 'a.yaml: a document lacks its apiVersion or kind'],
  ['broken YAML', from('templates/a.yaml', 'a: [secret'), 'is not valid YAML'],
  [
    'an object twice',
    template('ConfigMap', 'name: a') + from('templates/b.yaml', object('ConfigMap', 'name: a, namespace: shop')),
    'ConfigMap shop/a is rendered twice, by app/templates/a.yaml and by app/templates/b.yaml',
  ],
  ['too many objects', template('ConfigMap', 'name: a').repeat(5001), 'more than 5000 objects'],
  ['too much text', '#'.repeat(2 ** 24 + 1), 'more than 16 MiB'],
])('a render is refused for %s', async (_, text, message) => {
  await expect(titlesIn(text)).rejects.toThrow(message);
});

test('hooks and tests are left out and listed, with or without a name', async () => {
  const text =
    template('Job', 'generateName: migrate-, annotations: {helm.sh/hook: "pre-install, Pre-Upgrade"}') +
    template('Pod', 'name: probe, annotations: {helm.sh/hook: test}');
  expect(await readHelmOutput(text, signal)).toEqual({
    printed: [],
    hooks: [
      { kind: 'Job', name: 'migrate-', events: ['pre-install', 'pre-upgrade'] },
      { kind: 'Pod', name: 'probe', events: ['test'] },
    ],
  });
});
