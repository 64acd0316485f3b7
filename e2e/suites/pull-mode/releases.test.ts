import { ConfigMap, KubeEvent, Secret } from '@beachhead/core';
import { HELD_BY_SITE } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { PullTenant } from '../../fixtures/pull-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['agent-manager', 'profile-deployer'] });
const { hub } = fleet;

test.concurrent(
  'installs, upgrades and removes a release with no kubeconfig, and keeps it through a typo',
  async () => {
    const tenant = await PullTenant.join(fleet);
    const values = (text: string): Promise<unknown> =>
      hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: tenant.named('values'), data: { values: text } });
    await values('message: first');
    await tenant.profile('web', {
      helmCharts: [tenant.entry('a', { valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] })],
    });
    await tenant.settled('web');
    expect((await tenant.installed('a')).data.message).toBe('first');
    expect(await hub.client.list(Secret, { namespace: tenant.namespace })).toEqual([]);

    await values('message: second\n indented: wrongly');
    await tenant.settled('web', 'InvalidValues', /key "values" of ConfigMap/);
    await tenant.reported();
    expect(await tenant.history('a')).toEqual(['1 deployed']);

    await values('message: second');
    await tenant.workload.waitFor(ConfigMap, tenant.named('a'), ({ data }) => data.message === 'second');
    await tenant.settled('web');
    expect(await tenant.history('a')).toEqual(['1 superseded', '2 deployed']);

    await tenant.deleteProfile('web');
    expect([await tenant.history('a'), await tenant.installed('a')]).toEqual([[], undefined]);
  },
);

test.concurrent(
  "shows the site's hold on the hub, and repairs drift but changes no release while it lasts",
  async () => {
    const tenant = await PullTenant.join(fleet, { workload: fleet.workloads[1] });
    const declare = (values: string): Promise<void> =>
      tenant.profile('web', { syncMode: 'ContinuousWithDriftDetection', helmCharts: [tenant.entry('a', { values })] });
    await declare('message: first');
    await tenant.settled('web');

    await tenant.hold('stocktaking');
    await tenant.reported({ hold: 'stocktaking' });
    await declare('message: {{ .Cluster.misspelt }}');
    await tenant.settled('web', 'InvalidTemplate', /misspelt/);
    await tenant.repairs('a');
    await eventually(async () => {
      const events = await hub.client.list(KubeEvent, { namespace: tenant.namespace });
      expect(events.map(({ reason }) => reason)).toContain('DriftRepaired');
    });
    await declare('message: for {{ .Cluster.metadata.name }}');
    await tenant.summary('web', (summary) => {
      expect(JSON.stringify(summary)).toMatch(new RegExp(`${HELD_BY_SITE}.*stocktaking`));
    });
    expect(await tenant.history('a')).toEqual(['1 deployed']);

    await tenant.liftHold();
    await tenant.settled('web');
    expect((await tenant.installed('a')).data.message).toBe('for dev');
  },
);
