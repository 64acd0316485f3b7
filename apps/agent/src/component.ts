import type { ClusterIdentity } from '@beachhead/agents';
import type { KubeClient } from '@beachhead/core';

/** The agent's access to the hub, under one certificate. The hub may be out of reach at any time. */
export interface HubSession {
  client: KubeClient;
  cluster: ClusterIdentity;
  /** The cluster's own namespace on the hub. */
  namespace: string;
  /** Aborted when a newer session takes over, and on shutdown. */
  signal: AbortSignal;
}

/** One job of the agent. */
export interface Component {
  /** Called once this replica leads, whether or not the hub can be reached. */
  start?(): void;
  /** Called for each session, after `start`. It must not wait for the hub. */
  attach(session: HubSession): void;
  stop?(how: { drain: boolean }): Promise<void>;
}
