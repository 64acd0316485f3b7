import {
  AGENT_LABEL,
  AGENT_SIGNER,
  BOOTSTRAP_ACCOUNT,
  CertificateSigningRequest,
  hubNamespaceOf,
  identityOf,
  requestStateOf,
  subjectOf,
} from '@beachhead/agents';
import type { ClusterIdentity } from '@beachhead/agents';
import { defineIndex, type Hub, type Index, SveltosCluster } from '@beachhead/core';

const AGENT_USER = /^beachhead:agent:[^:]+$/;
const BOOTSTRAP_USER = new RegExp(`^system:serviceaccount:beachhead-[a-z0-9-]+-[0-9a-f]{16}:${BOOTSTRAP_ACCOUNT}$`);

/** How many issued requests to keep. An agent awaits one at a time, so older ones were fetched or abandoned. */
const ISSUED_KEPT = 3;
const MOST_FRUITLESS = 20;

export function bootstrapUserOf(cluster: ClusterIdentity): string {
  return `system:serviceaccount:${hubNamespaceOf(cluster)}:${BOOTSTRAP_ACCOUNT}`;
}

function usersOf(cluster: ClusterIdentity): string[] {
  return [bootstrapUserOf(cluster), subjectOf(cluster).commonName];
}

/** Whether agent-manager decides a request: any that a cluster files, and any other that poses as an agent's. */
function isOurs({ metadata, spec: { username = '', signerName } }: CertificateSigningRequest): boolean {
  if (AGENT_USER.test(username) || BOOTSTRAP_USER.test(username)) return true;
  return signerName === AGENT_SIGNER && metadata.labels?.[AGENT_LABEL] !== undefined;
}

export const requestsByUser: Index<CertificateSigningRequest> = defineIndex(CertificateSigningRequest, (request) =>
  isOurs(request) ? [request.spec.username ?? ''] : [],
);

const clustersByUser = defineIndex(SveltosCluster, (object) => usersOf(identityOf(object)));
const clustersByNamespace = defineIndex(SveltosCluster, (object) => [hubNamespaceOf(identityOf(object))]);

/** What the cluster itself filed. Nobody else's requests count against it. */
export function requestsOf(hub: Hub, cluster: ClusterIdentity): CertificateSigningRequest[] {
  return usersOf(cluster).flatMap((user) => hub.find(requestsByUser, user));
}

/** The cluster that filed a request or, if another user filed it, the cluster that its label names. */
export function clusterOf(hub: Hub, { metadata, spec }: CertificateSigningRequest): SveltosCluster | undefined {
  const [own] = hub.find(clustersByUser, spec.username ?? '');
  return own ?? hub.find(clustersByNamespace, metadata.labels?.[AGENT_LABEL] ?? '')[0];
}

/** Requests that got their certificate never count, however often a cluster joins or renews. */
export function isFlooding(requests: readonly CertificateSigningRequest[]): boolean {
  return requests.filter((request) => requestStateOf(request).phase !== 'issued').length >= MOST_FRUITLESS;
}

/** Which of one requester's decided requests to delete now, and the milliseconds until the next is due. */
export function expiredOf(
  requests: readonly CertificateSigningRequest[],
  now: number,
  retention: number,
): { expired: CertificateSigningRequest[]; next: number | undefined } {
  const decided = requests.filter((request) => requestStateOf(request).phase !== 'undecided');
  // Timestamps have whole seconds, so only the resourceVersion shows which certificate was issued last.
  const surplus = decided
    .filter((request) => requestStateOf(request).phase === 'issued')
    .sort((one, other) => Number(other.metadata.resourceVersion) - Number(one.metadata.resourceVersion))
    .slice(ISSUED_KEPT);
  const left = (request: CertificateSigningRequest): number => decidedAt(request) + retention - now;
  const expired = decided.filter((request) => left(request) <= 0 || surplus.includes(request));
  const waits = decided.filter((request) => !expired.includes(request)).map(left);
  return { expired, next: waits.length > 0 ? Math.min(...waits) : undefined };
}

function decidedAt({ metadata, status }: CertificateSigningRequest): number {
  return Date.parse(status?.conditions?.[0]?.lastUpdateTime ?? metadata.creationTimestamp ?? '') || 0;
}
