import { ConfigMap, Profile, stateOf } from '@beachhead/core';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { APPS, containing, MODES, Platform, publishTemplates, staged } from '../../fixtures/platform.ts';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { ROOT, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: APPS });

beforeAll(() => publishTemplates(fleet));

const GUIDE = readFileSync(`${ROOT}docs/reference/health.md`, 'utf8');
const EXAMPLES = [...GUIDE.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);

const LUA = `
function evaluate()
  return {healthy = obj.data.state == "open", message = "it is " .. obj.data.state}
end`;
const BY = { Lua: { script: LUA }, CEL: { evaluateCEL: [{ name: 'open', rule: 'resource.data.state == "open"' }] } };

const checkOf = (namespace, how = BY.Lua) => ({
  ...{ name: 'gate', version: 'v1', kind: 'ConfigMap', namespace },
  labelFilters: [{ key: 'gate', operation: 'Has' }],
  ...how,
});

async function setGate(clusters, namespace, state) {
  for (const cluster of [clusters].flat()) {
    await cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    const metadata = { namespace, name: 'gate', labels: { gate: 'yes' } };
    await cluster.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { state } });
  }
}

describe.each(MODES)('in %s mode', (mode) => {
  test.concurrent.each(['Lua', 'CEL'])(
    'a check in %s holds back Ready and the rollout, and is watched on',
    async (language) => {
      const platform = await Platform.create(fleet, mode);
      const { name, clusters } = platform;
      await platform.declare({ validateHealths: [checkOf(name, BY[language])] }, staged());
      const waits = (text) =>
        platform.shows({ services: expect.arrayContaining([expect.objectContaining({ message: containing(text) })]) });
      await waits('check "gate": it finds no ConfigMap');
      await setGate(Object.values(clusters), name, 'shut');
      await waits(`check "gate": ConfigMap ${name}/gate`);
      expect(await platform.revisions()).toEqual([1, 0]);

      await setGate(Object.values(clusters), name, 'open');
      const ready = await platform.shows(
        { deployed: '2/2' },
        { Ready: { status: 'True' }, Healthy: { status: 'True' } },
      );
      expect(ready.status.rollout.phase).toBe('Complete');
      await setGate(clusters.canary, name, 'jammed');
      const message = containing(language === 'Lua' ? 'it is jammed' : 'check "gate"');
      await platform.shows({}, { Ready: { status: 'True' }, Healthy: { status: 'False', message } });
      expect(await platform.revisions()).toEqual([1, 1]);
    },
  );

  test.concurrent("a service's checks come before its install, and around its removal", async () => {
    const platform = await Platform.create(fleet, mode);
    const { name } = platform;
    const both = Object.values(platform.clusters);
    const waits = (text) =>
      platform.shows({ services: [{ message: containing(text) }, { message: containing(text) }] });
    const gone = checkOf(name, { evaluateCEL: [{ name: 'gone', rule: 'false' }] });
    const checks = [checkOf(name)];
    await setGate(both, name, 'shut');
    await platform.declare({
      preDeployChecks: checks,
      preDeleteChecks: checks,
      postDeleteChecks: [{ ...gone, name: 'left' }],
    });
    await waits('it is shut');
    expect(await platform.revisions()).toEqual([0, 0]);
    await setGate(both, name, 'open');
    await platform.shows({ deployed: '2/2' });

    await setGate(both, name, 'in use');
    await platform.declare([]);
    await waits('it is in use');
    expect(await platform.versions()).toEqual(['1.0.0', '1.0.0']);
    await setGate(both, name, 'open');
    await waits('check "left"');
    expect(await platform.versions()).toEqual([undefined, undefined]);
    for (const { client } of both) await client.delete(ConfigMap, platform.named('gate'));
    await platform.shows({ deployed: '2/2' }, { Ready: { status: 'True' } });
  });
});

test.concurrent("a profile's check is about all its releases, and a new one makes no revision", async () => {
  const tenant = await ProfileTenant.create(fleet);
  const helmCharts = [tenant.entry('first'), tenant.entry('second')];
  const second = { evaluateCEL: [{ name: 'any', rule: 'true' }], labelFilters: [{ key: 'gate', operation: 'Has' }] };
  await tenant.profile('app', {
    helmCharts,
    validateHealths: [{ ...checkOf(tenant.namespace, second), featureID: 'Helm' }],
  });
  await tenant.workload.waitFor(ConfigMap, tenant.named('second'));
  await tenant.settled('app', 'Progressing', /check "gate": it finds no ConfigMap/);
  await setGate(tenant.workload, tenant.namespace, 'shut');
  await tenant.settled('app');

  await tenant.profile('app', { helmCharts, validateHealths: [{ ...checkOf(tenant.namespace), featureID: 'Helm' }] });
  await fleet.hub.waitFor(Profile, tenant.named('app'), (profile) =>
    expect(stateOf(Profile, profile).ready).toMatchObject({ status: 'False', message: containing('it is shut') }),
  );
  await setGate(tenant.workload, tenant.namespace, 'open');
  await tenant.settled('app');
  expect([await tenant.history('first'), await tenant.history('second')]).toEqual([['1 deployed'], ['1 deployed']]);
});

test.concurrent.each([
  ['runs for ever', { script: 'function evaluate() while true do end end' }, 'steps'],
  ['reads a file', { script: 'function evaluate() return {healthy = io.open("values.yaml") ~= nil} end' }, 'io'],
  ['is a Job', { jobCheck: { jobRef: { name: 'test' } } }, 'spec.services[0].validateHealths[0].jobCheck'],
  ['asks for metrics', { metricQueries: [{ name: 'up', query: 'up' }] }, 'validateHealths[0].metricQueries'],
  ['is no CEL', { evaluateCEL: [{ name: 'odd', rule: 'resource.' }] }, 'evaluateCEL[0].rule is no CEL'],
])('a check that %s fails, and says why', async (_, how, cause) => {
  const platform = await Platform.create(fleet);
  await setGate(Object.values(platform.clusters), platform.name, 'open');
  await platform.declare({ validateHealths: [checkOf(platform.name, how)], options: { timeout: '1s' } });
  await platform.shows({}, { Ready: { status: 'False', message: containing(cause) } });
});

test.concurrent("the guide's examples pass", async () => {
  const platform = await Platform.create(fleet);
  const lists = EXAMPLES.map((text) => parse(text.replaceAll('namespace: ingress', `namespace: ${platform.name}`)));
  const checks = lists.flatMap((list) => (list.services?.[0] ?? list).validateHealths);
  expect(checks).toHaveLength(2);
  await platform.deploy({ validateHealths: checks, options: { wait: false } });
  await platform.make('prod', 'pending');
  await platform.shows({}, { Healthy: { status: 'False', message: containing(`check "${checks[0].name}"`) } });
});
