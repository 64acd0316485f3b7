import { ConfigMap, LocalChart } from '@beachhead/core';
import { beforeAll, expect, test } from '@jest/globals';
import { useFleet } from '../../harness/index.ts';
import { GuardedCluster, refusalOf } from './guarded-cluster.ts';

const fleet = useFleet({ apps: [] });
let guarded: GuardedCluster;

beforeAll(async () => {
  guarded = await GuardedCluster.start(fleet);
});

const secret = (namespace: string, stringData: object) =>
  guarded.cluster.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: 'login' }, stringData });
const showing = (expression: string) => ({
  'seen.yaml': `{apiVersion: v1, kind: ConfigMap, metadata: {name: seen}, data: {seen: "{{ ${expression} }}"}}`,
});

test.concurrent('shows lookup what the requester may read, and refuses the rest by name', async () => {
  const { client, chart, namespace, username, publish, allow } = await guarded.addTenant();
  await secret(namespace, { word: 'private' });
  await publish(showing('(lookup "v1" "Secret" .Release.Namespace "login").data.word | b64dec'));
  const refusal = await refusalOf(client.create(LocalChart, chart));
  expect(refusal).toContain(`looks up secrets ${namespace}/login, which ${username} may not get`);

  await allow(['get'], '', 'secrets');
  await client.create(LocalChart, chart);
  const { data } = await guarded.cluster.waitFor(ConfigMap, { namespace, name: 'seen' });
  expect(data).toEqual({ seen: 'private' });
});

test.concurrent('takes the right to get a Secret for no right to list, or to read another namespace', async () => {
  const { client, chart, namespace, username, publish, allow } = await guarded.addTenant();
  await allow(['get'], '', 'secrets');
  await publish(showing('len (lookup "v1" "Secret" .Release.Namespace "")'));
  expect(await refusalOf(client.create(LocalChart, chart))).toContain(
    `in ${namespace}, which ${username} may not list`,
  );
  await publish(showing('len (lookup "v1" "Secret" "default" "absent")'));
  expect(await refusalOf(client.create(LocalChart, chart))).toContain(`default/absent, which ${username} may not get`);
});

test.concurrent('sends no Secret to a chart server for a requester who may not read it', async () => {
  const { client, chart, namespace, server, publish } = await guarded.addTenant();
  await publish();
  await secret(namespace, { username: 'ana', password: 'private' });
  const spec = { chart: { ...chart.spec.chart, secretRef: { name: 'login' } } };
  expect(await refusalOf(client.create(LocalChart, { ...chart, spec }))).toContain(`Secret ${namespace}/login`);
  expect(server.requests).toEqual([]);
});
