import { ClusterSummary, LocalChart, MultiClusterService, Secret, SveltosCluster } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { beforeAll, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { APPS, Platform, publishTemplates } from '../../fixtures/platform.ts';
import { eventually, ROOT, useFleet } from '../../harness/index.ts';
import { useBrowser } from './dashboard-page.ts';

const fleet = useFleet({ apps: APPS, args: { 'profile-deployer': ['--max-removals=1'] } });
const { hub } = fleet;
const { serve, open } = useBrowser();
beforeAll(() => publishTemplates(fleet));

const PASSWORD = 'correct-horse-battery';
const HTML = '<img src=x onerror=alert(1)><b>bold</b>';
const CANARY = { name: 'canary', clusterSelector: { matchLabels: { ring: 'canary' } } };

async function visit({ name }, kubeconfig = hub.kubeconfig, options = {}) {
  return open(await serve(kubeconfig, ['-n', name, '--helm', await locateProgram('helm')]), options);
}

/** A user who may get, list and watch everything if `reads`, and otherwise nothing. */
async function user(namespace, reads) {
  const [account, apiGroup] = [{ name: 'viewer', namespace }, 'rbac.authorization.k8s.io'];
  const head = (kind) => ({ apiVersion: `${apiGroup}/v1`, kind, metadata: { name: namespace } });
  const grant = () =>
    hub.apply([
      { ...head('ClusterRole'), rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list', 'watch'] }] },
      {
        ...head('ClusterRoleBinding'),
        roleRef: { apiGroup, kind: 'ClusterRole', name: namespace },
        subjects: [{ kind: 'ServiceAccount', ...account }],
      },
    ]);
  await hub.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: account });
  if (reads) await grant();
  return { kubeconfig: await hub.kubeconfigOf(account), grant };
}

test.concurrent('follows a rollout through its soak and its approval, and shows no value of a Secret', async () => {
  const platform = await Platform.create(fleet, 'pull');
  const { name } = platform;
  const stringData = { 'values.yaml': `database: { word: ${PASSWORD} }` };
  const type = 'addons.projectsveltos.io/cluster-profile';
  await hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, type, stringData }, name);
  const web = { values: { message: 'hello' }, valuesFrom: [{ kind: 'Secret', name }] };
  const [tab] = await Promise.all([visit(platform), platform.deploy(web)]);
  const { page } = tab;
  await tab.shows('Everything runs as declared');
  await page.getByRole('link', { name: 'Rollouts' }).click();
  await tab.shows('No rollouts');

  const stagesWith = (soak) => ({
    rollout: {
      stages: [
        { ...CANARY, soak },
        { name: 'everyone', approval: true },
      ],
    },
  });
  await platform.declare({ ...web, template: 'v2' }, stagesWith('2h'));
  await tab.shows(/^(2 h|1 h 59 min) left of the soak/, page.getByRole('timer'));
  await tab.shows(`${name}/canary Done`, page.getByRole('listitem', { name: 'Stage canary' }));
  await tab.shows(`${name}/prod Waiting`, page.getByRole('listitem', { name: 'Stage everyone' }));
  await tab.inspect('rollout-soaking');
  expect(await page.title()).toBe('Beachhead');

  await platform.declare({ ...web, template: 'v2' }, stagesWith('0s'));
  await page.getByRole('link', { name: 'Fleet' }).click();
  await tab.shows(`Stage "everyone" of MultiClusterService ${name} waits for approval`, tab.attention);
  expect(await page.title()).toBe('(1) Beachhead');
  const cancelled = await tab.ask('Promote');
  await tab.shows(`It touches 1 cluster: ${name}/prod web (runs 1.0.0), in stage "everyone"`, cancelled);
  await tab.shows(`It also touches any clusters that it has outside namespace ${name}`, cancelled);
  await tab.inspect('confirmation');
  await cancelled.getByRole('button', { name: 'Cancel' }).click();
  expect((await hub.client.get(MultiClusterService, { name })).metadata.annotations).toBeUndefined();
  await tab.attention.getByRole('link', { name: 'Stages' }).click();
  expect(await tab.confirm(await tab.ask('Promote'), 'Promote')).toContain('Stage "everyone"');
  await tab.shows('The rollout is complete');
  await platform.runs(['2.0.0', '2.0.0']);

  await page.getByRole('link', { name: 'Fleet' }).click();
  await (await tab.cell(`web on ${name}/canary: Ready, runs 2.0.0`)).click();
  await tab.shows(/Every link is sound .*MultiClusterService .*ReleaseOrder .*Agent .*Release/, tab.drawer);
  await page.getByRole('tab', { name: 'Values' }).click();
  await tab.shows(`masked key "values.yaml" of Secret ${name}/${name} message "hello" values`, tab.drawer);
  await page.getByRole('searchbox', { name: 'Find a value' }).fill('outc');
  await tab.shows(/Layer outcome "ready" chart defaults$/, tab.drawer);
  await page.getByRole('searchbox', { name: 'Find a value' }).clear();
  await tab.inspect('values');
  await page.getByRole('tab', { name: 'History' }).click();
  await tab.shows(/1.0.0 \(revision 1\) → 2.0.0 \(revision 2\).*Deployed/, tab.drawer);
  await tab.inspect('history');
  await hub.client.delete(Secret, { namespace: name, name });
  await page.getByRole('tab', { name: 'Values' }).click();
  const cause = `valuesFrom[0] names Secret ${name}/${name}, which does not exist`;
  await tab.shows(`Missing layer, Secret ${name}: ${cause}`, tab.drawer);

  const received = await tab.received();
  expect(received).toContain('"masked":true');
  const kubeconfigKey = /client-key-data: (\S{60})/.exec(platform.clusters.prod.kubeconfig)?.[1] ?? 'token: ';
  for (const secret of [PASSWORD, btoa(stringData['values.yaml']), kubeconfigKey])
    expect(received).not.toContain(secret);
});

test.concurrent('explains a failure as text, retries it, and approves the very removals that it listed', async () => {
  const platform = await Platform.create(fleet);
  const { name } = platform;
  const [tab] = await Promise.all([visit(platform), platform.deploy([{}, { name: 'old' }])]);
  const { page } = tab;
  const values = { more: `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: "${HTML}" }` };
  await platform.declare([{ values }, { name: 'old' }], { rollout: { stages: [{ ...CANARY, name: HTML }] } });
  await tab.shows(`The rollout of MultiClusterService ${name} has halted`, tab.attention);
  await tab.attention.getByRole('link', { name: 'Why: web has failed' }).click();
  await tab.shows(/It is broken at its release: .*<img src=x onerror=alert\(1\)>/, tab.drawer);
  await tab.inspect('why');
  const retrying = await tab.ask('Retry', tab.drawer);
  await tab.shows(`It touches 1 cluster: ${name}/canary web`, retrying);
  expect(await tab.confirm(retrying, 'Retry')).toContain('is tried again now');
  const { metadata } = await hub.client.get(MultiClusterService, { name });
  expect(Object.keys(metadata.annotations)).toEqual(['beachhead.dev/retry']);
  await tab.drawer.getByRole('link', { name: 'Its rollout' }).click();
  await tab.shows(`1. ${HTML} Halted`);
  expect(await page.locator('img, b').count()).toBe(0);
  await tab.inspect('rollout-halted');

  await platform.declare({});
  await page.getByRole('link', { name: 'Fleet' }).click();
  await tab.shows('2 removals of add-on wait for approval', tab.attention);
  const approving = await tab.ask('Approve');
  await tab.shows(`${name}/canary ${name}/old ${name}/prod ${name}/old`, approving);
  const request = { verb: 'approve', chart: 'add-on' };
  expect(await tab.post('act?seal=of-another-list', request)).toMatchObject({ status: 409 });

  const reader = await visit(platform, (await user(name, true)).kubeconfig);
  const refused = await reader.ask('Approve');
  await reader.shows('Your kubeconfig may not patch', refused);
  expect(await refused.getByRole('button', { name: 'Uninstall' }).isDisabled()).toBe(true);
  const { seal } = await reader.post('preview', request);
  expect(await reader.post(`act?seal=${seal}`, request)).toMatchObject({ status: 403 });
  const summaries = await hub.client.list(ClusterSummary, { namespace: name });
  expect(summaries.flatMap((one) => Object.keys(one.metadata.annotations))).not.toContainEqual(
    expect.stringContaining('approve'),
  );

  expect(await tab.confirm(approving, 'Uninstall')).toBe('Approved 2 removals.');
  await platform.runs([undefined, undefined], 'old');
  await tab.shows('Everything runs as declared');
});

test.concurrent(
  'works by keyboard, keeps filters in the URL, pauses and resumes, and fits a phone in the dark',
  async () => {
    const platform = await Platform.create(fleet);
    const { name } = platform;
    const [tab] = await Promise.all([visit(platform), platform.deploy([{}, { name: 'dns' }])]);
    const { page } = tab;
    const focused = () => page.locator(':focus').getAttribute('aria-label');
    await platform.make('prod', 'failed');
    await tab.shows(`web is degraded · ${name}/prod`, tab.attention);
    await tab.inspect('fleet');

    await page.keyboard.press('/');
    await page.keyboard.type('ring=canary');
    await tab.shows('1 of 2 clusters');
    expect(page.url()).toBe(`${tab.dashboard.origin}/?q=ring%3Dcanary`);
    await page.reload();
    await tab.shows('1 of 2 clusters');
    await page.getByRole('button', { name: '1 cluster broken' }).click();
    await tab.shows('No cluster matches');
    await page.getByRole('button', { name: 'Clear filters' }).click();
    await page.getByRole('combobox', { name: 'Add-on' }).selectOption('dns');
    expect(await page.getByRole('columnheader').allInnerTexts()).toEqual(['Cluster', 'dns']);
    await page.goBack();

    await page.getByRole('combobox', { name: 'Add-on' }).focus();
    for (const key of ['Tab', 'ArrowDown', 'End', 'ArrowLeft', 'ArrowUp']) await page.keyboard.press(key);
    expect(await focused()).toBe(`web on ${name}/prod: Degraded, runs 1.0.0`);
    await page.keyboard.press('Enter');
    await page.getByRole('tab', { name: 'Why' }).press('ArrowRight');
    await tab.shows(/^Degraded .*Deployment/, page.getByRole('tabpanel', { name: 'Health' }));
    await tab.inspect('health');
    await page.keyboard.press('Escape');
    await eventually(async () => expect(await focused()).toContain(`web on ${name}/prod`));

    for (const key of ['Home', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await tab.shows(/Push mode.*ring=canary.*dns/, tab.drawer);
    await tab.inspect('cluster');
    const pausing = await tab.ask('Pause cluster');
    await tab.shows(`It touches 1 cluster: ${name}/canary`, pausing);
    await tab.confirm(pausing, 'Pause');
    await hub.waitFor(
      SveltosCluster,
      platform.named('canary'),
      (one) => 'beachhead.dev/paused' in one.metadata.annotations,
    );
    await tab.drawer.getByRole('link', { name: 'dns' }).click();
    await tab.confirm(await tab.ask(`Pause: MultiClusterService ${name}`), 'Pause');
    await tab.drawer.getByRole('button', { name: 'Close' }).click();

    await page.setViewportSize({ width: 375, height: 740 });
    await page.getByRole('button', { name: 'Use dark colours' }).click();
    await tab.shows(`MultiClusterService ${name} is paused`, tab.attention);
    expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(20, 22, 27)');
    await tab.inspect('fleet-narrow-dark');
    for (const title of [`MultiClusterService ${name}`, `SveltosCluster ${name}/canary`]) {
      expect(await tab.confirm(await tab.ask(`Resume: ${title}`), 'Resume')).toContain(`${title} is resumed`);
    }
    await (await tab.cell(`web on ${name}/prod: Degraded`)).click();
    await tab.shows('It is broken at its release', tab.drawer);
    await tab.inspect('why-narrow-dark');
  },
);

test.concurrent('says when the hub is forbidden, lost or back, and lets a reader change nothing', async () => {
  const platform = await Platform.create(fleet);
  const { name } = platform;
  const [{ kubeconfig, grant }, proxy] = await Promise.all([user(name, false), fleet.addProxy(hub)]);
  const tab = await visit(platform, hub.kubeconfigVia(proxy.host, kubeconfig), { colorScheme: 'dark' });
  await platform.declare({}, { rollout: { stages: [CANARY, { name: 'everyone', approval: true }] } });
  await tab.shows('You may not see this fleet');
  await tab.inspect('forbidden');
  await grant();

  const refused = await tab.ask('Promote');
  await tab.shows(`Your kubeconfig may not patch MultiClusterService ${name}`, refused);
  expect(await refused.getByRole('button', { name: 'Promote' }).isDisabled()).toBe(true);
  await tab.inspect('read-only');
  await tab.page.keyboard.press('Escape');
  const [service, cluster] = [`MultiClusterService ${name}`, `SveltosCluster ${name}/prod`];
  await platform.steer('pause', 'cluster/prod');
  for (const [verb, title] of [
    ['promote', service],
    ['pause', service],
    ['retry', service],
    ['resume', cluster],
  ]) {
    await eventually(async () => {
      const { seal } = await tab.post('preview', { verb, title });
      expect([verb, await tab.post(`act?seal=${seal}`, { verb, title })]).toMatchObject([verb, { status: 403 }]);
    });
  }
  expect((await hub.client.get(MultiClusterService, { name })).metadata.annotations).toBeUndefined();

  proxy.hang();
  await tab.shows(/Not live .*The hub is lost/);
  await tab.cell(`web on ${name}/canary: Ready`);
  await tab.inspect('lost');
  proxy.cut();
  proxy.resume();
  await eventually(async () => expect(await tab.page.locator('body').innerText()).not.toContain('The hub is lost'));
  expect(await tab.dashboard.stop()).toBe(0);
  await tab.shows('The dashboard has stopped');
});

test.concurrent(
  'runs from its package, and answers only on loopback, to its own origin and with its token',
  async () => {
    const folder = mkdtempSync(join(tmpdir(), 'package-'));
    try {
      const run = promisify(execFile);
      const { stdout } = await run('npm', ['pack', '--ignore-scripts', '--json', '--pack-destination', folder], {
        cwd: ROOT,
      });
      await run('tar', ['-xf', JSON.parse(stdout)[0].filename], { cwd: folder });
      const dashboard = await serve(
        hub.kubeconfig,
        ['-n', await hub.freshNamespace()],
        `${folder}/package/dist/beachhead.js`,
      );
      const { origin, token } = dashboard;
      const { port } = new URL(origin);
      const tab = await open(dashboard);
      await tab.shows('No clusters yet');
      await tab.inspect('empty');

      const statusOf = (path, headers) =>
        new Promise((resolve) => get(`${origin}${path}`, { headers }, (answer) => resolve(answer.resume().statusCode)));
      const authorization = `Bearer ${token}`;
      const answers = [
        await statusOf('/api/fleet', { authorization, origin }),
        await statusOf('/api/fleet', {}),
        await statusOf('/api/fleet', { authorization: 'Bearer guess' }),
        await statusOf('/api/fleet', { authorization, origin: 'http://127.0.0.1:1' }),
        await statusOf('/api/fleet', { authorization, 'sec-fetch-site': 'cross-site' }),
        await statusOf('/api/fleet', { authorization, host: `rebound.example:${port}` }),
        await statusOf('/', { host: `rebound.example:${port}` }),
      ];
      expect(answers).toEqual([200, 401, 401, 403, 403, 403, 403]);
      const listening = new RegExp(`(\\w+):${Number(port).toString(16).padStart(4, '0')} 0+:0000 0A`, 'gi');
      expect([...readFileSync('/proc/net/tcp', 'utf8').matchAll(listening)].map(([, host]) => host)).toEqual([
        '0100007F',
      ]);

      const stranger = await open({ ...dashboard, url: origin });
      await stranger.shows('This page needs its token');
      await stranger.inspect('no-token');
    } finally {
      rmSync(folder, { recursive: true });
    }
  },
);

test.concurrent('says when the server is no hub or is not there, and shortens long lists', async () => {
  const [bare, proxy, name] = await Promise.all([
    fleet.addCluster('bare', { audit: false, kubelet: false }),
    fleet.addProxy(hub),
    hub.freshNamespace(),
  ]);
  proxy.close();
  for (const [kubeconfig, screen, text] of [
    [bare.kubeconfig, 'no-hub', /This cluster is not a hub .*Run "beachhead install"/],
    [
      hub.kubeconfigVia(proxy.host),
      'unreachable',
      `The hub cannot be reached cannot reach the API server at https://${proxy.host}`,
    ],
  ]) {
    const astray = await visit({ name }, kubeconfig);
    await astray.shows(text);
    await astray.inspect(screen);
    await Promise.all([astray.page.close(), astray.dashboard.stop()]);
  }

  const head = ({ apiVersion, kind }, metadata) => ({ apiVersion, kind, metadata: { name, ...metadata } });
  const paused = { labels: { env: name }, annotations: { 'beachhead.dev/paused': 'true' } };
  const sites = Array.from({ length: 13 }, (_, index) => head(SveltosCluster, { name: `site-${index}`, ...paused }));
  const services = [{ name: 'web', template: 'v1' }];
  const spec = { clusterSelector: { matchLabels: { env: name } }, services, rollout: { maxUpdate: 1 } };
  const chart = { ...head(LocalChart, { name: 'redis' }), spec: { chart: { path: 'oci://registry.example/redis' } } };
  await hub.apply([...sites, chart, { ...head(MultiClusterService), spec }], name);
  const tab = await visit({ name });
  await tab.shows(
    `${name}/redis Pending chart-operator has not acted`,
    tab.page.getByRole('region', { name: 'HelmCharts' }),
  );
  await tab.attention.getByRole('button', { name: 'Show all' }).click();
  await tab.shows(`SveltosCluster ${name}/site-12 is paused`, tab.attention);
  await tab.inspect('long-lists');
  await tab.page.getByRole('link', { name: 'Rollouts' }).click();
  await tab.page.getByRole('button', { name: 'Show all 13' }).click();
  expect(await tab.page.getByRole('link', { name: /\/site-/ }).count()).toBe(13);
});
