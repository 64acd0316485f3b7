import { ORDER_NAME } from '@beachhead/agents';
import { Informer, messageOf, ReleaseOrder, sameJson, type Logger, type OrderReport } from '@beachhead/core';
import type { HubSession } from '../component.ts';

const CONFIRM_TIMEOUT = 10_000;

/** The cluster's one ReleaseOrder, for the length of one session. */
export class OrderWatch {
  readonly session: HubSession;
  readonly #informer: Informer<ReleaseOrder>;

  /** `onChange` gets true if the order was replaced or its spec changed. */
  constructor(session: HubSession, log: Logger, onChange: (reordered: boolean) => void) {
    this.session = session;
    this.#informer = new Informer(session.client, ReleaseOrder, {
      namespace: session.namespace,
      fieldSelector: `metadata.name=${ORDER_NAME}`,
      // Logged only at debug level, since the heartbeat already reports an outage.
      onError: (error) => log.debug('Cannot watch the order', { error: messageOf(error) }),
    });
    this.#informer.onChange((before, after) => onChange(!isSameOrder(before, after)));
    this.#informer.start(session.signal).catch(() => undefined);
  }

  /** The order as last seen by the watch. */
  get order(): ReleaseOrder | undefined {
    return this.#informer.store.get({ namespace: this.session.namespace, name: ORDER_NAME });
  }

  /** Why `taken` may be stale, or undefined if it is current. Asks the hub, as a watch is slow to see a dead link. */
  async doubt(taken: ReleaseOrder, signal: AbortSignal): Promise<string | undefined> {
    const { client, namespace } = this.session;
    try {
      const live = await client.get(
        ReleaseOrder,
        { namespace, name: ORDER_NAME },
        { signal, timeout: CONFIRM_TIMEOUT },
      );
      if (isSameOrder(live, taken) && !live?.metadata.deletionTimestamp) return undefined;
      return "it stays until the agent has taken the hub's latest order";
    } catch {
      return 'it stays until the agent can ask the hub whether it is still to go';
    }
  }

  /** Replaces the order's status. The UID test keeps it from reaching a recreated order of the same name. */
  async report({ metadata }: ReleaseOrder, report: OrderReport): Promise<void> {
    const { client, signal } = this.session;
    const patch = [
      { op: 'test', path: '/metadata/uid', value: metadata.uid },
      { op: 'add', path: '/status', value: report },
    ];
    const how = { type: 'json', subresource: 'status', signal } as const;
    this.#informer.absorb(await client.patch(ReleaseOrder, metadata, patch, how));
  }
}

// A hub that was restored from a backup may give one generation to two specs.
export function isSameOrder(a: ReleaseOrder | undefined, b: ReleaseOrder | undefined): boolean {
  if (!a || !b) return false;
  return (
    a.metadata.uid === b.metadata.uid && a.metadata.generation === b.metadata.generation && sameJson(a.spec, b.spec)
  );
}
