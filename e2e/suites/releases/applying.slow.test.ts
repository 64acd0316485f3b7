import { ConfigMap, Deployment, ValidatingWebhookConfiguration } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { deployment, webhookConfiguration } from '../../fixtures/objects.ts';
import { REPAIRING, ScriptedTenant } from '../../fixtures/scripted-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';
import { rawJsonAt } from './api-front.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const [, workload] = fleet.workloads;

const AS_PERSON = { fieldManager: 'kubectl-edit', type: 'strategic' };
const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: odd\n';

/** Has an upgrade with these objects fail under `atomic`. */
async function rollBack(tenant, { objects = [], ...script }) {
  await tenant.order('a', { ...script, objects: [...objects, deployment('bad', 'failed')], options: { atomic: true } });
  await tenant.settled('a', 'RolledBack', /rolled back/);
}

test.concurrent.each([
  ['a quoted string that runs on at the depth of its key', `${HEAD}data:\n  text: "one\n  two"`],
  ['a quoted string that runs on at the margin', `${HEAD}data:\n  text: 'one\ntwo'`],
  ['braces that run on at the margin', `${HEAD}data: {\ntext: one two\n}`],
  ['a key that is given twice', `${HEAD}data:\n  text: overruled\n  text: one two`],
  ['a merge key', `${HEAD}  annotations: &shared {text: one two}\ndata:\n  <<: *shared`],
  [
    'a List',
    'apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: ConfigMap, metadata: {name: odd}, data: {text: one two}}',
  ],
])('installs, repairs and removes a manifest with %s', async (_, manifest) => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.publish('2.0.0', { templates: { 'odd.yaml': manifest } });
  await tenant.deploy('a', { version: '2.0.0', options: { wait: true }, spec: REPAIRING });
  expect((await tenant.live(ConfigMap, 'odd')).data).toEqual({ text: 'one two' });
  await workload.client.patch(ConfigMap, tenant.named('odd'), { data: { text: 'edited' } });
  await workload.waitFor(ConfigMap, tenant.named('odd'), ({ data }) => data.text === 'one two');
  await tenant.deleteProfile('a');
  expect(await tenant.live(ConfigMap, 'odd')).toBeUndefined();
});

async function withWidget(fields, spec) {
  const tenant = await ScriptedTenant.on(fleet);
  const manifest = `apiVersion: ${tenant.widgets.group}/v1\nkind: Widget\nmetadata: {name: one}\nspec: ${spec}`;
  await Promise.all([tenant.define(fields), tenant.publish('2.0.0', { templates: { 'widget.yaml': manifest } })]);
  return tenant;
}

test.concurrent('reads plain scalars as kubectl does', async () => {
  const fields = { flag: 'boolean', mode: 'integer', many: 'integer', day: 'string', time: 'string' };
  const tenant = await withWidget(fields, '{flag: yes, mode: 0644, many: 1_000, day: 2024-01-02, time: 12:30}');
  await tenant.deploy('a', { version: '2.0.0' });
  const { spec } = await tenant.live(tenant.widgets.kind(), 'one');
  expect(spec).toEqual({ flag: true, mode: 0o644, many: 1000, day: '2024-01-02', time: '12:30' });
});

test.concurrent('keeps 64-bit integers through an install, repairs, an upgrade and a rollback', async () => {
  const numbers = '"id":9007199254740993,"least":-9223372036854775808,"most":9223372036854775807';
  const fields = { id: 'integer', least: 'integer', most: 'integer', size: 'string' };
  const tenant = await withWidget(fields, `{${numbers},"size":{{ quote .Values.message }} }`);
  const [Widget, name] = [tenant.widgets.kind(), tenant.named('one')];
  const path = `/apis/${Widget.apiVersion}/namespaces/${name.namespace}/widgets/one`;
  const expectExact = (size) =>
    eventually(async () => expect(await rawJsonAt(workload, path)).toContain(`"spec":{${numbers},"size":"${size}"}`));
  const script = { version: '2.0.0', spec: REPAIRING };

  await tenant.deploy('a', { ...script, message: 'first' });
  await expectExact('first');
  // As a double, the edited id equals the chart's.
  for (const spec of [{ size: 'edited' }, { id: 9007199254740992 }]) {
    await workload.client.patch(Widget, name, { spec });
    await expectExact('first');
  }
  await tenant.deploy('a', { ...script, message: 'second' });
  await expectExact('second');
  await rollBack(tenant, { ...script, message: 'third' });
  await expectExact('second');
});

async function withWebhook(failurePolicy) {
  const tenant = await ScriptedTenant.on(fleet);
  const name = { name: tenant.namespace };
  const script = (message, fields) => ({
    message,
    objects: [webhookConfiguration(tenant.namespace, { failurePolicy, timeoutSeconds: 5, ...fields })],
    spec: REPAIRING,
  });
  await tenant.deploy('a', script('first'));
  return {
    tenant,
    script,
    edit: (fields, as) =>
      workload.client.patch(
        ValidatingWebhookConfiguration,
        name,
        { webhooks: [{ name: 'guard.example.com', ...fields }] },
        as,
      ),
    webhookWhen: async (check) =>
      (await workload.waitFor(ValidatingWebhookConfiguration, name, ({ webhooks }) => check(webhooks[0]))).webhooks[0],
  };
}

test.concurrent(
  'leaves a webhook as its own controller closed it, in a repair, an upgrade and a rollback',
  async () => {
    const { tenant, script, edit, webhookWhen } = await withWebhook('Ignore');
    const closed = { failurePolicy: 'Fail', clientConfig: { caBundle: btoa('a certificate') } };
    await edit(closed, { fieldManager: 'pilot-discovery', type: 'strategic' });
    await edit({ timeoutSeconds: 30 }, AS_PERSON);
    expect(await webhookWhen(({ timeoutSeconds }) => timeoutSeconds === 5)).toMatchObject(closed);

    await tenant.deploy('a', script('second', { timeoutSeconds: 6 }));
    expect(await webhookWhen(({ timeoutSeconds }) => timeoutSeconds === 6)).toMatchObject(closed);
    await rollBack(tenant, script('third', { timeoutSeconds: 7 }));
    expect(await webhookWhen(({ timeoutSeconds }) => timeoutSeconds === 6)).toMatchObject(closed);
  },
);

test.concurrent('closes a webhook that a person has opened, and opens it when the chart does', async () => {
  const { tenant, script, edit, webhookWhen } = await withWebhook('Fail');
  await edit({ failurePolicy: 'Ignore' }, AS_PERSON);
  await webhookWhen(({ failurePolicy }) => failurePolicy === 'Fail');
  await tenant.deploy('a', script('second', { failurePolicy: 'Ignore' }));
  expect(await webhookWhen(() => true)).toMatchObject({ failurePolicy: 'Ignore' });
});

const AUTOSCALER = {
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { name: 'web' },
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, maxReplicas: 10 },
};
const web = (tag, replicas = 2) => deployment('web', 'ready', { image: `example.invalid/web:${tag}` }, { replicas });
const shapeOf = ({ spec }) => [spec.template.spec.containers[0].image.split(':')[1], spec.replicas];
const scale = (tenant, fieldManager) =>
  workload.client.patch(
    Deployment,
    tenant.named('web'),
    { spec: { replicas: 8 } },
    { subresource: 'scale', fieldManager },
  );

test.concurrent("keeps an autoscaler's replicas in a repair, an upgrade and a rollback", async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const script = (tag) => ({ objects: [web(tag), AUTOSCALER], spec: REPAIRING });
  await tenant.deploy('a', script('first'));
  await scale(tenant, 'kube-controller-manager');
  const { template } = web('edited').spec;
  await workload.client.patch(Deployment, tenant.named('web'), { spec: { template } }, AS_PERSON);
  const repaired = await workload.waitFor(Deployment, tenant.named('web'), (live) => shapeOf(live)[0] === 'first');
  expect(shapeOf(repaired)).toEqual(['first', 8]);

  await tenant.deploy('a', script('second'));
  expect(shapeOf(await tenant.live(Deployment, 'web'))).toEqual(['second', 8]);
  await rollBack(tenant, script('third'));
  expect(shapeOf(await tenant.live(Deployment, 'web'))).toEqual(['second', 8]);
});

test.concurrent("keeps an autoscaler's replicas in an adoption, until the chart drops the autoscaler", async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.byHand('a', { objects: [web('theirs'), AUTOSCALER] }, '--server-side=false');
  await scale(tenant, 'kube-controller-manager');
  await tenant.deploy('a', { objects: [web('ours'), AUTOSCALER] });
  expect(shapeOf(await tenant.live(Deployment, 'web'))).toEqual(['ours', 8]);
  await tenant.deploy('a', { objects: [web('ours', 3), AUTOSCALER] });
  expect(shapeOf(await tenant.live(Deployment, 'web'))).toEqual(['ours', 8]);
  await tenant.deploy('a', { objects: [web('ours', 3)] });
  expect(shapeOf(await tenant.live(Deployment, 'web'))).toEqual(['ours', 3]);
});

test.concurrent('puts back replicas that a person has set with no autoscaler, in an upgrade and a repair', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.deploy('a', { objects: [web('first')] });
  await scale(tenant, 'kubectl');
  await tenant.deploy('a', { objects: [web('second')], spec: REPAIRING });
  expect(shapeOf(await tenant.live(Deployment, 'web'))).toEqual(['second', 2]);
  await scale(tenant, 'kubectl');
  await workload.waitFor(Deployment, tenant.named('web'), ({ spec }) => spec.replicas === 2);
});
