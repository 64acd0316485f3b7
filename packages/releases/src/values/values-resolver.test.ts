import { planCluster } from '@beachhead/profiles';
import { expect, jest, test } from '@jest/globals';
import { chartSourcesOf, storedSource, ValuesResolver } from '../deprecated.ts';
import { TemplateError } from '../templates/template-fault.ts';
import { releaseSourcesOf } from './release-sources.ts';
import { ClusterValuesResolver } from './values-resolver.ts';

const { signal } = new AbortController();
const cluster = { kind: 'SveltosCluster', metadata: { namespace: 'team', name: 'dev', uid: 'one' } };
const ARCHIVE = { path: '/chart.tgz', digest: 'sha256:a', version: '1.0.0' };
const archives = { open: async () => ARCHIVE };
const RANDOM = 'token: {{ randAlphaNum 8 }}';

/** `text` is that of the one source in `valuesFrom`. */
function scene(text, { kind = 'Secret', Resolver = ClusterValuesResolver, render = undefined } = {}) {
  let count = 0;
  const renderer = { render: jest.fn(render ?? (async () => `token: t${++count}`)) };
  const source = {
    kind,
    metadata: { namespace: 'team', name: 'values', annotations: { 'projectsveltos.io/template': 'true' } },
    type: 'addons.projectsveltos.io/cluster-profile',
    data: { values: kind === 'Secret' ? Buffer.from(text).toString('base64') : text },
  };
  const hub = { load: async () => source };
  const entry = {
    ...{ releaseName: 'web', releaseNamespace: 'shop', repositoryURL: 'oci://r', chartName: 'c' },
    ...{ values: 'port: 80', valuesFrom: [{ kind, name: 'values' }] },
  };
  const profile = { kind: 'ClusterProfile', metadata: { name: 'p' }, spec: { helmCharts: [entry] } };
  const candidates = [{ profile, targeted: true, recorded: [] }];
  const [resolver, wake] = [new Resolver(renderer), jest.fn()];
  const pass = async () => {
    const values = await resolver.resolve('dev', { hub, wake }, cluster, candidates);
    const plan = planCluster({ candidates, values: values.byChart });
    const { sources } = await releaseSourcesOf(hub, archives, plan, 'team', values);
    return { values, plan, step: plan.steps[0], source: sources.get('shop/web') };
  };
  return { hub, pass, renderer, wake };
}

test('renders nothing until a source is asked, and then once for all attempts and plans', async () => {
  const { pass, renderer, wake } = scene(RANDOM);
  const first = await pass();
  expect(first.step).toMatchObject({ unrendered: true, secretPaths: [''] });
  expect(renderer.render).not.toHaveBeenCalled();

  const rendered = { values: { port: 80, token: 't1' }, secretPaths: ['/token'] };
  expect(await Promise.all([first.source.values(signal), first.source.values(signal)])).toEqual([rendered, rendered]);
  expect(wake).toHaveBeenCalledTimes(1);
  const { step } = await pass();
  expect(step).toMatchObject({ ...rendered, digest: first.step.digest });
  expect(step.unrendered).toBeUndefined();
});

test('leaves the release alone in the next plan when its template is broken', async () => {
  const { pass } = scene(RANDOM, { render: () => Promise.reject(new TemplateError('no such key')) });
  const failure = { remedy: 'stall', reason: 'InvalidTemplate' };
  await expect((await pass()).source.values(signal)).rejects.toMatchObject(failure);
  expect((await pass()).plan.profiles[0].steps).toMatchObject([{ action: 'Leave', failure }]);
});

test('lets a caller stop waiting for a render', async () => {
  const { source } = await scene(RANDOM, { render: () => new Promise(() => undefined) }).pass();
  await expect(source.values(AbortSignal.abort(new Error('superseded')))).rejects.toThrow('superseded');
});

test("names a Secret's values and not a ConfigMap's, under the same digest", async () => {
  const [secret, open] = await Promise.all(
    ['Secret', 'ConfigMap'].map((kind) => scene('db: {dsn: x}', { kind }).pass()),
  );
  expect(secret.step).toMatchObject({ secretPaths: ['/db/dsn'], digest: open.step.digest });
  expect(open.step).not.toHaveProperty('secretPaths');
});

test("ValuesResolver's guard still renders for the next plan when a chart is opened", async () => {
  const { hub, pass, wake } = scene(RANDOM, { Resolver: ValuesResolver });
  const woken = new Promise((resolve) => wake.mockImplementation(resolve));
  const open = async () => {
    const { values, plan } = await pass();
    const { sources } = await chartSourcesOf(hub, archives, plan, 'team');
    return values.guard(sources, plan).get('shop/web').open(signal);
  };
  await expect(open()).rejects.toThrow('rendering its values');
  await woken;
  expect(await open()).toBe(ARCHIVE);
});

test('storedSource still opens an archive', async () => {
  expect(await storedSource(archives, { fingerprint: 'a' }).open(signal)).toBe(ARCHIVE);
});
