import { AGENT_LEASE, BOOTSTRAP_SECRET, hubNamespaceOf, identityOf, ORDER_NAME } from '@beachhead/agents';
import { Lease, ReleaseOrder, Secret, SveltosCluster } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';
import { askForAgent, installShows, startInstaller } from './installer.ts';

const fleet = useFleet();
const { hub } = fleet;

test('moves a cluster from push to pull with nothing reinstalled', async () => {
  await startInstaller(fleet);
  const team = await ServiceTenant.create(fleet, fleet.workloads[1]);
  const { namespace, workload } = team;
  const dev = { namespace, name: 'dev' };
  await Promise.all(['1.0.0', '2.0.0'].map((version) => team.publish('app', version)));
  await team.declare({ app: { template: 'app-1.0.0' } });
  await team.ready();
  const record = () => workload.client.get(Secret, { namespace, name: 'sh.helm.release.v1.app.v1' });
  const [pushed, pushedRecord] = [await team.installed('app'), await record()];

  const home = `${namespace}-agent`;
  await askForAgent(fleet, namespace, { namespace: home });
  const hubNamespace = hubNamespaceOf(identityOf(await installShows(fleet, namespace, { reason: 'Installed' })));
  const bootstrap = () => workload.client.get(Secret, { namespace: home, name: BOOTSTRAP_SECRET });
  const firstBootstrap = await bootstrap();
  await (await fleet.agentIn(workload, home)).start();
  await hub.waitFor(Lease, { namespace: hubNamespace, name: AGENT_LEASE }, ({ spec }) => Boolean(spec.holderIdentity));

  await hub.client.patch(SveltosCluster, dev, { spec: { pullMode: true } });
  await hub.waitFor(ReleaseOrder, { namespace: hubNamespace, name: ORDER_NAME }, ({ status }) =>
    expect(status.releases).toMatchObject([{ state: 'Done' }]),
  );
  await team.ready();
  expect(await team.releases()).toEqual(['app app-1.0.0 1 deployed']);
  expect(await team.installed('app')).toEqual(pushed);
  expect((await record()).metadata.uid).toBe(pushedRecord.metadata.uid);

  // An agent that has joined is upgraded without a token.
  await askForAgent(fleet, namespace, { namespace: home, image: 'registry.example/agent:2' });
  await installShows(fleet, namespace, { reason: 'Installed', image: 'registry.example/agent:2' });
  expect(await bootstrap()).toEqual(firstBootstrap);

  await hub.client.delete(Secret, { namespace, name: 'dev-sveltos-kubeconfig' });
  await installShows(fleet, namespace, { reason: 'LeftAlone' });
  await team.declare({ app: { template: 'app-2.0.0' } });
  await eventually(async () => expect((await team.installed('app')).data.version).toBe('2.0.0'));
  await team.ready();
  expect(await team.releases()).toEqual(['app app-2.0.0 2 deployed']);
  expect((await team.installed('app')).metadata.uid).toBe(pushed.metadata.uid);
});
