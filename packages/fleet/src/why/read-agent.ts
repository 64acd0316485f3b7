import { hubNamespaceOf, identityOf } from '@beachhead/agents';
import { Lease, ReleaseOrder, type Kind, type KubeClient, type SveltosCluster } from '@beachhead/core';
import { readListing } from '../hub/read-hub.ts';
import { Snapshot } from '../hub/snapshot.ts';

const KINDS: Kind[] = [ReleaseOrder, Lease];

/** The snapshot, with the order and the Lease from a pull-mode cluster's hub namespace. */
export async function withAgent(
  client: KubeClient,
  snapshot: Snapshot,
  cluster: SveltosCluster,
  signal?: AbortSignal,
): Promise<Snapshot> {
  const namespace = hubNamespaceOf(identityOf(cluster));
  const listings = await Promise.all(KINDS.map((kind) => readListing(client, kind, namespace, signal)));
  return new Snapshot([...snapshot.listings, ...listings]);
}
