import { chunkNamesOf, PARCEL_LABEL, parcelsOf, readParcel, type PublishedOrder } from '@beachhead/agents';
import { ClusterSummary, KubeEvent, Profile, Secret, stall, stateOf, SveltosCluster } from '@beachhead/core';
import type { ChartEntry } from '@beachhead/core';
import { outageIn, rolloutStateOf } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { randomBytes } from 'node:crypto';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { AuditLog, eventually, isWrite, useFleet } from '../../harness/index.ts';
import { FakeSite } from './fake-site.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const { hub, registry } = fleet;

async function joined(): Promise<{ tenant: ProfileTenant; site: FakeSite }> {
  const tenant = await ProfileTenant.create(fleet);
  const site = await FakeSite.register(hub, tenant.namespace);
  return { tenant, site: await site.join() };
}

const has = (count: number) => (order: PublishedOrder) => order.releases.length === count;
const chunksIn = (order: PublishedOrder) => [...new Set(parcelsOf(order).flatMap(chunkNamesOf))].sort();
const waiting = () => ({ state: 'Waiting' }) as const;

test.concurrent("a cluster's status follows its agent's Lease, whatever the site's clock says", async () => {
  const site = await FakeSite.register(hub, await hub.freshNamespace());
  await site.says('NoAgentManager');
  await site.manage();
  await site.says('AgentNotJoined', /beachhead cluster join dev/);
  await site.renew();
  await site.answer(await site.order());
  expect((await site.says('Reachable')).status).toMatchObject({ ready: true, version: 'v1.34.0' });

  await site.renew(1);
  const cutOff = await site.says('ClusterUnreachable', /cut off.*last seen at 2/);
  expect(cutOff.status).toMatchObject({ connectionStatus: 'Down', agentLastReportTime: outageIn(cutOff)?.lastSeen });
  await site.renew();
  await site.says('Reachable');
});

test.concurrent('publishes a large chart in chunks, puts back what is deleted, and collects the unused', async () => {
  const { tenant, site } = await joined();
  const files = { 'bulk.txt': randomBytes(800_000).toString('base64') };
  const { archive } = await registry.push(tenant.namespace, { name: 'large', files });
  await tenant.profile('web', {
    helmCharts: [tenant.entry('web', { chartName: 'large', values: 'password: s3cret' })],
  });
  const first = await site.order(has(1));
  const read = () => readParcel(hub.client, site.hubNamespace, first.releases[0]!.archive);
  expect((await read()).equals(archive)).toBe(true);
  expect(await site.valuesOf(first, 'web')).toEqual({ password: 's3cret' });
  expect(JSON.stringify(first)).not.toContain('s3cret');
  await site.answer(first);
  await tenant.settled('web');

  expect(await site.parcels()).toHaveLength(4);
  for (const name of await site.parcels()) await hub.client.delete(Secret, { namespace: site.hubNamespace, name });
  await eventually(async () => expect(await site.parcels()).toEqual(chunksIn(first)));
  expect((await read()).equals(archive)).toBe(true);
  expect(await site.order()).toEqual(first);

  await tenant.profile('web', { helmCharts: [tenant.entry('web')] });
  const second = await site.order(({ releases }) => releases[0]?.chart.name === 'tiny');
  await tenant.settled('web', 'Progressing');
  expect(await site.parcels()).toEqual([...chunksIn(first), ...chunksIn(second)].sort());
  await site.answer(second);
  await tenant.settled('web');
  await eventually(async () => expect(await site.parcels()).toEqual(chunksIn(second)));
});

test.concurrent(
  'bad values or a missing chart leave a published release as it was, and hold back no other',
  async () => {
    const { tenant, site } = await joined();
    const declare = (typo: Partial<ChartEntry>, lost: Partial<ChartEntry>, message: string) =>
      tenant.profile('web', {
        syncMode: 'ContinuousWithDriftDetection',
        continueOnError: true,
        helmCharts: [
          tenant.entry('lost', lost),
          tenant.entry('sound', { values: `message: ${message}` }),
          tenant.entry('typo', typo),
        ],
      });
    await declare({ values: 'a: 1' }, {}, 'one');
    const good = await site.order(has(3));
    await site.answer(good);

    await declare({ values: 'a: 1\n b: [' }, { chartVersion: '9.9.9' }, 'two');
    const next = await site.order(({ releases }) => releases[1]?.id !== good.releases[1]?.id);
    expect(await site.valuesOf(next, 'sound')).toEqual({ message: 'two' });
    expect(next).toMatchObject({ releases: [good.releases[0], {}, good.releases[2]], removals: [] });
    await site.answer(next);
    await tenant.summary('web', ({ status }) =>
      expect(status?.helmReleaseSummaries?.map(({ failureMessage }) => failureMessage)).toEqual([
        expect.stringContaining('cannot pull tiny 9.9.9'),
        undefined,
        expect.stringContaining('its values cannot be read'),
      ]),
    );
  },
);

test.concurrent('shows why an agent refuses an order, and records its events once', async () => {
  const { tenant, site } = await joined();
  await tenant.profile('web', { helmCharts: [tenant.entry('web')] });
  const order = await site.order(has(1));
  await site.answer(order, undefined, { taken: undefined, failure: stall('UnknownOrderFormat', 'it has format 1') });
  await tenant.settled('web', 'OrderNotTaken', /it has format 1/);

  const event = {
    id: 'a',
    release: `${tenant.namespace}/web`,
    type: 'Normal',
    reason: 'Mended',
    message: 'm',
  } as const;
  await site.answer(order, waiting, { events: [event] });
  await site.answer(order, undefined, { events: [event, { ...event, id: 'b', reason: 'Last' }] });
  await eventually(async () => {
    const events = await hub.client.list(KubeEvent, { namespace: tenant.namespace });
    const told = events.filter(
      ({ involvedObject, message }) => involvedObject.kind === 'Profile' && message?.endsWith(': m'),
    );
    expect(told.map(({ reason, count }) => `${reason} ${count}`).sort()).toEqual(['Last 1', 'Mended 1']);
  });
});

test.concurrent("a site's report speaks for no other cluster, and nonsense in it does no harm", async () => {
  const { tenant, site } = await joined();
  const other = await (await FakeSite.register(hub, tenant.namespace, 'other')).join();
  await tenant.profile('web', { helmCharts: [tenant.entry('web')] });
  const [own, foreign] = await Promise.all([site.order(has(1)), other.order(has(1))]);
  const release = `${tenant.namespace}/web`;
  const failure = { remedy: 'stall', reason: 'not a reason!', message: '\u001b[2Jbroken' };
  await site.write({
    observedGeneration: -1,
    kubernetesVersion: 'v1.34.0',
    releases: [
      { release, id: own.releases[0]?.id, state: 'Failed', failure, seen: { revision: -5 } },
      { release, id: foreign.releases[0]?.id, state: 'Done' },
    ],
  });
  await tenant.settled('web', 'Failed', /web: \[2Jbroken/);
  await hub.waitFor(ClusterSummary, tenant.named('p--web-sveltos-other'), (summary) =>
    expect(stateOf(ClusterSummary, summary).ready?.message).toMatch(/waiting for the agent/),
  );
});

test.concurrent('a wave goes past a site that holds updates, and comes back to it', async () => {
  const { tenant, site } = await joined();
  const later = await (await FakeSite.register(hub, tenant.namespace, 'later')).join();
  await site.answer(await site.order(), waiting, { hold: 'stocktaking' });
  await site.says('HeldBySite', /stocktaking/);
  await tenant.profile('web', { maxUpdate: 1, helmCharts: [tenant.entry('web')] });
  const free = ({ releases }: PublishedOrder) => releases.length === 1 && releases[0]?.hold === undefined;
  await later.answer(await later.order(has(1)), waiting);
  await later.answer(await later.order(free));
  await hub.waitFor(Profile, tenant.named('web'), (profile) => rolloutStateOf(profile)?.phase === 'Complete');
  await tenant.summary('web', (summary) => stateOf(ClusterSummary, summary).ready?.reason === 'HeldBySite');

  await site.answer(await site.order(has(1)), waiting);
  await site.answer(await site.order(free));
  await tenant.settled('web', 'Deployed', /2 of 2/);
});

test.concurrent.each(['answers', 'is cut off'])('goes back to push mode only when the agent %s', async (how) => {
  const { tenant, site } = await joined();
  await tenant.profile('web', { helmCharts: [tenant.entry('web')] });
  await site.order(has(1));
  await hub.client.patch(SveltosCluster, site.name, { spec: { pullMode: false } });
  const withdrawn = await site.order((order) => order.withdrawn === true);
  await tenant.settled('web', 'Progressing', /hand the cluster back/);
  expect([await tenant.history('web'), await site.parcels()]).toEqual([[], []]);

  await (how === 'answers' ? site.answer(withdrawn, undefined, { stopped: true }) : site.renew(1));
  await tenant.settled('web');
  expect(await tenant.history('web')).toEqual(['1 deployed']);
});

test.concurrent('deleting a pull-mode cluster orders no removal', async () => {
  const { tenant, site } = await joined();
  await tenant.profile('web', { helmCharts: [tenant.entry('web')] });
  const order = await site.order(has(1));
  await hub.client.delete(SveltosCluster, site.name);
  await tenant.deleteProfile('web');
  expect(await site.order()).toEqual(order);
});

test('renewals and a restart cost no write, no helm process and no download, and random values stay', async () => {
  const { tenant, site } = await joined();
  const proxy = await fleet.addProxy(registry);
  const entry = { repositoryURL: `oci://${proxy.host}/${tenant.namespace}`, values: 'key: {{ randAlphaNum 16 }}' };
  await tenant.profile('web', { helmCharts: [tenant.entry('web', entry)] });
  const order = await site.order(has(1));
  await site.answer(order);
  await tenant.settled('web');
  proxy.cut();

  const deployer = fleet.app('profile-deployer');
  await deployer.stop();
  const audit = hub.auditLogPath ? new AuditLog(hub.auditLogPath) : undefined;
  // That it is collected shows that the new process has been through the order.
  const labels = { [PARCEL_LABEL]: 'true' };
  const unused = { namespace: site.hubNamespace, name: 'parcel-unused-0' };
  await hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { ...unused, labels } });
  await deployer.start();
  await hub.waitUntilGone(Secret, unused);

  const metric = async (series: RegExp) =>
    Number(series.exec(await (await fetch(deployer.metricsUrl)).text())?.[1] ?? 0);
  const passes = () => metric(/^controller_runtime_reconcile_time_seconds_count\{controller="cluster"\} (\d+)/m);
  const before = await passes();
  for (let renewal = 0; renewal < 40; renewal++) await site.renew();
  expect(before).toBeGreaterThan(0);
  expect((await passes()) - before).toBeLessThan(20);

  expect(await site.order()).toEqual(order);
  expect(await metric(/^beachhead_helm_runs_total\{command="template"\} (\d+)/m)).toBe(0);
  expect(await site.valuesOf(await site.order(), 'web')).toEqual({ key: expect.stringMatching(/^\w{16}$/) });

  if (!audit) return;
  const requests = (await audit.take('beachhead-profile-deployer')).filter(isWrite);
  const own = requests.filter(({ objectRef }) =>
    [site.hubNamespace, tenant.namespace].includes(objectRef?.namespace ?? ''),
  );
  expect(own.map(({ verb, objectRef }) => `${verb} ${objectRef?.name}`)).toEqual([`delete ${unused.name}`]);
});

test.concurrent("tells the agent which values a Secret's template gave, and keeps them as rendered", async () => {
  const { tenant, site } = await joined();
  await hub.apply({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { ...tenant.named('values'), annotations: { 'projectsveltos.io/template': 'true' } },
    type: 'addons.projectsveltos.io/cluster-profile',
    stringData: { values: 'db: {dsn: "{{ randAlphaNum 20 }}" }' },
  });
  const entry = tenant.entry('web', { values: 'port: 80', valuesFrom: [{ kind: 'Secret', name: 'values' }] });
  await tenant.profile('web', { helmCharts: [entry] });
  const first = await site.order(has(1));
  expect(first.releases[0]?.secretPaths).toEqual(['/db/dsn']);
  expect(await site.valuesOf(first, 'web')).toEqual({ port: 80, db: { dsn: expect.stringMatching(/^\w{20}$/) } });

  await tenant.profile('web', { helmCharts: [entry, tenant.entry('other')] });
  const second = await site.order(has(2));
  expect(second.releases.map(({ secretPaths }) => secretPaths)).toEqual([undefined, ['/db/dsn']]);
  expect(second.releases[1]).toEqual(first.releases[0]);
});
