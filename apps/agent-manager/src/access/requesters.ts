import {
  AGENT_LABEL,
  AGENT_SIGNER,
  BOOTSTRAP_ACCOUNT,
  CertificateSigningRequest,
  type ClusterIdentity,
  hubNamespaceOf,
  identityOf,
  subjectOf,
} from '@beachhead/agents';
import { defineIndex, type Hub, type Index, SveltosCluster } from '@beachhead/core';

const AGENT_USER = /^beachhead:agent:[^:]+$/;
const BOOTSTRAP_USER = new RegExp(`^system:serviceaccount:beachhead-[a-z0-9-]+-[0-9a-f]{16}:${BOOTSTRAP_ACCOUNT}$`);

export function bootstrapUserOf(cluster: ClusterIdentity): string {
  return `system:serviceaccount:${hubNamespaceOf(cluster)}:${BOOTSTRAP_ACCOUNT}`;
}

function usersOf(cluster: ClusterIdentity): string[] {
  return [bootstrapUserOf(cluster), subjectOf(cluster).commonName];
}

/** Whatever a cluster files is ours to decide. So is a stranger's request that poses as an agent's. No other is. */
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

/** The cluster that filed a request or, for a stranger's, the one that its label names. */
export function clusterOf(hub: Hub, { metadata, spec }: CertificateSigningRequest): SveltosCluster | undefined {
  const [own] = hub.find(clustersByUser, spec.username ?? '');
  return own ?? hub.find(clustersByNamespace, metadata.labels?.[AGENT_LABEL] ?? '')[0];
}
