import { ORDER_NAME } from '@beachhead/agents';
import { Informer, messageOf, ReleaseOrder, sameJson, type Logger, type OrderReport } from '@beachhead/core';
import type { HubSession } from '../component.ts';

const CONFIRM_TIMEOUT = 10_000;

/** The cluster's one ReleaseOrder, for the length of one session. */
export class OrderWatch {
  readonly session: HubSession;
  readonly #informer: Informer<ReleaseOrder>;

  /** `onChange` is told whether the spec is another one. */
  constructor(session: HubSession, log: Logger, onChange: (reordered: boolean) => void) {
    this.session = session;
    this.#informer = new Informer(session.client, ReleaseOrder, {
      namespace: session.namespace,
      fieldSelector: `metadata.name=${ORDER_NAME}`,
      // The Lease's renewal tells the operator of an outage.
      onError: (error) => log.debug('Cannot watch the order', { error: messageOf(error) }),
    });
    this.#informer.onChange((before, after) => onChange(!isSameOrder(before, after)));
    this.#informer.start(session.signal).catch(() => undefined);
  }

  /** As it was last seen. */
  get order(): ReleaseOrder | undefined {
    return this.#informer.store.get({ namespace: this.session.namespace, name: ORDER_NAME });
  }

  /** Why `taken` may be out of date, if it may. It asks the hub, since a watch is slow to notice a dead link. */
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

  /** Replaces the status of that very order, and never of one that was created in its place. */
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
