import { AGENT_LEASE, boundReport, hubNamespaceOf, identityOf, installRecordOf, ORDER_NAME } from '@beachhead/agents';
import { keyOf, Lease, ReleaseOrder, type Kind, type KubeClient, type SveltosCluster } from '@beachhead/core';
import { AGENT_NOT_JOINED, HELD_BY_SITE, NO_AGENT_MANAGER, UNREACHABLE } from '@beachhead/profiles';
import { ORDER_NOT_PUBLISHED, ORDER_NOT_TAKEN } from '@beachhead/profiles';
import { readListing } from '../hub/read-hub.ts';
import { Snapshot } from '../hub/snapshot.ts';
import type { Fault, LinkName, Stop } from '../status/fault.ts';

const LINKS_BY_REASON = new Map<string, LinkName>([
  [NO_AGENT_MANAGER, 'order'],
  [ORDER_NOT_PUBLISHED, 'order'],
  [ORDER_NOT_TAKEN, 'order'],
  [AGENT_NOT_JOINED, 'agent'],
  [UNREACHABLE, 'agent'],
  [HELD_BY_SITE, 'agent'],
]);

const KINDS: Kind[] = [ReleaseOrder, Lease];

/** The two links between a pull-mode cluster's summary and its release. */
export function pullStops(cluster: SveltosCluster, snapshot: Snapshot): Stop[] {
  const namespace = hubNamespaceOf(identityOf(cluster));
  const order = orderOf(cluster, snapshot);
  const lease = snapshot.get(Lease, { namespace, name: AGENT_LEASE });
  const { agentVersion } = boundReport(order?.status);
  const answer = order && isAnswered(order) ? 'answered' : 'not answered';
  const { holderIdentity, renewTime } = lease?.spec ?? {};
  const heard = renewTime ? `last renewed its Lease at ${renewTime.replace(/\.\d+/, '')}` : 'has joined';
  return [
    {
      link: 'order',
      object: `${ReleaseOrder.kind} ${keyOf({ namespace, name: ORDER_NAME })}`,
      detail: order ? `generation ${order.metadata.generation}, ${answer}` : 'not published',
      read: snapshot.sees(ReleaseOrder, namespace),
    },
    {
      link: 'agent',
      object: agentVersion ? `Agent ${agentVersion}` : 'Agent',
      detail: holderIdentity ? heard : 'has not joined',
      read: snapshot.sees(Lease, namespace),
    },
  ];
}

/** The hub reports these faults on the cluster or on the release, though they lie with the order or the agent. */
export function placeInPullMode(fault: Fault, cluster: SveltosCluster, snapshot: Snapshot): Fault {
  if (fault.link !== 'cluster' && fault.link !== 'release') return fault;
  const order = orderOf(cluster, snapshot);
  if (fault.link === 'release' && fault.reason === 'Progressing' && order && !isAnswered(order)) {
    const message =
      `the agent has not taken generation ${order.metadata.generation} of the order. ` +
      'If this lasts, check that the agent is running, and read its log.';
    return { link: 'order', state: 'waiting', reason: ORDER_NOT_TAKEN, message };
  }
  const install = fault.reason === AGENT_NOT_JOINED ? installRecordOf(cluster) : undefined;
  const aside = install ? ` agent-manager says of its own install: ${install.message}` : '';
  // The hold's reason alone would read as a failure.
  const state = fault.reason === HELD_BY_SITE ? 'waiting' : fault.state;
  return { ...fault, link: LINKS_BY_REASON.get(fault.reason) ?? fault.link, state, message: fault.message + aside };
}

function orderOf(cluster: SveltosCluster, snapshot: Snapshot): ReleaseOrder | undefined {
  return snapshot.get(ReleaseOrder, { namespace: hubNamespaceOf(identityOf(cluster)), name: ORDER_NAME });
}

function isAnswered({ metadata, status }: ReleaseOrder): boolean {
  return status?.observedGeneration === metadata.generation;
}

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
