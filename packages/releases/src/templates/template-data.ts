import { Failure, isApiError, keyOf, messageOf, retry, stall, STATE_ANNOTATION, titleOf } from '@beachhead/core';
import type { Kind, KubeObject } from '@beachhead/core';
import type { HubReader } from '../release-source.ts';
import type { DataRead } from './template-tokens.ts';

const BOOKKEEPING = [STATE_ANNOTATION, 'kubectl.kubernetes.io/last-applied-configuration'];

/** The objects that templates may read, by the name that they use. */
export function templateDataFor(cluster: KubeObject): object {
  return { Cluster: withoutBookkeeping(cluster) };
}

/**
 * What changes with every write is left out, or a template that reads all the metadata would be rendered again after
 * each write. Labels and annotations are always there, so that a template can test for one.
 */
export function withoutBookkeeping(object: KubeObject): KubeObject {
  const { labels = {}, annotations = {} } = object.metadata;
  const kept = Object.entries(annotations).filter(([key]) => !BOOKKEEPING.includes(key));
  const volatile = { resourceVersion: undefined, generation: undefined, managedFields: undefined };
  return { ...object, metadata: { ...object.metadata, ...volatile, labels, annotations: Object.fromEntries(kept) } };
}

const REASON = 'TemplateObjectUnavailable';

// Whoever writes a Cluster could otherwise have any kind read, Secrets included, with the deployer's rights.
const CONTROL_PLANE = { field: 'controlPlaneRef', group: 'controlplane.cluster.x-k8s.io' };
const INFRASTRUCTURE = { field: 'infrastructureRef', group: 'infrastructure.cluster.x-k8s.io' };

type Part = typeof CONTROL_PLANE & { name: string };

const CAAPH_PARTS: Part[] = [
  { name: 'ControlPlane', ...CONTROL_PLANE },
  { name: 'InfraCluster', ...INFRASTRUCTURE },
];
const SVELTOS_PARTS: Part[] = [
  { name: 'KubeadmControlPlane', ...CONTROL_PLANE },
  { name: 'InfrastructureProvider', ...INFRASTRUCTURE },
];

/** Cluster API's v1beta1 gives an `apiVersion`, and its v1beta2 an `apiGroup`. */
interface Reference {
  apiVersion?: string;
  apiGroup?: string;
  kind: string;
  name: string;
  namespace?: string;
}

type Referring = KubeObject & { spec?: Record<string, Reference | undefined> };

const servedKinds = new Map<string, Kind>();

/**
 * The objects behind a Cluster API Cluster that the templates may reach. Throws if one cannot be read, instead of
 * leaving it empty.
 */
export async function clusterPartsFor(
  hub: HubReader,
  cluster: Referring,
  templates: readonly { text: string; reads: readonly DataRead[] }[],
  dialect: 'CAAPH' | 'Sveltos',
): Promise<object> {
  const reads = templates.flatMap((template) => template.reads);
  // Unless it is named, a part stays out of the digest of a template that reads everything.
  const named = SVELTOS_PARTS.filter(({ name }) => templates.some(({ text }) => text.includes(name)));
  const readsAll = reads.some(({ path, extent }) => path.length === 0 && extent === 'whole');
  const parts: Record<string, object | null> = Object.fromEntries(
    dialect === 'CAAPH' ? [] : named.map(({ name }) => [name, null]),
  );
  for (const part of dialect === 'CAAPH' ? CAAPH_PARTS : named) {
    const uses = reads.filter(({ path }) => path[0] === part.name);
    const reference = cluster.spec?.[part.field];
    if (reference && (readsAll || uses.length > 0)) {
      parts[part.name] = withoutBookkeeping(await load(hub, cluster, part, reference));
    } else if (uses.length > 0 && !uses.some(({ extent }) => extent === 'truth')) {
      throw stall(
        REASON,
        `a template reads .${part.name}, but ${titleOf(cluster)} has no spec.${part.field}. ` +
          `Put that part within {{ if .${part.name} }}, or leave the cluster out.`,
      );
    }
  }
  return parts;
}

async function load(hub: HubReader, cluster: KubeObject, part: Part, reference: Reference): Promise<KubeObject> {
  const { namespace } = cluster.metadata;
  const name = { namespace: reference.namespace || namespace, name: reference.name };
  const subject = `a template reads .${part.name}, which is ${reference.kind} ${keyOf(name)}`;
  const fix = `correct spec.${part.field} of ${titleOf(cluster)}`;
  if ((reference.apiGroup ?? reference.apiVersion?.split('/')[0]) !== part.group || name.namespace !== namespace) {
    throw stall(
      REASON,
      `${subject}, but only ${part.group} in namespace ${namespace} is read. Do without it, or ${fix}.`,
    );
  }
  try {
    const kind = await servedKind(hub, part.group, reference.kind);
    if (!kind) throw retry(REASON, `${subject}, but the hub has no such kind. Install its provider, or ${fix}.`);
    const object = await hub.load(kind, name);
    if (!object) throw stall(REASON, `${subject}, and that does not exist. Create it, or ${fix}.`);
    return object;
  } catch (error) {
    throw error instanceof Failure ? error : retry(REASON, `${subject}, and that cannot be read: ${messageOf(error)}`);
  }
}

/** In the newest version that is served, which the API server lists first. */
async function servedKind({ client }: HubReader, group: string, name: string): Promise<Kind | undefined> {
  const key = `${name}.${group}`;
  if (servedKinds.has(key)) return servedKinds.get(key);
  const listing = client.request<{ versions: { groupVersion: string }[] }>({ path: `/apis/${group}` });
  const { versions } = await listing.catch((error: unknown) => {
    if (isApiError(error, 404)) return { versions: [] };
    throw error;
  });
  for (const { groupVersion } of versions) {
    const kind = await client.discover(groupVersion, name);
    if (kind?.namespaced) return servedKinds.set(key, kind).get(key);
  }
  return undefined;
}
