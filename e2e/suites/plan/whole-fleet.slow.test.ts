import { ClusterSummary, HelmChartProxy, MultiClusterService, stateOf } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { heldRemovalsIn } from '@beachhead/profiles';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { crdOf, yamlOf } from '../../fixtures/manifest-tenant.ts';
import { beachhead, eventually, ROOT, useFleet } from '../../harness/index.ts';

// No controller runs with its defaults, and no plan is told so.
const SYSTEM = 'plan-system';
const fleet = useFleet({
  args: {
    'template-resolver': [`--system-namespace=${SYSTEM}`, '--default-repository=charts'],
    'profile-generator': [`--system-namespace=${SYSTEM}`],
    'profile-deployer': ['--max-removals=1'],
  },
});
const { hub, registry } = fleet;
let team, helm;

const HMC = 'hmc.mirantis.com/v1alpha1';
const object = (apiVersion, kind, name, spec, more = {}) => ({ apiVersion, kind, metadata: { name, ...more }, spec });
const template = (name, chartName, chartVersion, namespace = SYSTEM) =>
  object(HMC, 'ServiceTemplate', name, { helm: { chartName, chartVersion } }, { namespace });
const repository = (name, url, more) =>
  object('source.toolkit.fluxcd.io/v1', 'HelmRepository', name, { type: 'oci', url, insecure: true }, more);
const service = (name, from) => ({ name, namespace: team, template: from });
const fleetService = (name, services, more = {}) =>
  object(HMC, 'MultiClusterService', name, { clusterSelector: { matchLabels: { team } }, services, ...more });
const web = (from, more?) => fleetService('web', [service('web', from)], more);
const profile = (name, spec) =>
  object('config.projectsveltos.io/v1beta1', 'Profile', name, {
    clusterSelector: { matchLabels: { ring: 'canary' } },
    ...spec,
  });
const source = (name, ...objects) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data: { 'all.yaml': yamlOf(...objects) },
});
const inputOf = (objects) => objects.map((one) => JSON.stringify(one)).join('\n---\n');

const plan = (objects, ...flags) =>
  beachhead(['plan', '--helm', helm, '-n', team, '-f', '-', ...flags], { hub, input: inputOf(objects) });
async function planned(objects, ...flags) {
  const { code, stdout } = await plan(objects, ...flags, '-o', 'json');
  return { code, ...JSON.parse(stdout) };
}

beforeAll(async () => {
  [team, helm] = await Promise.all([hub.freshNamespace(), locateProgram('helm')]);
  await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: SYSTEM } });
  const many =
    '{{ range until 300 }}\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ $.Release.Name }}-{{ . }}}\n{{ end }}';
  await Promise.all([
    ...['1.0.0', '2.0.0'].map((version) => registry.push(team, { name: 'app', version })),
    registry.push(team, { name: 'parts', metadata: { type: 'library' } }),
    registry.push(team, { name: 'large', templates: { 'many.yaml': many } }),
    registry.push(team, {
      name: 'typo',
      templates: { 'a.yaml': 'apiVersion: apps/v1\nkind: Deploymnet\nmetadata: {name: a}' },
    }),
    ...['canary', 'prod'].map((ring, index) =>
      hub.register(fleet.workloads[index], { name: ring, namespace: team, labels: { team, ring } }),
    ),
  ]);
  await hub.apply([
    repository('charts', registry.url(team), { namespace: SYSTEM }),
    template('app-1', 'app', '1.0.0'),
    template('app-2', 'app', '2.0.0'),
    web('app-1'),
  ]);
  await hub.waitFor(
    MultiClusterService,
    { name: 'web' },
    (one) =>
      expect(stateOf(MultiClusterService, one).ready).toMatchObject({
        status: 'True',
        message: expect.stringContaining('2 of 2'),
      }),
    { timeout: 40_000 },
  );
});

describe('a plan', () => {
  test.concurrent('goes by the settings of the controllers, and shows waves and closed windows', async () => {
    const stages = [
      { name: 'canary', clusterSelector: { matchLabels: { ring: 'canary' } }, soak: '90m' },
      { name: 'rest', approval: true },
    ];
    const hour = (later) => `0 ${(new Date().getUTCHours() + later) % 24} * * *`;
    const live = await hub.client.request({
      path: `/apis/lib.projectsveltos.io/v1beta1/namespaces/${team}/sveltosclusters/prod`,
    });
    const closed = object(
      live.apiVersion,
      live.kind,
      'prod',
      { ...live.spec, activeWindow: { from: hour(3), to: hour(4) } },
      { labels: live.metadata.labels },
    );
    const { code, stdout, stderr } = await plan([web('app-2', { rollout: { stages } }), closed], '--summary');
    expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
    expect(
      stdout
        .replaceAll(team, 'team')
        .replace(/\d{4}-\S+Z/, 'TIME')
        .split('\n'),
    ).toEqual([
      '~ team/web: it would be upgraded from 1.0.0 to 2.0.0',
      '  on 2 clusters: team/canary, team/prod',
      '  by MultiClusterService web',
      '',
      'These would wait for a maintenance window:',
      '  until TIME, 1 cluster: team/prod',
      '',
      'Rollout of MultiClusterService web:',
      '  stage canary: team/canary, then a soak of 1h30m',
      '  stage rest, once it is promoted: team/prod',
      '',
      'Plan for 2 clusters: 2 to upgrade.',
      '',
    ]);
  });

  test.concurrent('says that a stage which selects nothing would block the others, in Markdown too', async () => {
    const stages = [{ name: '@all <b>', clusterSelector: { matchLabels: { ring: 'cannary' } } }];
    const { code, stdout } = await plan([web('app-2', { rollout: { stages, maxUpdate: 1 } })], '-o', 'markdown');
    expect(code).toBe(1);
    expect(stdout).toContain('- stage `@all <b>` selects no cluster');
    expect(stdout).toContain(`\`${team}/canary\`, then \`${team}/prod\``);
    expect(stdout).toMatch(/```diff\n# ConfigMap web changes\n[^`]*\+ {2}version: 2\.0\.0/);
  });

  test.concurrent('is not silent with a wrong --system-namespace', async () => {
    const { code, stdout, stderr } = await plan([web('app-2')], '--system-namespace', 'typo');
    expect(stderr).toContain(`runs with --system-namespace ${SYSTEM}, but this goes by your --system-namespace typo`);
    expect({ code, stdout }).toEqual({ code: 2, stdout: expect.stringContaining('typo/app-2 does not exist') });
  });

  test.concurrent.each([
    [
      ['-l', 'ring=prod'],
      ['Install extra prod', 'Upgrade web prod'],
    ],
    [['mcs/extra'], ['Install extra canary,prod']],
    [
      ['cluster/canary', '-l', 'ring'],
      ['Install extra canary', 'Upgrade web canary'],
    ],
  ])('takes only %j', async (flags, expected) => {
    const { changes } = await planned([web('app-2'), fleetService('extra', [service('extra', 'app-1')])], ...flags);
    expect(
      changes.map(({ action, release, clusters }) => `${action} ${release} ${clusters}`.replaceAll(`${team}/`, '')),
    ).toEqual(expected);
  });

  test.concurrent.each([
    [['mcs/wbe'], 'there is no MultiClusterService "wbe"'],
    [['-l', 'ring=none'], 'no cluster in all namespaces matches'],
    [['/absent-\u001b[2J\u009b'], 'cannot read /absent-\ufffd[2J\ufffd:'],
  ])('refuses %j', async (flags, words) => {
    expect(await plan([web('app-2')], ...flags)).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(words),
    });
  });

  test.concurrent('fails a library chart, and a kind that the cluster lacks unless the plan brings it', async () => {
    const widget = { apiVersion: `${team}.example/v1`, kind: 'Widget', metadata: { name: 'a' } };
    const refs = (...names) => ({
      policyRefs: names.map((name) => ({ kind: 'ConfigMap', name })),
      continueOnError: true,
    });
    const { code, changes } = await planned([
      template('parts', 'parts', '1.0.0'),
      template('typo', 'typo', '1.0.0'),
      fleetService('typo', [service('typo', 'typo')]),
      source('crd', crdOf(`${team}.example`)),
      source('widget', widget),
      source('gadget', { ...widget, kind: 'Gadget' }),
      source('misspelt', { apiVersion: 'v1', kind: 'ConfigMpa', metadata: { name: 'a' } }),
      profile('plain', refs('crd', 'widget', 'gadget', 'misspelt')),
    ]);
    expect(code).toBe(2);
    expect(changes.map(({ action, message }) => `${action}: ${message}`).sort()).toEqual([
      expect.stringMatching(/^Fail: chart "parts" is a library/),
      expect.stringMatching(/^Fail: the cluster has no kind ConfigMpa in v1/),
      expect.stringMatching(/^Fail: the cluster has no kind Deploymnet in apps\/v1/),
      'Install: it would be installed',
      'Install: it would be installed',
      expect.stringMatching(/^Unknown: the cluster has no kind Gadget/),
    ]);
  });

  test.concurrent("follows a chain's copy of a template, and a repository's mirror", async () => {
    const mirror = repository('site', registry.url(team), {
      annotations: { 'beachhead.dev/mirror-for': '127.0.0.1:1' },
    });
    const chartSpec = {
      chart: 'app',
      version: '2.0.0',
      interval: '1h',
      sourceRef: { kind: 'HelmRepository', name: 'origin' },
    };
    const { changes } = await planned([
      object(HMC, 'ServiceTemplateChain', 'apps', { supportedTemplates: [{ name: 'app-1' }] }),
      ...[
        mirror,
        repository('origin', 'oci://127.0.0.1:1/charts'),
        object(HMC, 'ServiceTemplate', 'far', { helm: { chartSpec } }),
      ],
      object(HMC, 'ManagedCluster', 'prod', { services: [service('copied', 'app-1'), service('mirrored', 'far')] }),
    ]);
    expect(changes).toMatchObject([
      { action: 'Install', to: '1.0.0' },
      { action: 'Install', to: '2.0.0' },
    ]);
  });

  test.concurrent('leaves a proxy to CAAPH, and says so', async () => {
    const spec = { clusterSelector: {}, repoURL: registry.url(team), chartName: 'app' };
    const proxy = object(HelmChartProxy.apiVersion, 'HelmChartProxy', 'theirs', spec, {
      annotations: { 'beachhead.dev/plain-http': 'true' },
    });
    await hub.apply(
      { ...proxy, metadata: { ...proxy.metadata, finalizers: ['helmchartproxy.addons.cluster.x-k8s.io'] } },
      team,
    );
    expect(await planned([proxy])).toMatchObject({
      code: 0,
      changes: [],
      warnings: [expect.stringContaining('since CAAPH holds it')],
    });
  });

  test.concurrent('of many large charts is short, and warns only of a null that kubectl would drop', async () => {
    const services = Array.from({ length: 11 }, (_, index) => ({
      ...service(`large${index}`, 'large'),
      values: index ? {} : { message: null },
    }));
    const { code, stdout, stderr } = await plan(
      [template('large', 'large', '1.0.0'), fleetService('large', services)],
      '--',
      'canary',
    );
    expect({ code, stderr }).toEqual({
      code: 1,
      stderr: expect.stringMatching(/^warning: <stdin>.*values.message is null.*\n$/),
    });
    expect(stdout).toContain('301 ConfigMap objects are created');
    expect(stdout.split('\n').length).toBeLessThan(70);
  });

  test.concurrent.each(['helm', 'download'])('that is interrupted ends its %s, and leaves no file', async (what) => {
    const folder = await mkdtemp(join(fleet.app('profile-deployer').directory, 'plan-'));
    const scratch = await mkdtemp(join(folder, 'tmp-'));
    const [slow, pidFile] = [join(folder, 'helm'), join(folder, 'pid')];
    await writeFile(
      slow,
      `#!/bin/sh\n[ "$1" = version ] && exec ${helm} "$@"\necho $$ > ${pidFile}\nexec tail -f /dev/null\n`,
      { mode: 0o755 },
    );
    const silent = createServer();
    await once(silent.listen(0, '127.0.0.1'), 'listening');
    const entry = {
      repositoryURL: `http://127.0.0.1:${silent.address().port}`,
      repositoryName: 'a',
      chartName: 'a',
      chartVersion: '1.0.0',
      releaseName: 'a',
      releaseNamespace: team,
    };
    const args = ['plan', 'canary', '-f', '-', '-n', team, '--helm', slow, '--kubeconfig', hub.kubeconfigPath];
    const child = spawn(process.execPath, [`${ROOT}dist/beachhead.js`, ...args], {
      env: { ...process.env, TMPDIR: scratch },
    });
    try {
      child.stdin.end(inputOf([what === 'helm' ? web('app-2') : profile('slow', { helmCharts: [entry] })]));
      const pidOf = async () => Number(/\d+/.exec(await readFile(pidFile, 'utf8'))[0]);
      const pid = what === 'helm' ? await eventually(pidOf, { timeout: 60_000 }) : void (await once(silent, 'request'));
      expect(await readdir(scratch)).toHaveLength(1);
      child.kill('SIGINT');
      expect(await once(child, 'exit')).toEqual([130, null]);
      expect(await readdir(scratch)).toEqual([]);
      if (pid) expect(() => process.kill(pid, 0)).toThrow('ESRCH');
    } finally {
      child.kill();
      silent.close().closeAllConnections();
    }
  });
});

test('the removals that a plan calls held are then held', async () => {
  const clusters = [`${team}/canary`, `${team}/prod`];
  const selecting = (matchLabels) => [web('app-1', { clusterSelector: { matchLabels } })];
  const [one, misspelt, emptied] = await Promise.all([
    planned(selecting({ ring: 'prod' })),
    planned(selecting({ taem: team })),
    planned([fleetService('web', [])], '-l', 'ring=prod'),
  ]);
  expect(one).toMatchObject({ changes: [{ action: 'Remove' }], heldRemovals: [] });
  expect(misspelt.heldRemovals).toEqual([{ chart: 'app', cause: 'Selector', clusters }]);
  expect(emptied).toMatchObject({
    code: 1,
    heldRemovals: [{ chart: 'app', cause: 'Limit', clusters: clusters.slice(1) }],
  });

  await hub.apply(fleetService('web', []));
  await eventually(async () =>
    expect((await hub.client.list(ClusterSummary, { namespace: team })).flatMap(heldRemovalsIn)).toHaveLength(2),
  );
});
