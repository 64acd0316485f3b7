import {
  AGENT_LEASE,
  BOOTSTRAP_ACCOUNT,
  type ClusterIdentity,
  hubNamespaceOf,
  requestStateOf,
} from '@beachhead/agents';
import { type Hub, Lease, ServiceAccount } from '@beachhead/core';
import { markedObject } from './hub-objects.ts';
import { bootstrapUserOf, requestsByUser } from './requesters.ts';

/** Marks an account whose token has had a request approved. The value is the Lease's last renewal before that. */
const SERVED_ANNOTATION = 'beachhead.dev/served-after-renewal';

/** Call this before the approval, so that a crash cannot leave a used token's account unmarked. */
export async function markTokenUsed(hub: Hub, account: ServiceAccount): Promise<void> {
  const lease = await hub.client.get(Lease, { namespace: account.metadata.namespace, name: AGENT_LEASE });
  const annotations = { [SERVED_ANNOTATION]: renewalOf(lease) };
  await hub.patch(ServiceAccount, account, { metadata: { annotations } });
}

/**
 * Ensures the bootstrap ServiceAccount, and recreates it once its token has been used: a new UID revokes the token. It
 * first waits for the agent to renew its Lease, which shows that the agent has its certificate. Until then the agent
 * may need the token again.
 */
export async function keepBootstrapAccount(hub: Hub, cluster: ClusterIdentity): Promise<void> {
  const namespace = hubNamespaceOf(cluster);
  const desired: ServiceAccount = {
    ...markedObject(cluster, ServiceAccount, BOOTSTRAP_ACCOUNT),
    automountServiceAccountToken: false,
  };
  const account = hub.get(ServiceAccount, desired.metadata);
  const served = account?.metadata.annotations?.[SERVED_ANNOTATION];
  if (account && served !== undefined && !awaitsSigner(hub, cluster)) {
    const name = { namespace, name: AGENT_LEASE };
    const renewed = (lease?: Lease): boolean => Boolean(lease?.spec.holderIdentity) && renewalOf(lease) !== served;
    // The cache may be behind the Lease that `markTokenUsed` saw.
    if (renewed(hub.get(Lease, name)) && renewed(await hub.client.get(Lease, name))) {
      await hub.delete(ServiceAccount, account);
      // Bypasses the cache, which still has the old account.
      await hub.client.apply(ServiceAccount, desired);
      return;
    }
  }
  await hub.apply(ServiceAccount, desired);
}

// A Lease renewal proves nothing while a request is open: a site that rejoins may renew with its old certificate.
function awaitsSigner(hub: Hub, cluster: ClusterIdentity): boolean {
  return hub
    .find(requestsByUser, bootstrapUserOf(cluster))
    .some((request) => ['undecided', 'approved'].includes(requestStateOf(request).phase));
}

// Compared only for equality, since it comes from the site's clock.
function renewalOf(lease: Lease | undefined): string {
  return lease?.spec.renewTime ?? 'none';
}
