import { ConfigMap, CustomResourceDefinition, LocalChart, Secret, secretData, stateOf } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { SYSTEM_NAMESPACE, type TestChart, useFleet } from '../../harness/index.ts';
import { definition } from './operator-tenant.ts';

const fleet = useFleet({ apps: ['chart-operator'] });
const { hub, registry } = fleet;
const login = { username: 'ana', password: 'open-sesame' };

/** A namespace for the HelmChart `app`. */
async function site() {
  const namespace = await hub.freshNamespace();
  const metadata = { namespace, name: 'app' };
  const ask = (chart: object, values = {}) =>
    hub.apply({ apiVersion: LocalChart.apiVersion, kind: LocalChart.kind, metadata, spec: { chart, values } });
  return {
    namespace,
    metadata,
    ask,
    async serve(chart: Omit<TestChart, 'name'>) {
      const server = await fleet.addIndexRepository();
      await server.push({ name: 'app', ...chart });
      return { path: `${server.url}/app-1.0.0.tgz` };
    },
    addSecret: (name: string, stringData: object) =>
      hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name }, stringData }),
    shows: (data: Record<string, string>, name = 'app') =>
      hub.waitFor(ConfigMap, { namespace, name }, (found) => expect(found.data).toMatchObject(data)),
    async says(reason: string, text = '') {
      const chart = await hub.waitFor(LocalChart, metadata, (found) =>
        expect(stateOf(LocalChart, found)).toMatchObject({
          fresh: true,
          ready: { reason, message: expect.stringContaining(text) },
        }),
      );
      return stateOf(LocalChart, chart);
    },
  };
}

test.concurrent('fetches an archive with a password and a private CA, and repeats no credential', async () => {
  const { ask, addSecret, says, shows } = await site();
  const server = await fleet.addIndexRepository({ tls: true, auth: login });
  await server.push({ name: 'app' });
  await ask({ path: `https://ana:guessed@${server.host}/app-1.0.0.tgz?signature=signed` });
  expect(JSON.stringify(await says('FetchFailed', 'spec.chart.certSecretRef'))).not.toMatch(/guessed|=signed/);

  await addSecret('ca', { 'ca.crt': server.caCert });
  const chart = { path: `${server.url}/app-1.0.0.tgz`, certSecretRef: { name: 'ca' } };
  await ask({ ...chart, ...login, password: 'guessed' });
  await says('FetchFailed', 'refused the credentials');
  await ask({ ...chart, ...login });
  await shows({ version: '1.0.0' });
  expect(fleet.app('chart-operator').log()).not.toMatch(/guessed|=signed|open-sesame/);
});

test.concurrent('pulls from a registry with a password by tag, by digest, by range and the newest', async () => {
  const { namespace, ask, addSecret, shows } = await site();
  const { host } = await fleet.addRegistryFront({ auth: { ...login, bearer: true } });
  for (const version of ['1.0.0+7', '1.1.0', '1.2.0', '2.0.0'])
    await registry.push(namespace, { name: 'app', version });
  const manifest = await fetch(`http://${registry.host}/v2/${namespace}/app/manifests/1.1.0`, { method: 'HEAD' });
  await addSecret('login', login);
  const path = `oci://${host}/${namespace}/app`;
  const cases: [object, string][] = [
    [{ path: `${path}:1.0.0+7` }, '1.0.0+7'],
    [{ path: `${path}@${manifest.headers.get('docker-content-digest')}` }, '1.1.0'],
    [{ path, version: '1.x' }, '1.2.0'],
    [{ path }, '2.0.0'],
  ];
  for (const [chart, version] of cases) {
    await ask({ ...chart, plainHTTP: true, secretRef: { name: 'login' } });
    await shows({ version });
  }
});

test.concurrent('refuses a local path, and values that break the schema, by field', async () => {
  const { ask, serve, says } = await site();
  await ask({ path: './app.tgz' });
  await says('InvalidChartSource', 'spec.chart.path: the URL must start with');
  const schema = JSON.stringify({ properties: { message: { type: 'string' } } });
  await ask(await serve({ files: { 'values.schema.json': schema } }), { message: 7 });
  expect((await says('InvalidValues', 'spec.values')).ready?.message).toContain('message');
});

test.concurrent(
  "shows lookup the chart's own objects and no others, so that a password survives an upgrade",
  async () => {
    const { namespace, ask, serve, addSecret, says, shows } = await site();
    await addSecret('foreign', { word: 'private' });
    const template = `
{{ $own := lookup "v1" "Secret" .Release.Namespace "own" }}
{{ if and .Release.IsUpgrade (not $own) }}{{ fail "the password is lost" }}{{ end }}
apiVersion: v1
kind: Secret
metadata: {name: own}
data: {word: {{ dig "data" "word" (randAlphaNum 20 | b64enc) $own | quote }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: seen}
data:
  upgrade: "{{ .Release.IsUpgrade }}"
  foreign: "{{ len (lookup "v1" "Secret" .Release.Namespace "foreign") }}"
  listed: "{{ range (lookup "v1" "Secret" .Release.Namespace "").items }}{{ .metadata.name }};{{ end }}"`;
    const chart = await serve({ templates: { 'seen.yaml': template } });
    const password = async () => secretData(await hub.waitFor(Secret, { namespace, name: 'own' })).word;

    await ask(chart);
    await shows({ upgrade: 'false', foreign: '0', listed: '' }, 'seen');
    await says('Installed');
    const first = await password();
    await ask(chart, { message: 'again' });
    await shows({ upgrade: 'true', foreign: '0', listed: 'own;' }, 'seen');
    expect((await says('Installed')).details).toMatchObject({
      hiddenLookups: [`secrets ${namespace}/foreign`, `secrets in ${namespace}`],
    });
    expect(await password()).toBe(first);
  },
);

test.concurrent("renders with the cluster's Capabilities and the kinds of its own crds/", async () => {
  const { namespace, ask, serve, says, shows } = await site();
  const group = `${namespace}.example.com`;
  const crd = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.${group}}
spec:
  group: ${group}
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`;
  const template = `
{apiVersion: ${group}/v1, kind: Widget, metadata: {name: one}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: seen}
data:
  version: {{ .Capabilities.KubeVersion.Version }}
  removed: "{{ .Capabilities.APIVersions.Has "policy/v1beta1" }}"
  own: "{{ .Capabilities.APIVersions.Has "${group}/v1/Widget" }}"`;
  await ask(await serve({ templates: { 'seen.yaml': template } }));
  await says('KindMissing', `does not serve Widget in ${group}/v1`);

  await ask(await serve({ templates: { 'seen.yaml': template }, files: { 'crds/widget.yaml': crd } }));
  const { gitVersion } = await hub.client.request<{ gitVersion: string }>({ path: '/version' });
  await shows({ version: gitVersion, removed: 'false', own: 'true' }, 'seen');
  await says('Installed');
});

test.concurrent('pulls an exact version once while it waits for a missing kind', async () => {
  const [{ namespace, ask, says }, front] = [await site(), await fleet.addRegistryFront({})];
  const group = `${namespace}.example.com`;
  const templates = { 'widget.yaml': `{apiVersion: ${group}/v1, kind: Widget, metadata: {name: one}}` };
  await registry.push(namespace, { name: 'late', templates });
  await ask({ path: `oci://${front.host}/${namespace}/late:1.0.0`, plainHTTP: true });
  await says('KindMissing', 'does not serve Widget');
  await hub.apply(definition(group, 'Widget'));
  await says('Installed');
  expect(front.requests).toEqual([expect.stringContaining('/manifests/'), expect.stringContaining('/blobs/')]);
  await hub.client.delete(LocalChart, { namespace, name: 'app' });
  await hub.waitUntilGone(LocalChart, { namespace, name: 'app' });
  await hub.client.delete(CustomResourceDefinition, { name: `widgets.${group}` });
});

test("does not apply another HelmChart's render in the place of its own, and collects only what none wants", async () => {
  const [mine, theirs] = await Promise.all(
    ['mine', 'theirs'].map(async (message) => {
      const place = await site();
      await place.ask(await place.serve({}), { message });
      await place.says('Installed');
      const { uid } = (await hub.waitFor(LocalChart, place.metadata)).metadata;
      const labelSelector = `beachhead.dev/render-of=${uid}`;
      const [head] = await hub.client.list(Secret, { namespace: SYSTEM_NAMESPACE, labelSelector });
      return { ...place, head: head! };
    }),
  );
  const operator = fleet.app('chart-operator');
  await operator.stop();
  await hub.client.replace(Secret, { ...mine!.head, data: theirs!.head.data });
  await hub.client.delete(ConfigMap, mine!.metadata);
  const annotations = { ...theirs!.head.metadata.annotations, 'beachhead.dev/render-saved-at': '2000-01-01T00:00:00Z' };
  await hub.client.patch(Secret, theirs!.head.metadata, { metadata: { annotations } });
  // Secrets are listed by name, so this one is judged last.
  const orphan = {
    namespace: SYSTEM_NAMESPACE,
    name: 'render-zz',
    labels: { 'beachhead.dev/render-of': 'gone' },
    annotations,
  };
  await hub.client.create(Secret, { ...theirs!.head, metadata: orphan });
  await operator.start();
  await mine!.shows({ message: 'mine' });
  expect(operator.log()).toContain('Ignoring a render whose signature does not verify');
  await hub.waitUntilGone(Secret, orphan);
  expect(await hub.client.get(Secret, theirs!.head.metadata)).toBeDefined();
});
