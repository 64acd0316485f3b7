import { type AnyObject, ConfigMap, CustomResourceDefinition, Deployment, HelmDog, kindAt } from '@beachhead/core';
import { LocalChart, Namespace, Secret } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { AuditLog, isWrite, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';
import { clusterRole, ClusterRole, configMap, definition, OperatorTenant } from './operator-tenant.ts';

const fleet = useFleet({ apps: ['chart-operator'] });
const { hub } = fleet;

const KEEP = `annotations: {app.siji.io/keep: ''}`;
const PASSWORD = `{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: {{ randAlpha 20 }} }}`;

async function configMapsIn(namespace: string): Promise<string[]> {
  const names = (await hub.client.list(ConfigMap, { namespace })).map(({ metadata }) => metadata.name);
  return names.filter((name) => name !== 'kube-root-ca.crt');
}

test.concurrent(
  'installs a chart, prunes what leaves it, and on deletion leaves only CRDs and kept objects',
  async () => {
    const team = await OperatorTenant.join(fleet);
    const { namespace, app } = team;
    const [away, group] = [await hub.freshNamespace(), `${namespace}.example.com`];
    const Gadget = kindAt({ apiVersion: `${group}/v1`, kind: 'Gadget', plural: 'gadgets', namespaced: true });
    const files = { 'crds/gadget.yaml': definition(group, 'Gadget') };
    const staying = [
      `{apiVersion: ${group}/v1, kind: Gadget, metadata: {name: one}}`,
      `{apiVersion: v1, kind: Namespace, metadata: {name: ${namespace}}}`,
      definition(group, 'Gizmo', `{app.siji.io/force-crd-delete: 'true'}`),
      clusterRole(namespace),
      configMap(`name: kept, ${KEEP}`),
      configMap('name: kept-later'),
      configMap(`name: kept, namespace: ${away}, ${KEEP}`),
      configMap(`name: far, namespace: ${away}`),
      configMap('name: hook, annotations: {helm.sh/hook: post-install}'),
    ];
    const leaving = [
      configMap('name: old'),
      configMap(`name: old, namespace: ${away}`),
      clusterRole(`${namespace}-old`),
    ];

    const chart = await team.install([...staying, ...leaving], { files });
    expect(chart.status).toMatchObject({
      chart: { name: 'tiny', version: '1.0.0' },
      skippedHooks: [{ kind: 'ConfigMap', name: 'hook', events: ['post-install'] }],
    });
    expect(await configMapsIn(namespace)).toEqual(['app', 'kept', 'kept-later', 'old']);
    expect((await hub.client.get(Gadget, team.named('one')))?.metadata.ownerReferences).toMatchObject([
      { uid: chart.metadata.uid, controller: true },
    ]);
    expect(await hub.client.list(Secret, { namespace })).toEqual([]);

    await team.install(staying, { files });
    await team.hears('Pruned', `Deleted what has left the chart: ClusterRole ${namespace}-old, ConfigMap`);
    expect(await configMapsIn(namespace)).toEqual(['app', 'kept', 'kept-later']);
    expect(await configMapsIn(away)).toEqual(['far', 'kept']);
    const dog = await hub.client.get(HelmDog, app);
    expect(dog?.spec.resources.map(({ name }) => name).sort()).toEqual(
      ['far', `gadgets.${group}`, `gizmos.${group}`, 'kept', namespace, namespace].sort(),
    );
    expect(dog?.status).toEqual(dog?.spec);

    await hub.client.patch(ConfigMap, team.named('kept-later'), {
      metadata: { annotations: { 'app.siji.io/keep': 'x' } },
    });
    await team.uninstall();
    await hub.waitUntilGone(CustomResourceDefinition, { name: `gizmos.${group}` });
    expect(await hub.client.get(CustomResourceDefinition, { name: `gadgets.${group}` })).toBeDefined();
    expect(await configMapsIn(namespace)).toEqual(['kept', 'kept-later']);
    expect((await hub.client.get(ConfigMap, team.named('kept-later')))?.metadata.ownerReferences).toBeUndefined();
    expect(await configMapsIn(away)).toEqual(['kept']);
    expect(await hub.client.list(Gadget)).toEqual([]);
    expect(await hub.client.get(ClusterRole, { name: namespace })).toBeUndefined();
    expect(await hub.client.get(HelmDog, app)).toBeUndefined();
    expect((await hub.client.get(Namespace, { name: namespace }))?.status?.phase).toBe('Active');
    const stored = await hub.client.list(Secret, { namespace: SYSTEM_NAMESPACE, metadataOnly: true });
    expect(JSON.stringify(stored)).not.toContain(chart.metadata.uid);

    await team.install([configMap(`name: kept, ${KEEP}`, 'again')]);
    expect((await hub.client.get(ConfigMap, team.named('kept')))?.data).toEqual({ key: 'again' });
    await hub.client.delete(CustomResourceDefinition, { name: `gadgets.${group}` });
  },
);

test.concurrent('repairs drift on any kind with the same password, also while a fetch or a render fails', async () => {
  const team = await OperatorTenant.join(fleet);
  const role = { name: team.namespace };
  const spec = await team.publish([PASSWORD, clusterRole(role.name), `{{ if .Values.bad }}{{ fail "no" }}{{ end }}`]);
  await team.ask(spec);
  await team.reaches('Installed');
  const password = (await hub.client.get(Secret, team.named('login')))?.data?.password;
  expect(password).toHaveLength(28);

  await team.ask({ chart: { ...spec.chart, version: '9.0.0' } });
  await team.reaches('FetchFailed');
  await hub.client.patch(ClusterRole, role, { rules: [] });
  await team.hears('DriftRepaired', `ClusterRole ${role.name} was changed at /rules`);
  expect((await hub.client.get(ClusterRole, role))?.rules).toHaveLength(1);

  await team.ask({ ...spec, values: { bad: true } });
  expect((await team.reaches('RenderFailed')).status?.chart?.version).toBe('1.0.0');
  await hub.client.delete(Secret, team.named('login'));
  expect((await hub.waitFor(Secret, team.named('login'))).data?.password).toBe(password);
  expect(await configMapsIn(team.namespace)).toEqual(['app']);
  await team.uninstall();
});

test.concurrent(
  'refuses an object of another chart, a Helm release or nobody, and takes it once it is free',
  async () => {
    const [first, second] = [await OperatorTenant.join(fleet), await OperatorTenant.join(fleet)];
    const role = { name: first.namespace };
    await first.install([clusterRole(role.name)]);
    const helm = 'annotations: {meta.helm.sh/release-name: web, meta.helm.sh/release-namespace: shop}';
    await hub.apply(`${configMap(`name: a, ${helm}`)}\n---\n${configMap('name: b')}`, second.namespace);

    await second.ask(
      await second.publish([clusterRole(role.name), configMap('name: a', 'new'), configMap('name: b', 'new')]),
    );
    await second.reaches(
      'ObjectOwned',
      `ConfigMap ${second.namespace}/a already exists, and belongs to the Helm release shop/web`,
    );
    await hub.client.delete(ConfigMap, second.named('a'));
    await second.reaches('ObjectOwned', '/b already exists, and this HelmChart did not make it');
    await hub.client.delete(ConfigMap, second.named('b'));
    await second.reaches(
      'ObjectOwned',
      `ClusterRole ${role.name} already exists, and is marked as HelmChart ${first.namespace}/app's`,
    );
    expect(await configMapsIn(second.namespace)).toEqual([]);

    await first.uninstall();
    await second.reaches('Installed');
  },
);

test.concurrent("deletes nothing on a HelmDog's word, and restores one that is edited or deleted", async () => {
  const team = await OperatorTenant.join(fleet);
  const [own, other] = [{ name: team.namespace }, { name: `${team.namespace}-other` }];
  const chart = await team.install([clusterRole(own.name)]);
  const { uid, labels, annotations } = (await hub.waitFor(ClusterRole, own)).metadata;
  await hub.apply({
    apiVersion: ClusterRole.apiVersion,
    kind: 'ClusterRole',
    metadata: { ...other, labels, annotations },
  });
  const spec = { resources: [{ group: ClusterRole.group, version: 'v1', kind: 'ClusterRole', ...other }] };
  const listsOwn = (dog: HelmDog): void => expect(dog.spec.resources).toMatchObject([own]);

  await hub.apply({ apiVersion: HelmDog.apiVersion, kind: 'HelmDog', metadata: team.named('stray'), spec });
  await hub.client.delete(HelmDog, team.named('stray'));
  await hub.client.patch(HelmDog, team.app, { spec });
  await hub.waitFor(HelmDog, team.app, listsOwn);
  await hub.client.delete(HelmDog, team.app);
  expect((await hub.waitFor(HelmDog, team.app, listsOwn)).metadata.ownerReferences?.[0]?.uid).toBe(chart.metadata.uid);
  expect((await hub.client.get(ClusterRole, own))?.metadata.uid).toBe(uid);

  await hub.client.patch(HelmDog, team.app, { spec });
  await team.uninstall();
  expect(await hub.client.get(ClusterRole, own)).toBeUndefined();
  expect(await hub.client.get(ClusterRole, other)).toBeDefined();
});

test.concurrent(
  "follows health, leaves an autoscaler's replicas, and keeps an object whose apiVersion changes",
  async () => {
    const team = await OperatorTenant.join(fleet);
    const web = team.named('web');
    const Autoscaler = kindAt<AnyObject>({
      ...{ apiVersion: 'autoscaling/v2', kind: 'HorizontalPodAutoscaler' },
      ...{ plural: 'horizontalpodautoscalers', namespaced: true },
    });
    const manifests = (version: string): string[] => [
      `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {v: ${version}}}, spec: {replicas: 1,
      selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: web}]}}}}`,
      `{apiVersion: autoscaling/${version}, kind: HorizontalPodAutoscaler, metadata: {name: web},
      spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`,
    ];
    await team.ask(await team.publish(manifests('v1')));
    await team.reaches('Progressing', `Deployment ${team.namespace}/web`, 'Healthy');
    const { uid } = (await hub.waitFor(Autoscaler, web)).metadata;
    await hub.client.patch(Deployment, web, { spec: { replicas: 3 } }, { subresource: 'scale' });

    await team.ask(await team.publish(manifests('v2')));
    await team.reaches('Applied', 'tiny 2.0.0', 'Applied');
    const { metadata, spec } = await hub.waitFor(Deployment, web);
    expect([metadata.labels?.v, spec]).toMatchObject(['v2', { replicas: 3 }]);
    expect((await hub.client.get(Autoscaler, web))?.metadata.uid).toBe(uid);

    const report = (...conditions: object[]): Promise<unknown> => {
      const counts = { replicas: 3, updatedReplicas: 3, readyReplicas: 3, availableReplicas: 3 };
      const status = { ...counts, observedGeneration: metadata.generation, conditions };
      return hub.client.patch(Deployment, web, { status }, { subresource: 'status' });
    };
    await report(
      { type: 'Available', status: 'True' },
      { type: 'Progressing', status: 'True', reason: 'NewReplicaSetAvailable' },
    );
    await team.reaches('Installed');
    await report({ type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded' });
    await team.reaches('Unhealthy', `Deployment ${team.namespace}/web`);
    await team.uninstall();
  },
);

test('after a kill in mid-apply prunes all that was begun, and after a restart writes and renders nothing', async () => {
  const [team, resting] = [await OperatorTenant.join(fleet), await OperatorTenant.join(fleet)];
  const away = await hub.freshNamespace();
  const operator = fleet.app('chart-operator');
  const many = Array.from({ length: 20 }, (_, index) => configMap(`name: c${index}, namespace: ${away}`));
  // Its namespace is missing, so the apply cannot have ended before the kill.
  const last = `{apiVersion: v1, kind: Service, metadata: {name: last, namespace: ${away}-not}, spec: {ports: [{port: 80}]}}`;
  await Promise.all([
    resting.install([PASSWORD, clusterRole(resting.namespace)]),
    team.install([configMap('name: old')]),
  ]);
  const login = await hub.waitFor(Secret, resting.named('login'));

  await team.ask(await team.publish([...many, last]));
  for await (const { object } of hub.client.watch(ConfigMap, { namespace: away })) {
    if (object.metadata.name.startsWith('c')) break;
  }
  await operator.kill();
  expect((await hub.client.get(HelmDog, team.app))?.spec.resources).toHaveLength(21);
  expect(await configMapsIn(team.namespace)).toEqual(['app', 'old']);

  const audit = hub.auditLogPath ? new AuditLog(hub.auditLogPath) : undefined;
  const { metadata } = await hub.waitFor(LocalChart, resting.app);
  await team.ask(await team.publish([configMap('name: new')]));
  await operator.start();
  await team.reaches('Installed');
  expect([await configMapsIn(team.namespace), await configMapsIn(away)]).toEqual([['app', 'new'], []]);

  const requests = ((await audit?.take('')) ?? []).filter(({ requestURI }) =>
    [resting.namespace, metadata.uid ?? ''].some((text) => requestURI.includes(text)),
  );
  expect(requests.filter(isWrite)).toEqual([]);
  const metrics = await (await fetch(operator.metricsUrl)).text();
  expect(metrics.match(/^beachhead_helm_runs_total\{command="(?!version).*/gm)).toEqual([expect.stringMatching(/ 1$/)]);
  await hub.client.delete(Secret, login.metadata);
  expect((await hub.waitFor(Secret, login.metadata)).data).toEqual(login.data);
});
