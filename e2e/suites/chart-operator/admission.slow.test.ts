import { ConfigMap, LocalChart } from '@beachhead/core';
import { beforeAll, expect, test } from '@jest/globals';
import { useFleet } from '../../harness/index.ts';
import { GuardedCluster, refusalOf, setMessage } from './guarded-cluster.ts';

const fleet = useFleet({ apps: [] });
let guarded: GuardedCluster;

beforeAll(async () => {
  guarded = await GuardedCluster.start(fleet);
});

test.concurrent('admits a permitted user, and applies that very render with no second fetch', async () => {
  const { client, chart, server, publish, shows } = await guarded.addTenant();
  await publish();
  await client.create(LocalChart, chart);
  await server.push({ name: 'app', values: { message: 'swapped' } });
  await shows('hello');
  await client.patch(LocalChart, chart.metadata, { metadata: { labels: { team: 'shop' } } });
  await guarded.cluster.client.delete(ConfigMap, chart.metadata);
  await shows('hello');
  expect(server.requests).toHaveLength(1);
});

test.concurrent('refuses a restricted user, naming the object and the verb where it lands', async () => {
  const { client, chart, namespace, publish } = await guarded.addTenant();
  await publish({
    'more.yaml': `
{apiVersion: v1, kind: ConfigMap, metadata: {name: stray, namespace: default}}
{{ range until 12 }}
---
{apiVersion: v1, kind: Service, metadata: {name: web-{{ . }} }}
{{ end }}`,
  });
  const refusal = await refusalOf(client.create(LocalChart, chart));
  expect(refusal).toContain('ConfigMap default/stray: cannot create configmaps');
  expect(refusal).toContain(`Service ${namespace}/web-0: cannot create services`);
  expect(refusal).toContain('and 3 more');
  expect(await client.get(LocalChart, chart.metadata)).toBeUndefined();
});

test.concurrent('refuses a role that grants what its author lacks, until they hold it', async () => {
  const { client, chart, namespace, publish, allow } = await guarded.addTenant();
  await allow(['create'], 'rbac.authorization.k8s.io', 'roles', 'rolebindings');
  await publish({
    'rbac.yaml': `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{verbs: [get], apiGroups: [''], resources: [pods/log]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}`,
  });
  const refusal = await refusalOf(client.create(LocalChart, chart));
  expect(refusal).toContain(`Role ${namespace}/reader: cannot grant "get pods/log in namespace ${namespace}"`);
  expect(refusal).toContain(`RoleBinding ${namespace}/reader: cannot bind Role reader`);
  await allow(['get'], '', 'pods/log');
  expect(await refusalOf(client.create(LocalChart, chart))).toBe('admitted');
});

test.concurrent('refuses an update that would prune what its author may not delete', async () => {
  const tenant = await guarded.addTenant();
  const { client, chart, namespace, publish, allow, shows } = tenant;
  await publish({ 'extra.yaml': '{apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}' });
  await client.create(LocalChart, chart);
  await shows('hello');
  await guarded.cluster.waitFor(ConfigMap, { namespace, name: 'extra' });
  await publish();
  expect(await refusalOf(setMessage(tenant, 'less'))).toMatch(/ConfigMap \S+\/extra: .* cannot delete configmaps/);
  await allow(['delete'], '', 'configmaps');
  await setMessage(tenant, 'less');
  await guarded.cluster.waitUntilGone(ConfigMap, { namespace, name: 'extra' });
});

test.concurrent('stores nothing on a dry run', async () => {
  const { client, chart, publish } = await guarded.addTenant();
  await publish();
  expect(await guarded.secretsOf(await client.create(LocalChart, chart, { dryRun: true }))).toEqual([]);
  expect(await guarded.secretsOf(await client.create(LocalChart, chart))).not.toEqual([]);
});
