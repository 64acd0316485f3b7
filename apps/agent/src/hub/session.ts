import { AGENT_LEASE, HUB_TRUST, HUB_TRUST_KEY, hubNamespaceOf } from '@beachhead/agents';
import { backoffDelay, ConfigMap, Informer, isApiError, Lease, pause, type KubeClient } from '@beachhead/core';
import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import type { HubSession } from '../component.ts';
import type { HubCredentials } from './credentials/credentials.ts';
import type { Dial } from './dialer.ts';
import { hubFault, isUnauthorized } from './faults.ts';
import type { SiteEvents } from './site-events.ts';

interface SessionOptions {
  dial: Dial;
  reporter: SiteEvents;
  heartbeatInterval: number;
  /** Called when `rejected` or `handedOut` changes, and when the hub is back. */
  onChange(this: void): void;
}

const TOPIC = 'heartbeat';
// How long the client stays open after the session ends, for a component's last write, which may ignore the signal.
const GRACE = 30_000;

export interface Heartbeat {
  /** In milliseconds. */
  interval: number;
  onBeat(): void;
  onError(error: unknown): void;
}

const BEATS_TO_A_LEASE = 4;
const LONGEST_REFUSAL_GRACE = 30_000;

/** A connection to the hub under one set of credentials. It renews the Lease and watches the hub's CAs. */
export class Session {
  readonly credentials: HubCredentials;
  readonly access: HubSession;
  /** The hub answers the certificate with 401. */
  rejected = false;
  /** The CAs that the hub publishes in `hub-trust`. Cleared once `HubConnection` has processed them. */
  handedOut: string | undefined;
  readonly #end = new AbortController();

  constructor(credentials: HubCredentials, options: SessionOptions) {
    const { route, cluster } = credentials;
    const { signal } = this.#end;
    setMaxListeners(0, signal);
    this.credentials = credentials;
    this.access = { client: options.dial(route, credentials), cluster, namespace: hubNamespaceOf(cluster), signal };
    this.#beat(options);
    this.#watchTrust(this.access.client, options);
  }

  end(): void {
    this.#end.abort();
    setTimeout(() => this.access.client.close(), GRACE).unref();
  }

  #beat({ heartbeatInterval: interval, reporter, onChange }: SessionOptions): void {
    const { route, cluster } = this.credentials;
    void keepHeartbeat(this.access, {
      interval,
      onBeat: () => {
        this.rejected = false;
        if (!reporter.clear(TOPIC)) return;
        reporter.news('HubReached', `The hub at ${route.server} hears this agent again.`);
        onChange();
      },
      onError: (error) => {
        reporter.fault(TOPIC, hubFault(error, { route, cluster, login: this.credentials }));
        if (this.rejected || !isUnauthorized(error)) return;
        this.rejected = true;
        onChange();
      },
    });
  }

  // Errors are ignored here: whatever breaks this watch also breaks the heartbeat, which reports it.
  #watchTrust(client: KubeClient, { onChange }: SessionOptions): void {
    const { namespace, signal } = this.access;
    const backoff = { first: 250, longest: 30_000 };
    const trust = new Informer(client, ConfigMap, { namespace, fieldSelector: `metadata.name=${HUB_TRUST}`, backoff });
    trust.onChange((_, after) => {
      this.handedOut = after?.data?.[HUB_TRUST_KEY];
      onChange();
    });
    trust.start(signal).catch(() => undefined);
  }
}

/** Renews the cluster's Lease on the hub until the session ends. */
export async function keepHeartbeat({ client, namespace, signal }: HubSession, heartbeat: Heartbeat): Promise<void> {
  const { interval } = heartbeat;
  const terms = { holderIdentity: hostname(), leaseDurationSeconds: Math.ceil((interval * BEATS_TO_A_LEASE) / 1000) };
  // One request that hangs must leave time for another before the Lease is stale.
  const call = { signal, timeout: Math.max(interval / 2, 5000) };
  let failures = 0;
  let refusedSince: number | undefined;
  while (!signal.aborted) {
    try {
      // A Lease's times must have exactly six decimals.
      const renewTime = new Date().toISOString().replace('Z', '000Z');
      await client.patch(Lease, { namespace, name: AGENT_LEASE }, { spec: { ...terms, renewTime } }, call);
      [failures, refusedSince] = [0, undefined];
      heartbeat.onBeat();
    } catch (error) {
      if (signal.aborted) return;
      failures++;
      // A starting API server refuses everyone until it has read its roles, so only a lasting refusal is reported.
      refusedSince = isApiError(error, 403, 404) ? (refusedSince ?? performance.now()) : undefined;
      const grace = Math.min(interval * BEATS_TO_A_LEASE, LONGEST_REFUSAL_GRACE);
      if (refusedSince === undefined || performance.now() - refusedSince > grace) heartbeat.onError(error);
    }
    const jittered = interval * (0.875 + Math.random() / 4);
    await pause(failures > 0 ? backoffDelay({ first: 250, longest: interval }, failures) : jittered, signal);
  }
}
