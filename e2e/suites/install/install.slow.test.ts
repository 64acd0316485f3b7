import {
  CustomResourceDefinition,
  Deployment,
  Lease,
  ManagedCluster,
  Namespace,
  Pod,
  Secret,
  secretData,
  titleOf,
} from '@beachhead/core';
import { HUB_APPS, installCrds, locateProgram, parseManifests } from '@beachhead/local-fleet';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { beachhead, eventually, ROOT, useFleet } from '../../harness/index.ts';

const IMAGE = 'registry.example/team/{app}:1.2.3';
const IN_CLUSTER = '$(KUBERNETES_SERVICE_HOST),.svc,.cluster.local';

const fleet = useFleet({ apps: [] });
let hub, overlay;

beforeAll(async () => {
  [hub] = await Promise.all([fleet.addCluster('empty-hub'), locateProgram('kubectl')]);
  overlay = await realpath(await mkdtemp(join(tmpdir(), 'beachhead-overlay-')));
  const kustomization = {
    namespace: 'platform',
    resources: ['crds', 'deploy/all'].map((folder) => relative(overlay, join(ROOT, folder))),
    images: HUB_APPS.map((app) => ({
      name: `localhost/beachhead-${app}`,
      newName: `registry.example/team/${app}`,
      newTag: '1.2.3',
    })),
  };
  await writeFile(join(overlay, 'kustomization.yaml'), JSON.stringify(kustomization));
});
afterAll(() => rm(overlay, { recursive: true, force: true }));

const kubectl = (...args) => kubectlOn(hub, ...args);

async function kubectlOn(cluster, ...args) {
  const access = [`--kubeconfig=${cluster.kubeconfigPath}`, `--cache-dir=${overlay}/cache`];
  return (await promisify(execFile)(await locateProgram('kubectl'), [...args, ...access], { maxBuffer: 2 ** 24 }))
    .stdout;
}

const byTitle = (objects) => Object.fromEntries(objects.map((object) => [titleOf(object), object]));
const outcomesOf = ({ stdout }) => new Set([...stdout.matchAll(/^\S+\/\S+ (.*)$/gm)].map(([, outcome]) => outcome));
const crdNames = async () => (await hub.client.list(CustomResourceDefinition)).map(({ metadata }) => metadata.name);

const containerOf = ({ spec }) => spec.template.spec.containers[0];
const variablesOf = (deployment) =>
  Object.fromEntries(containerOf(deployment).env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom]));

async function exportedDeployment(app, ...args) {
  const { stdout } = await beachhead(['install', app, '--export', ...args]);
  return parseManifests(stdout).find(({ kind }) => kind === 'Deployment');
}

function foreignCrd({ group, version, kind, plural }, spec) {
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', ...spec } } };
  return {
    apiVersion: CustomResourceDefinition.apiVersion,
    kind: CustomResourceDefinition.kind,
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

test.each([
  ['as they are', [], () => `${ROOT}deploy/all`],
  ['with CRDs, another namespace and other images', ['-n', 'platform', '--image', IMAGE, '--with-crds'], () => overlay],
])('exports what kustomize builds, %s', async (_, args, folder) => {
  const [exported, built] = await Promise.all([
    beachhead(['install', '--export', ...args]),
    kubectl('kustomize', folder()),
  ]);
  const [namespace, ...objects] = parseManifests(exported.stdout);
  expect(namespace?.kind).toBe('Namespace');
  // crds/ also has chart-operator's, which no app of a hub needs.
  const needed = parseManifests(built).filter(({ spec }) => spec?.group !== 'app.siji.io');
  expect(byTitle(objects)).toEqual(byTitle(needed));
});

test.concurrent.each([
  [['fetcher'], 'there is no app "fetcher". Choose from source-fetcher'],
  [['agent'], 'the agent runs on a workload cluster, not on the hub. "beachhead cluster join NAME"'],
  [['--image', 'registry.example/one:1'], '--image needs {app} in it'],
  [['-n', 'Not_Valid'], '--namespace "Not_Valid" is not valid'],
  [['--replicas', 'two'], 'Write a whole number'],
  [['--limits', 'memory=lots'], 'Give memory an amount'],
  [
    ['--requests', 'memory=2Gi', '--limits', 'memory=1Gi'],
    'would request 2Gi of memory, which is over its limit of 1Gi',
  ],
  [['--extra-arg=--webhook=true'], 'Use --webhook or --no-webhook'],
  [['--proxy-from-env'], "cannot be used with option '--export'"],
])('refuses install %j', async (args, message) => {
  const result = await beachhead(['install', '--export', ...args]);
  expect(result).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
});

test.concurrent.each([
  ['http://me:hunter2@proxy.example', '--proxy has a login'],
  ['ftp://me:hunter2@proxy.example', '--proxy is not the '],
])('refuses --proxy %s without repeating it', async (url, message) => {
  const { code, stdout, stderr } = await beachhead(['install', '--export', '--proxy', url]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining(message) });
  expect(stdout + stderr).not.toContain('hunter2');
});

test.concurrent('exports the settings that flags give', async () => {
  const flags = '--replicas 2 --limits cpu=3 --extra-arg --log-level=debug --image-pull-secret a --proxy-from-secret b';
  const { spec } = await exportedDeployment('template-resolver', ...flags.split(' '));
  expect(spec).toMatchObject({ replicas: 2, template: { spec: { imagePullSecrets: [{ name: 'a' }] } } });
  expect(containerOf({ spec })).toMatchObject({
    args: expect.arrayContaining(['--leader-elect', '--log-level=debug']),
    resources: { limits: { cpu: '3' } },
  });
  expect(variablesOf({ spec })).toMatchObject({ HTTPS_PROXY: { secretKeyRef: { name: 'b' } }, NO_PROXY: IN_CLUSTER });
});

test.concurrent("exports a release's install.yaml, which one kubectl apply puts on an empty cluster", async () => {
  const [cluster, { stdout }] = await Promise.all([
    fleet.addCluster('bare-hub'),
    beachhead(['install', '--export', '--with-crds', '--image', IMAGE]),
  ]);
  const file = join(overlay, 'install.yaml');
  await writeFile(file, stdout);
  await kubectlOn(cluster, 'apply', '--server-side', '--warnings-as-errors', '-f', file);
  await kubectlOn(cluster, 'wait', 'crd', '--all', '--for=condition=Established');
  expect(await cluster.client.list(ManagedCluster)).toEqual([]);
  const images = (await cluster.client.list(Deployment)).map((deployment) => containerOf(deployment).image);
  expect(images).toEqual(HUB_APPS.map((app) => IMAGE.replace('{app}', app)).sort());

  // The command takes over from there, with nothing to keep and no Pod to restart.
  const specs = async () => (await cluster.client.list(Deployment)).map(({ spec }) => spec);
  const before = await specs();
  const result = await beachhead(['install'], { hub: cluster });
  expect(result).toEqual({ code: 0, stdout: expect.not.stringContaining('kept'), stderr: '' });
  expect(await specs()).toEqual(before);
});

describe('one hub, step by step', () => {
  const flux = foreignCrd(
    { group: 'source.toolkit.fluxcd.io', version: 'v1', kind: 'HelmChart', plural: 'helmcharts' },
    { properties: { chart: { type: 'string' } } },
  );
  const text = { type: 'string' };
  const oldHmc = foreignCrd(ManagedCluster, { required: ['template'], properties: { template: text, retired: text } });
  const dev = { namespace: 'default', name: 'dev' };
  const declare = (spec) =>
    hub.apply({ apiVersion: ManagedCluster.apiVersion, kind: 'ManagedCluster', metadata: dev, spec });

  test("changes nothing on a hub with HMC's old CRDs, and offers --replace-crds", async () => {
    await installCrds(hub.client, [flux, oldHmc]);
    const { code, stderr } = await beachhead(['install'], { hub });
    expect(code).toBe(1);
    expect(stderr).toMatch(/managedclusters.hmc.mirantis.com demands spec.template.*\n.*--replace-crds/);
    expect(await crdNames()).toHaveLength(2);
    expect(await hub.client.get(Namespace, { name: 'beachhead-system' })).toBeUndefined();
  });

  test("installs one app with only the CRDs it needs, and leaves Flux's alone", async () => {
    const before = await hub.client.get(CustomResourceDefinition, flux.metadata);
    const { code, stdout } = await beachhead(['install', 'source-fetcher', '-n', 'platform', '--image', IMAGE], {
      hub,
    });
    expect(code).toBe(0);
    expect(stdout).toContain(`${flux.metadata.name} left alone`);
    expect(await hub.client.get(CustomResourceDefinition, flux.metadata)).toEqual(before);
    expect(await crdNames()).toEqual([
      'buckets.source.toolkit.fluxcd.io',
      'gitrepositories.source.toolkit.fluxcd.io',
      flux.metadata.name,
      'helmrepositories.source.toolkit.fluxcd.io',
      oldHmc.metadata.name,
      'ocirepositories.source.toolkit.fluxcd.io',
    ]);
    expect((await hub.client.list(Deployment)).map(titleOf)).toEqual(['Deployment platform/beachhead-source-fetcher']);
  });

  test('replaces no CRD whose objects would lose a field', async () => {
    await declare({ template: 'aws', retired: 'precious' });
    const { code, stderr } = await beachhead(['install', '--replace-crds'], { hub });
    expect(code).toBe(1);
    expect(stderr).toContain('ManagedCluster default/dev: spec.retired');
  });

  test("replaces HMC's CRDs and no others on request, keeping their objects", async () => {
    await declare({ template: 'aws' });
    const { stdout } = await beachhead(['install', '--replace-crds', '--image', IMAGE], { hub });
    expect(stdout).toContain(`${oldHmc.metadata.name} replaced`);
    expect(stdout).toContain(`${flux.metadata.name} left alone`);
    for (const plural of ['multiclusterservices', 'servicetemplatechains', 'helmchartproxies']) {
      expect(stdout).toMatch(new RegExp(`/${plural}\\.\\S+ created`));
    }
    expect((await hub.client.get(ManagedCluster, dev)).spec.template).toBe('aws');
    await declare({ services: [{ template: 'hello' }] });
  });

  test('changes nothing when run again, not even the namespace or images that it was not told', async () => {
    const result = await beachhead(['install'], { hub });
    expect(outcomesOf(result)).toEqual(new Set(['unchanged', "left alone: it is not Beachhead's"]));
    expect(result.stderr).toBe('');
  });

  test.each(['install', 'uninstall'])('%s refuses a second namespace', async (command) => {
    const result = await beachhead([command, '-n', 'other'], { hub });
    expect(result).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('in the namespace platform, not other'),
    });
  });

  test('warns of an upstream controller that does the same job', async () => {
    await kubectl('create', 'deployment', 'source-controller', '--image=registry.example/flux', '-n', 'default');
    const { stderr } = await beachhead(['install', 'source-fetcher'], { hub });
    expect(stderr).toContain('Deployment default/source-controller does the job of source-fetcher');
  });

  describe("an operator's settings", () => {
    const APP = 'source-fetcher';
    const name = { namespace: 'platform', name: `beachhead-${APP}` };
    const proxySecret = { ...name, name: `${name.name}-proxy` };
    const live = () => hub.client.get(Deployment, name);
    const byHand = (verb, ...args) => kubectl(...verb.split(' '), `deployment/${name.name}`, '-n', 'platform', ...args);
    const onPolicy = (verb, ...args) => kubectl(verb, `networkpolicy/${name.name}`, '-n', 'platform', ...args);
    const patch = (spec) => byHand('patch', '-p', JSON.stringify({ spec }));
    const patchPod = (pod, container) =>
      patch({ template: { spec: { ...pod, containers: [{ name: APP, ...container }] } } });
    let defaults, pristine;

    async function install(flags = '', variables = {}) {
      const result = await beachhead(['install', APP, ...flags.split(' ').filter(Boolean)], { hub, variables });
      expect(result).toMatchObject({ code: 0 });
      expect(result.stdout + result.stderr).not.toContain('hunter2');
      return result;
    }

    async function expectNoChange(flags, variables) {
      const { spec } = await live();
      const outcomes = outcomesOf(await install(flags, variables));
      expect((await live()).spec).toEqual(spec);
      expect(outcomes).toEqual(new Set(['unchanged', "left alone: it is not Beachhead's"]));
    }

    /** As a release with other defaults made it, leaving no record of them. */
    async function installEarlier(options) {
      const earlier = structuredClone(defaults);
      earlier.spec.template.spec.securityContext.runAsUser = 1234;
      Object.assign(containerOf(earlier), { args: ['--leader-elect'], resources: { requests: { cpu: '7m' } } });
      containerOf(earlier).readinessProbe.timeoutSeconds = 77;
      await hub.client.delete(Deployment, name);
      await hub.client.apply(Deployment, earlier, options);
    }

    beforeAll(async () => {
      [defaults, pristine] = await Promise.all([exportedDeployment(APP, '-n', 'platform', '--image', IMAGE), live()]);
    });

    test('an installation that nobody edited gets every new default', async () => {
      await installEarlier({ fieldManager: 'beachhead-cli' });
      await install();
      expect(containerOf(await live())).toEqual(containerOf(pristine));
      expect((await live()).spec.template.spec.securityContext).toEqual(pristine.spec.template.spec.securityContext);
    });

    test('edits by kubectl survive an upgrade, and the new defaults arrive around them', async () => {
      await installEarlier({ fieldManager: 'beachhead-cli' });
      const pod = {
        nodeSelector: { pool: 'infra' },
        tolerations: [{ key: 'infra', operator: 'Exists' }],
        priorityClassName: 'high',
        imagePullSecrets: [{ name: 'by-hand' }],
      };
      const volume = { name: 'data', persistentVolumeClaim: { claimName: 'archives' } };
      await byHand('scale', '--replicas=3');
      await byHand('set resources', '--limits=memory=20Mi');
      await byHand('set env', 'NO_PROXY=.corp', 'HTTPS_PROXY=http://me:hunter2@proxy:3128', 'TZ=UTC');
      await patch({
        strategy: { type: 'Recreate', rollingUpdate: null },
        template: { metadata: { annotations: { a: 'b' } } },
      });
      await patchPod(
        { ...pod, volumes: [{ ...volume, emptyDir: null }] },
        { args: ['--leader-elect', '--storage-path', '/data/own'], livenessProbe: { timeoutSeconds: 99 } },
      );
      await onPolicy('patch', '-p', '{"spec":{"ingress":[{"from":[{"ipBlock":{"cidr":"10.1.0.0/16"}}]}]}}');

      const { stdout } = await install('--image registry.example/fetcher:2');
      expect(stdout).toMatch(/^ {2}kept your replicas, .*livenessProbe.timeoutSeconds/m);
      const upgraded = await live();
      const { args, readinessProbe, resources } = containerOf(pristine);
      expect(upgraded.spec).toMatchObject({
        replicas: 3,
        strategy: { type: 'Recreate' },
        template: {
          metadata: { annotations: { a: 'b' } },
          spec: { ...pod, volumes: expect.arrayContaining([volume]) },
        },
      });
      expect(upgraded.spec.template.spec.securityContext).toEqual(pristine.spec.template.spec.securityContext);
      expect(containerOf(upgraded)).toMatchObject({
        image: 'registry.example/fetcher:2',
        args: [
          ...['--leader-elect', '--storage-path', '/data/own'],
          ...args.filter((arg) => !/^--(leader-elect$|storage-path=)/.test(arg)),
        ],
        livenessProbe: { timeoutSeconds: 99 },
        readinessProbe,
        resources: { requests: { cpu: resources.requests.cpu, memory: '20Mi' }, limits: { memory: '20Mi' } },
      });
      expect(variablesOf(upgraded)).toMatchObject({
        HTTPS_PROXY: 'http://me:hunter2@proxy:3128',
        NO_PROXY: `.corp,${IN_CLUSTER}`,
        TZ: 'UTC',
      });
      expect(JSON.stringify(upgraded.metadata)).not.toContain('hunter2');
      expect(await onPolicy('get', '-o', 'json')).toContain('10.1.0.0/16');
      await expectNoChange();
    });

    test('flags override those edits and are remembered, and the password goes to a Secret', async () => {
      const flags = '--replicas 2 --limits memory=3Gi --extra-arg=--storage-path=/data/flag --image-pull-secret a,b';
      const variables = { HTTPS_PROXY: 'http://me:hunter2@other:3128', NO_PROXY: '127.0.0.1,.site' };
      await install(`${flags} --proxy-from-env`, variables);
      const flagged = await live();
      expect(flagged.spec.replicas).toBe(2);
      expect(flagged.spec.template.spec.imagePullSecrets).toEqual([{ name: 'a' }, { name: 'b' }]);
      expect(containerOf(flagged).resources).toMatchObject({
        ...containerOf(pristine).resources,
        limits: { memory: '3Gi' },
      });
      expect(containerOf(flagged).args.slice(0, 2)).toEqual(['--leader-elect', '--storage-path=/data/flag']);
      expect(variablesOf(flagged)).toMatchObject({
        HTTPS_PROXY: { secretKeyRef: { name: proxySecret.name, key: 'HTTPS_PROXY' } },
        NO_PROXY: `127.0.0.1,.site,${IN_CLUSTER}`,
        TZ: 'UTC',
      });
      expect(JSON.stringify(flagged)).not.toContain('hunter2');
      expect(secretData(await hub.client.get(Secret, proxySecret)).HTTPS_PROXY).toBe(variables.HTTPS_PROXY);
      await expectNoChange(`${flags} --proxy-from-env`, variables);
      await expectNoChange();

      await install('--proxy-from-env', { ...variables, HTTPS_PROXY: 'http://me:renewed@other:3128' });
      expect((await live()).spec.template.metadata).not.toEqual(flagged.spec.template.metadata);
    });

    test('later edits override the flags, removals too', async () => {
      await byHand('scale', '--replicas=5');
      await byHand('set env', 'HTTP_PROXY=http://plain:3128');
      await patchPod(
        { imagePullSecrets: [{ name: 'b', $patch: 'delete' }] },
        { args: ['--log-level=debug'], startupProbe: null, resources: { limits: null } },
      );
      await expectNoChange();
    });

    test('--reset brings back the defaults of what it names, and then of all', async () => {
      await byHand('set resources', '--limits=cpu=4');
      const { stdout } = await install('--reset replicas,resources,extra-args,proxy,image-pull-secrets');
      expect(stdout).toContain(`secret/${proxySecret.name} deleted`);
      const reset = await live();
      const { args, resources } = containerOf(reset);
      expect({ args, resources }).toEqual({
        args: containerOf(pristine).args,
        resources: containerOf(pristine).resources,
      });
      expect(variablesOf(reset)).toEqual({ ...variablesOf(pristine), TZ: 'UTC' });
      expect(reset.spec).toMatchObject({ replicas: 1, template: { spec: { priorityClassName: 'high' } } });
      expect(reset.spec.template.spec.imagePullSecrets).toBeUndefined();
      await expectNoChange();

      await install(`--reset all --image ${IMAGE}`);
      expect(await onPolicy('get', '-o', 'json')).not.toContain('10.1.0.0/16');
      expect((await live()).spec).toEqual(pristine.spec);
    });

    test('keeps all of a manifest that kubectl applied, and says how to get the new defaults', async () => {
      await installEarlier({ fieldManager: 'kubectl' });
      expect((await install()).stderr).toContain(`beachhead install ${APP} --reset all`);
      expect(containerOf(await live()).readinessProbe.timeoutSeconds).toBe(77);
      await install('--reset all');
      expect((await live()).spec).toEqual(pristine.spec);
    });
  });

  test('uninstalls the apps that are named, then the rest, and no CRD or declaration', async () => {
    const crds = await crdNames();
    const lease = { namespace: 'platform', name: 'beachhead-source-fetcher' };
    const settings = { ...lease, name: `settings.${lease.name}` };
    await hub.apply(
      [lease, settings].map((metadata) => ({ apiVersion: Lease.apiVersion, kind: Lease.kind, metadata })),
    );
    await beachhead(['uninstall', 'source-fetcher'], { hub });
    expect(await hub.client.list(Deployment, { namespace: 'platform' })).toHaveLength(HUB_APPS.length - 1);
    expect(await hub.client.get(Lease, lease)).toBeUndefined();
    expect(await hub.client.get(Lease, settings)).toBeUndefined();

    expect(outcomesOf(await beachhead(['uninstall'], { hub }))).toEqual(new Set(['deleted']));
    const kinds =
      'deployments,services,networkpolicies,serviceaccounts,roles,rolebindings,clusterroles,clusterrolebindings';
    expect(await kubectl('get', kinds, '-A', '-o', 'name')).not.toContain('beachhead');
    expect(await crdNames()).toEqual(crds);
    expect(await hub.client.get(ManagedCluster, dev)).toBeDefined();
    expect(await beachhead(['uninstall'], { hub })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Nothing'),
    });
  });

  test('installs and uninstalls chart-registry only by name, and keeps its bundles', async () => {
    const running = async () => (await hub.client.list(Deployment, { namespace: 'platform' })).map(titleOf);
    expect(await beachhead(['install', 'chart-registry', '-n', 'platform'], { hub })).toMatchObject({ code: 0 });
    const { stdout } = await beachhead(['uninstall', '-n', 'platform'], { hub });
    expect(stdout).toContain('beachhead uninstall chart-registry -n platform');
    expect(await running()).toEqual(['Deployment platform/beachhead-chart-registry']);
    // Any tenant could have made that Deployment, so the hub's apps do not take its namespace for theirs.
    expect((await beachhead(['uninstall'], { hub })).stdout).toContain('in the namespace beachhead-system');

    await beachhead(['uninstall', 'chart-registry'], { hub });
    expect(await running()).toEqual([]);
    expect(await kubectl('get', 'persistentvolumeclaims', '-n', 'platform', '-o', 'name')).toContain('beachhead');
  });

  test('asks for no fixed user or group on OpenShift', async () => {
    const namespace = 'openshift-site';
    const install = async () => {
      expect(await beachhead(['install', 'chart-registry', '-n', namespace], { hub })).toMatchObject({ code: 0 });
      const { spec } = await hub.client.get(Deployment, { namespace, name: 'beachhead-chart-registry' });
      return spec.template.spec.securityContext;
    };
    expect(await install()).toMatchObject({ fsGroup: 65532 });
    const constraints = { kind: 'SecurityContextConstraints', plural: 'securitycontextconstraints' };
    await installCrds(hub.client, [foreignCrd({ group: 'security.openshift.io', version: 'v1', ...constraints })]);
    await eventually(async () => expect(await kubectl('get', '--raw', '/apis')).toContain('security.openshift.io'));
    expect(await install()).toEqual({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
  });

  test('kubectl apply -k makes Pods that the restricted security level admits', async () => {
    const labels = {
      'pod-security.kubernetes.io/warn': 'restricted',
      'pod-security.kubernetes.io/enforce': 'restricted',
    };
    const namespace = 'beachhead-system';
    await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } });
    await kubectl('apply', '-k', `${ROOT}deploy/all`, '--warnings-as-errors');
    const deployments = await hub.client.list(Deployment, { namespace });
    expect(deployments).toHaveLength(HUB_APPS.length);
    for (const { metadata, spec } of deployments) {
      await hub.client.create(
        Pod,
        { metadata: { namespace, name: metadata.name }, spec: spec.template.spec },
        { dryRun: true },
      );
    }
  });
});
