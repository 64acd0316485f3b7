import type { KubeObject } from '@beachhead/core';
import { createHash } from 'node:crypto';

/** One instance of a SveltosCluster. If it is created again under its old name, it has another identity. */
export interface ClusterIdentity {
  namespace: string;
  name: string;
  uid: string;
}

/** What an agent's certificate says. */
export interface AgentSubject {
  commonName: string;
  groups: string[];
}

/** The Lease in a cluster's hub namespace. agent-manager creates it last, with no holder, and the agent renews it. */
export const AGENT_LEASE = 'beachhead-agent';

/** On a cluster's hub namespace and its Lease, with the value `NAMESPACE/NAME/UID`. */
export const CLUSTER_ANNOTATION = 'beachhead.dev/cluster';

/** On all that the manager makes for a cluster, and on its certificate requests. The value is the hub namespace. */
export const AGENT_LABEL = 'beachhead.dev/agent';

/**
 * The ServiceAccount in a cluster's hub namespace. Its tokens can request that cluster's certificate, and nothing else.
 */
export const BOOTSTRAP_ACCOUNT = 'bootstrap';

/** The ConfigMap, in a cluster's hub namespace, with every CA that the hub's API server has or is about to have. */
export const HUB_TRUST = 'hub-trust';
export const HUB_TRUST_KEY = 'ca.crt';

export function identityOf({ metadata: { namespace = '', name, uid = '' } }: KubeObject): ClusterIdentity {
  return { namespace, name, uid };
}

export function formatIdentity({ namespace, name, uid }: ClusterIdentity): string {
  return `${namespace}/${name}/${uid}`;
}

export function parseIdentity(text: string | undefined): ClusterIdentity | undefined {
  const [namespace, name, uid, ...rest] = text?.split('/') ?? [];
  return namespace && name && uid && rest.length === 0 ? { namespace, name, uid } : undefined;
}

/** The hub namespace that holds this cluster's orders and nothing else. */
export function hubNamespaceOf(cluster: ClusterIdentity): string {
  const readable = cluster.name.replaceAll('.', '-').slice(0, 30);
  return `beachhead-${readable}-${createHash('sha256').update(formatIdentity(cluster)).digest('hex').slice(0, 16)}`;
}

/** A certificate cannot be revoked, so it names the UID: it is worth nothing once the cluster has been removed. */
export function subjectOf({ uid }: ClusterIdentity): AgentSubject {
  return { commonName: `beachhead:agent:${uid}`, groups: [`beachhead:cluster:${uid}`] };
}
