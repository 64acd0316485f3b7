import { ConfigMap, Deployment, kindAt, KubeEvent, Pod, Secret, secretData } from '@beachhead/core';
import type { AnyObject, Kind, ProfileSpec } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const [, workload] = fleet.workloads;

const kind = (apiVersion: string, name: string, namespaced = true): Kind<AnyObject> =>
  kindAt({ apiVersion, kind: name, plural: `${name.toLowerCase()}s`, namespaced });
const Service = kind('v1', 'Service');
const Job = kind('batch/v1', 'Job');
const ClusterRole = kind('rbac.authorization.k8s.io/v1', 'ClusterRole', false);

const deployment = (outcome = 'ready'): string => `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, annotations: {beachhead.dev/stand-in: ${outcome}}}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: null}
    spec:
      hostNetwork: false
      automountServiceAccountToken: false
      tolerations: []
      containers:
        - name: main
          image: web:1
          ports: [{containerPort: 80}]
          env: [{name: RANDOM, value: {{ randAlpha 8 | quote }} }]
          resources: {limits: {cpu: 0.5, memory: 1024Mi}}`;
const SERVICE = `
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{name: http, port: 80}]}`;
const SECRET = `
apiVersion: v1
kind: Secret
metadata: {name: web}
stringData: {password: hunter2}`;

/** Deploys a release "app" of these documents, beside the ConfigMap "app" that every generated chart has. */
async function deploy(
  documents: string[],
  spec: ProfileSpec = {},
  files = (_: string) => ({}),
): Promise<ProfileTenant> {
  const tenant = await ProfileTenant.create(fleet, workload);
  const templates = { 'objects.yaml': documents.join('\n---\n') };
  const chart = { name: 'tiny', version: '2.0.0', templates, files: files(tenant.namespace) };
  await fleet.registry.push(tenant.namespace, chart);
  const helmCharts = [tenant.entry('app', { chartVersion: '2.0.0' })];
  await tenant.profile('app', { syncMode: 'ContinuousWithDriftDetection', helmCharts, ...spec });
  await tenant.settled('app');
  return tenant;
}

async function told({ namespace }: ProfileTenant, reason: string): Promise<string[]> {
  const events = await fleet.hub.client.list(KubeEvent, { namespace, fieldSelector: `reason=${reason}` });
  return events.map(({ message = '' }) => message);
}

function tells(tenant: ProfileTenant, reason: string, text: string): Promise<void> {
  return eventually(async () => expect((await told(tenant, reason)).join('\n')).toContain(text), { timeout: 20_000 });
}

function edit(tenant: ProfileTenant, of: Kind, name: string, patch: object): Promise<unknown> {
  return workload.client.patch(of, tenant.named(name), patch, { type: Array.isArray(patch) ? 'json' : 'strategic' });
}

function container(fields: object): object {
  return { template: { spec: { containers: [{ name: 'main', ...fields }] } } };
}

/** Drifts the ConfigMap and waits for its repair, by which time earlier edits have been judged. */
async function expectNoOtherRepair(tenant: ProfileTenant): Promise<void> {
  await edit(tenant, ConfigMap, 'app', { data: { version: 'edited' } });
  await tells(tenant, 'DriftRepaired', '/data/version');
  expect((await told(tenant, 'DriftRepaired')).filter((message) => !message.includes('/data/version'))).toEqual([]);
}

test.concurrent('puts edits back as helm, naming the fields and no secret value', async () => {
  const tenant = await deploy([deployment(), SERVICE, SECRET]);
  await edit(tenant, Deployment, 'web', { spec: container({ image: 'web:2' }) });
  await tells(tenant, 'DriftRepaired', 'changed at /spec/template/spec/containers/0/image, and has been put back');
  await edit(tenant, Deployment, 'web', { spec: { template: { spec: { automountServiceAccountToken: null } } } });
  await edit(tenant, Secret, 'web', { stringData: { password: 'guess' } });
  await edit(tenant, Service, 'web', [{ op: 'replace', path: '/spec/ports/0/port', value: 81 }]);
  await edit(tenant, ConfigMap, 'app', { metadata: { labels: null } });
  for (const field of ['/automountServiceAccountToken', '/data/password', '/spec/ports/0', '~1managed-by']) {
    await tells(tenant, 'DriftRepaired', field);
  }

  expect((await told(tenant, 'DriftRepaired')).join()).not.toMatch(/hunter2|guess|aHVudGVyMg|Z3Vlc3M/);
  await workload.waitFor(Secret, tenant.named('web'), (secret) => secretData(secret).password === 'hunter2');
  const service = await workload.client.get(Service, tenant.named('web'));
  expect(service).toMatchObject({ spec: { ports: [{ name: 'http', port: 80 }] } });
  for (const object of [service, await workload.client.get(Deployment, tenant.named('web'))]) {
    const writers = object?.metadata.managedFields?.filter(({ subresource }) => !subresource);
    expect(writers).toMatchObject([{ manager: 'helm', operation: 'Apply' }]);
  }
});

test.concurrent('puts back deleted objects, cluster-scoped and custom ones too', async () => {
  const crd = (group: string) => ({
    'crds/gadget.yaml': `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.${group}.test}
spec:
  group: ${group}.test
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`,
  });
  const tenant = await deploy(
    [
      'apiVersion: {{ .Release.Namespace }}.test/v1\nkind: Gadget\nmetadata: {name: one}\nspec: {size: 1}',
      `apiVersion: ${ClusterRole.apiVersion}\nkind: ClusterRole\nmetadata:\n  name: {{ .Release.Namespace }}`,
    ],
    {},
    crd,
  );
  const { namespace } = tenant;
  const Gadget = kind(`${namespace}.test/v1`, 'Gadget');
  await workload.client.delete(Gadget, tenant.named('one'));
  await workload.client.delete(ClusterRole, { name: namespace });
  await tells(tenant, 'DriftRepaired', `ClusterRole ${namespace} was deleted`);
  await tells(tenant, 'DriftRepaired', `Gadget ${namespace}/one was deleted`);
  expect(await workload.client.get(Gadget, tenant.named('one'))).toMatchObject({
    metadata: { annotations: { 'meta.helm.sh/release-name': 'app' } },
    spec: { size: 1 },
  });
});

test.concurrent('keeps excluded fields and ignored objects through a repair', async () => {
  const driftExclusions = [{ paths: ['/spec/replicas'], target: { kind: 'Deployment' } }];
  const tenant = await deploy([deployment(), SECRET], { driftExclusions });
  const annotations = { 'projectsveltos.io/driftDetectionIgnore': 'ok' };
  await edit(tenant, Secret, 'web', { metadata: { annotations }, stringData: { password: 'mine' } });
  await edit(tenant, Deployment, 'web', { spec: { replicas: 5 } });
  await expectNoOtherRepair(tenant);

  await edit(tenant, Deployment, 'web', { spec: container({ image: 'web:2' }) });
  await tells(tenant, 'DriftRepaired', '/image');
  expect(await workload.client.get(Deployment, tenant.named('web'))).toMatchObject({
    spec: { replicas: 5, ...container({ image: 'web:1' }) },
  });
});

test.concurrent('leaves defaults, autoscaled replicas and an expired Job alone', async () => {
  const autoscaler = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec: {maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}`;
  const job = `
apiVersion: batch/v1
kind: Job
metadata: {name: once}
spec:
  ttlSecondsAfterFinished: 0
  template: {spec: {restartPolicy: Never, containers: [{name: main, image: once}]}}`;
  const tenant = await deploy([deployment(), SERVICE, SECRET, autoscaler, job]);
  await workload.client.delete(Job, tenant.named('once'));
  await workload.client.patch(Deployment, tenant.named('web'), { spec: { replicas: 4 } }, { subresource: 'scale' });
  await expectNoOtherRepair(tenant);
  expect(await workload.client.get(Deployment, tenant.named('web'))).toMatchObject({ spec: { replicas: 4 } });
});

test.concurrent('reports the fields that a second manager added, on request, and keeps them', async () => {
  const tenant = await deploy([deployment()]);
  await edit(tenant, Deployment, 'web', {
    metadata: { annotations: { 'beachhead.dev/report-foreign-fields': 'true' } },
    spec: container({ env: [{ name: 'DEBUG', value: '1' }] }),
  });
  await tells(tenant, 'ForeignFields', 'its manifest does not set, which stay: /spec/template/spec/containers/0/env/');
  await expectNoOtherRepair(tenant);
});

test.concurrent(
  'reports an immutable field that cannot be put back, and repairs once the object is deleted',
  async () => {
    const tenant = await deploy([SECRET]);
    await edit(tenant, Secret, 'web', { immutable: true, stringData: { password: 'frozen' } });
    await tells(tenant, 'DriftNotRepaired', 'changed at /data/password and cannot be put back: data is immutable');
    await workload.client.delete(Secret, tenant.named('web'));
    await tells(tenant, 'DriftRepaired', 'was deleted');
  },
);

test.concurrent('slows down when something keeps changing a field back', async () => {
  const tenant = await deploy([SECRET]);
  await eventually(async () => {
    await edit(tenant, ConfigMap, 'app', { data: { version: 'mine' } });
    expect((await told(tenant, 'DriftContested')).join()).toContain('/data/version again and again');
  });
  await workload.waitFor(ConfigMap, tenant.named('app'), ({ data }) => data?.version === '2.0.0');
  // The contest is still reported between two repairs.
  await eventually(async () => {
    const page = await (await fetch(fleet.app('profile-deployer').metricsUrl)).text();
    expect(page).toMatch(new RegExp(`cluster_troubled_releases.*"${tenant.namespace}".*problem="Drifted"} 1`));
  });
});

test.concurrent('names the unhealthy workload, and what its Pod says', async () => {
  const tenant = await ProfileTenant.create(fleet, workload);
  const templates = { 'web.yaml': deployment('pending') };
  await fleet.registry.push(tenant.namespace, { name: 'tiny', version: '2.0.0', templates });
  await tenant.profile('app', {
    helmCharts: [tenant.entry('app', { chartVersion: '2.0.0', options: { wait: true } })],
  });
  await workload.waitFor(Deployment, tenant.named('web'));
  await workload.apply(
    `
    apiVersion: v1
    kind: Pod
    metadata: {name: web-1, labels: {app: web}, annotations: {beachhead.dev/stand-in: pending}}
    spec: {containers: [{name: main, image: 'web:1'}]}`,
    tenant.namespace,
  );
  const containerStatuses = [{ name: 'main', image: 'web:1', state: { waiting: { reason: 'ImagePullBackOff' } } }];
  await workload.client.patch(Pod, tenant.named('web-1'), { status: { containerStatuses } }, { subresource: 'status' });
  await tenant.summary('app', (summary) =>
    expect(JSON.stringify(summary)).toMatch(/Deployment \S+\/web: .*Pod web-1: container main is in ImagePullBackOff/),
  );
});
