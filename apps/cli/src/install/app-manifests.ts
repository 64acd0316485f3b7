import { resourceNameOf } from '@beachhead/core';
import type { AnyObject, Binding, CustomResourceDefinition, KubeClient, KubeObject } from '@beachhead/core';
import { APP_NAMES, HUB_APPS, readManifests, type AppName } from '@beachhead/local-fleet';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { CRDS, DEPLOY } from '../installation.ts';
import { valueAt } from '../validate/finding.ts';
import { containerIn, type AppDeployment, type Container, type DeploymentSpec } from './settings/app-pod.ts';

export const DEFAULT_NAMESPACE = 'beachhead-system';

export interface WebhookConfiguration extends AnyObject {
  webhooks?: { name: string; clientConfig: { service: { namespace: string } } }[];
}

interface Role extends AnyObject {
  rules?: { apiGroups: string[]; resources: string[] }[];
}

// The apply order, which uninstall reverses. RBAC is created before the Pod that needs it, and deleted after. The
// ClusterRoleBinding marks an app as installed. A webhook that fails closed must never exist without its Deployment.
const RANKS: Record<string, number> = { ClusterRoleBinding: -1, Deployment: 1, ValidatingWebhookConfiguration: 2 };

/** Every app that can run on a hub. */
export const INSTALLABLE: readonly AppName[] = APP_NAMES.filter((app) => app !== 'agent');

/** Describes the argument that `chosenApps` reads. */
export const APPS_HELP: string = `any of ${INSTALLABLE.join(', ')}; else all but the last two`;

interface Component {
  patches: { target: { kind: string; name: string }; patch: string }[];
}

const FIXED_IDS = ['runAsUser', 'runAsGroup', 'fsGroup'];

/** The apps that were named, or those that a hub usually runs. */
export function chosenApps(names: string[]): AppName[] {
  if (names.includes('agent')) {
    throw new Error(
      'the agent runs on a workload cluster, not on the hub. "beachhead cluster join NAME" prints its manifest, ' +
        'and "beachhead cluster remove NAME" revokes its access.',
    );
  }
  const unknown = names.find((name) => !INSTALLABLE.includes(name as AppName));
  if (unknown !== undefined) throw new Error(`there is no app "${unknown}". Choose from ${INSTALLABLE.join(', ')}.`);
  return names.length === 0 ? [...HUB_APPS] : INSTALLABLE.filter((app) => names.includes(app));
}

/** What kustomize makes of `deploy/<app>` with that namespace and image, in the order in which to apply it. */
export async function manifestsOf(
  app: AppName,
  namespace: string,
  { image, webhook }: { image?: string; webhook?: boolean } = {},
): Promise<AnyObject[]> {
  if (!/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(namespace)) {
    throw new Error(`--namespace "${namespace}" is not valid. Use up to 63 lower-case letters, digits and hyphens.`);
  }
  const base = await readManifests(join(DEPLOY, app));
  const objects = webhook && app === 'chart-operator' ? await withComponent(base, join(DEPLOY, app, 'webhook')) : base;
  for (const object of objects) {
    if (object.metadata.namespace) object.metadata.namespace = namespace;
    for (const subject of (object as Partial<Binding>).subjects ?? []) subject.namespace = namespace;
    for (const { clientConfig } of (object as WebhookConfiguration).webhooks ?? [])
      clientConfig.service.namespace = namespace;
    const container = containerOf(app, object);
    if (container && image) container.image = image;
  }
  const rank = ({ kind }: KubeObject): number => RANKS[kind] ?? 0;
  return objects.sort((one, other) => rank(one) - rank(other));
}

export function containerOf(app: AppName, object: KubeObject | undefined): Container | undefined {
  return object?.kind === 'Deployment' ? containerIn((object as AppDeployment).spec, app) : undefined;
}

/** Fills in `--image`. */
export function imageFor(app: AppName, pattern: string, apps: AppName[]): string {
  const image = pattern.replaceAll('{app}', app);
  const example = 'such as registry.example/beachhead-{app}:0.1.0';
  if (!/^\w[\w.:/@-]*$/.test(image)) throw new Error(`--image "${pattern}" is not an image name. Give one ${example}.`);
  if (image === pattern && apps.length > 1) {
    throw new Error(`each app has its own image, so --image needs {app} in it, ${example}. Or name just one app.`);
  }
  return image;
}

/** An app needs the CRDs of the resources that its roles name. */
export async function crdsFor(manifests: AnyObject[]): Promise<CustomResourceDefinition[]> {
  const named = manifests
    .flatMap((object) => (object as Role).rules ?? [])
    .flatMap(({ apiGroups, resources }) => apiGroups.flatMap((group) => resources.map((plural) => ({ group, plural }))))
    .map(resourceNameOf);
  const crds: KubeObject[] = await readManifests(CRDS);
  return crds.filter(({ metadata }) => named.includes(metadata.name)) as CustomResourceDefinition[];
}

/** Does what kustomize does with the component in `folder`, whose patches may only append to lists. */
export async function withComponent(objects: AnyObject[], folder: string): Promise<AnyObject[]> {
  const { patches } = parse(await readFile(join(folder, 'kustomization.yaml'), 'utf8')) as Component;
  for (const { target, patch } of patches) {
    const object = objects.find(({ kind, metadata }) => kind === target.kind && metadata.name === target.name);
    for (const { op, path, value } of parse(patch) as { op: string; path: string; value: unknown }[]) {
      const list = valueAt(object, path.split('/').slice(1, -1));
      if (op !== 'add' || !path.endsWith('/-') || !Array.isArray(list)) {
        throw new Error(`${folder} has a patch of ${path} that only kustomize can apply. Use "kubectl apply -k".`);
      }
      list.push(value);
    }
  }
  return [...objects, ...(await readManifests(folder))];
}

export async function isOpenShift(client: KubeClient): Promise<boolean> {
  const { groups } = await client.request<{ groups: { name: string }[] }>({ path: '/apis' });
  return groups.some(({ name }) => name === 'security.openshift.io');
}

/** OpenShift gives each namespace a range of IDs, and refuses a Pod that asks for others. */
export function withoutFixedIds(manifest: AnyObject): AnyObject {
  if (manifest.kind !== 'Deployment') return manifest;
  const spec = structuredClone(manifest.spec) as DeploymentSpec;
  for (const { securityContext = {} } of [spec.template.spec, ...spec.template.spec.containers]) {
    for (const id of FIXED_IDS) delete securityContext[id];
  }
  return { ...manifest, spec };
}
