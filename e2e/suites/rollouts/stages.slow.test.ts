import { MultiClusterService, SveltosCluster } from '@beachhead/core';
import { beforeAll, expect, test } from '@jest/globals';
import { APPS, containing, MODES, Platform, publishTemplates, staged } from '../../fixtures/platform.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: APPS });
const { hub } = fleet;

beforeAll(() => publishTemplates(fleet));

async function running(mode?, service?) {
  const platform = await Platform.create(fleet, mode);
  await platform.deploy(service);
  return platform;
}

/** A daily window that opens in so many hours, for an hour. */
function windowIn(hours) {
  const at = (offset) => new Date(Date.now() + offset * 3_600_000);
  const cron = (time) => `${time.getUTCMinutes()} ${time.getUTCHours()} * * *`;
  return { from: cron(at(hours)), to: cron(at(hours + 1)), opens: at(hours).toISOString().slice(0, 16) };
}

// First, so that the others run while it waits for the minute.
test.concurrent('a window opens by the clock alone, in its time zone', async () => {
  const platform = await running();
  // Kathmandu is 5:45 ahead all year. The window opens at the first whole minute that is 10 s away.
  const opens = Math.ceil((Date.now() + 10_000) / 60_000) * 60_000;
  const cron = (time) =>
    `${new Date(time + 20_700_000).getUTCMinutes()} ${new Date(time + 20_700_000).getUTCHours()} * * *`;
  const window = JSON.stringify({ from: cron(opens), to: cron(opens + 3_600_000), timeZone: 'Asia/Kathmandu' });
  await hub.client.patch(SveltosCluster, platform.named('prod'), {
    metadata: { annotations: { 'beachhead.dev/window': window } },
  });
  await platform.declare({ template: 'v2' });
  await eventually(async () => expect(await platform.versions()).toEqual(['2.0.0', '2.0.0']), { timeout: 90_000 });
  expect(Date.now()).toBeGreaterThanOrEqual(opens);
});

test.concurrent.each(MODES)('pausing the only canary of a halted rollout lets nothing through (%s)', async (mode) => {
  const platform = await running(mode);
  await platform.declare({ template: 'v3' }, staged());
  await platform.reaches('Halted', `${platform.name}/canary`);
  const { output } = await platform.cli('status');
  expect(output).toContain(`rollout of MultiClusterService ${platform.name}: the rollout is halted by`);

  await platform.steer('pause', 'cluster/canary');
  await platform.reaches('Blocked', `stage "canary" has no cluster that has passed: ${platform.name}/canary is paused`);
  await platform.shows({}, { Ready: { status: 'False', reason: 'RolloutBlocked' } });
  expect(await platform.revisions()).toEqual([2, 1]);
});

test.concurrent.each(MODES)(
  'a canary that degrades during its soak halts the rollout, and soaks afresh (%s)',
  async (mode) => {
    const platform = await running(mode);
    await platform.declare({ template: 'v2' }, staged({ soak: '1h' }));
    const first = await platform.reaches('Soaking');
    await platform.make('canary', 'pending');
    await platform.reaches('Halted', '0 of 1 Pods available');
    await platform.declare({ template: 'v2' }, staged({ soak: '1s' }));
    await platform.reaches('Halted');
    await platform.declare({ template: 'v2' }, staged({ soak: '1h' }));
    await platform.make('canary', 'ready');
    expect((await platform.reaches('Soaking')) > first).toBe(true);
    expect(await platform.revisions()).toEqual([2, 1]);

    await platform.deploy({ template: 'v2' }, staged({ soak: '1s' }));
    expect(await platform.versions()).toEqual(['2.0.0', '2.0.0']);
  },
);

test.concurrent.each(MODES)(
  'with rollbackOnFailure it is rolled back, and retry tries the same change again (%s)',
  async (mode) => {
    const platform = await running(mode);
    await platform.declare({ template: 'v2' }, staged({ soak: '1h' }, { rollbackOnFailure: true }));
    await platform.reaches('Soaking');
    await platform.make('canary', 'failed');
    await platform.reaches('RolledBack', 'has become unhealthy');
    expect(await platform.versions()).toEqual(['1.0.0', '1.0.0']);

    await platform.steer('retry');
    await platform.reaches('Soaking');
    expect(await platform.revisions()).toEqual([4, 1]);
  },
);

test.concurrent.each(MODES)('retry tries again what atomic has undone (%s)', async (mode) => {
  const platform = await running(mode, { options: { atomic: true } });
  await platform.declare({ template: 'v3', options: { atomic: true } });
  await platform.shows({ clusters: { failed: 2 }, services: [{ reason: 'RolledBack' }, { reason: 'RolledBack' }] });
  expect(await platform.revisions()).toEqual([3, 3]);
  await platform.steer('retry');
  await eventually(async () => expect(await platform.revisions()).toEqual([5, 5]));
  await platform.shows({ services: [{ reason: 'RolledBack' }, { reason: 'RolledBack' }] });
  expect(await platform.revisions()).toEqual([5, 5]);
});

test.concurrent.each(MODES)(
  'a rollout waits for the window of its canary, and retry --now covers one change (%s)',
  async (mode) => {
    const platform = await running(mode);
    const { opens, ...activeWindow } = windowIn(6);
    const setWindow = (activeWindow) =>
      hub.client.patch(SveltosCluster, platform.named('canary'), { spec: { activeWindow } });
    await setWindow(activeWindow);
    await platform.declare({ template: 'v2' }, staged());
    await platform.reaches('Progressing', `maintenance window of ${platform.name}/canary, which opens at ${opens}`);
    await platform.shows({
      services: [{ reason: 'OutsideWindow', message: containing(`retry --now mcs/${platform.name}`) }, {}],
    });
    expect(await platform.revisions()).toEqual([1, 1]);

    await platform.steer('retry --now');
    await platform.runs(['2.0.0', '2.0.0']);
    await platform.declare({}, staged());
    await platform.reaches('Progressing', 'maintenance window');
    expect(await platform.revisions()).toEqual([2, 2]);

    const { from, to } = windowIn(-0.5);
    expect((await setWindow({ from, to })).spec?.paused).toBeFalsy();
    await platform.runs(['1.0.0', '1.0.0']);
  },
);

test.concurrent('a stage that selects no cluster holds back changes, unless it is optional', async () => {
  const platform = await running();
  const misspelt = { clusterSelector: { matchLabels: { ring: 'cannary' } }, soak: '30m' };
  await platform.declare([{ template: 'v2' }], staged(misspelt));
  await platform.reaches('Blocked', 'stage "canary" selects no cluster');
  expect(await platform.revisions()).toEqual([1, 1]);

  await platform.deploy({ template: 'v2' }, staged({ ...misspelt, optional: true }));
  expect(await platform.versions()).toEqual(['2.0.0', '2.0.0']);
});

test.concurrent('a stage without a cluster holds back no first install', async () => {
  const platform = await Platform.create(fleet);
  await platform.deploy({}, staged({ clusterSelector: { matchLabels: { ring: 'none' } } }));
  expect(await platform.versions()).toEqual(['1.0.0', '1.0.0']);
});

test.concurrent('an approval covers the change that was waiting, and no later one', async () => {
  const platform = await running();
  const { rollout } = staged();
  rollout['stages'].push({ name: 'prod', approval: true });
  expect(await platform.cli('promote', `mcs/${platform.name}`)).toEqual({
    code: 1,
    output: containing('has no rollout'),
  });
  await platform.declare({ template: 'v2' }, { rollout });
  await platform.reaches('AwaitingApproval', `beachhead promote mcs/${platform.name}`);
  expect(await platform.versions()).toEqual(['2.0.0', '1.0.0']);
  await platform.steer('promote');
  await platform.runs(['2.0.0', '2.0.0']);

  await platform.declare({}, { rollout });
  const { status } = await platform.shows({ rollout: { phase: 'AwaitingApproval' } });
  expect(await platform.versions()).toEqual(['1.0.0', '2.0.0']);
  const annotations = { 'beachhead.dev/promote': status?.rollout?.ticket };
  await hub.client.patch(MultiClusterService, { name: platform.name }, { metadata: { annotations } });
  await platform.runs(['1.0.0', '1.0.0']);
  expect((await platform.events()).filter((event) => event.startsWith('Warning'))).toEqual([]);
});

test.concurrent('maxFailures lets a stage bear a bad cluster', async () => {
  const platform = await running();
  const values = 'outcome: {{ eq .Cluster.metadata.name "canary" | ternary "failed" "ready" }}';
  await platform.declare({ template: 'v2', values }, { rollout: { maxUpdate: 1 } });
  await platform.reaches('Halted');
  expect(await platform.versions()).toEqual(['2.0.0', '1.0.0']);
  await platform.declare({ template: 'v2', values }, { rollout: { maxUpdate: 1, maxFailures: 1 } });
  await platform.reaches('Complete', 'has failed on 1 cluster');
  await platform.shows({ deployed: '1/2' }, { Ready: { status: 'False' } });
});

test.concurrent('a window that cannot be read allows no change', async () => {
  const platform = await running();
  await hub.client.patch(SveltosCluster, platform.named('prod'), {
    spec: { activeWindow: { from: '22:00', to: '04:00' } },
  });
  await platform.declare({ template: 'v2' });
  await platform.shows(
    { deployed: '1/2' },
    { Ready: { message: containing('spec.activeWindow.from of SveltosCluster') } },
  );
  expect(await platform.revisions()).toEqual([2, 1]);
});

test.concurrent('a verb names the fix for a wrong object', async () => {
  const platform = await running();
  const { status } = await platform.shows({});
  for (const [args, message] of [
    [['pause', 'mcs/nothing'], 'there is no MultiClusterService "nothing"'],
    [['pause', platform.name], 'Write KIND/NAME'],
    [['promote', 'cluster/prod'], 'where KIND is one of mcs'],
    [['pause', `clusterprofile/${status?.profile}`], `Run "beachhead pause mcs/${platform.name}"`],
  ]) {
    expect(await platform.cli(...args)).toEqual({ code: 1, output: containing(message) });
  }
});
