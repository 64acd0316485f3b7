import { LocalChart, whenAborted } from '@beachhead/core';
import type { AnyObject, EventReport, KubeClient, KubeObject } from '@beachhead/core';
import { awaitHealth, DriftGuard, identityOf, type Unhealthy } from '@beachhead/objects';
import { CHART_LABEL, isMadeBy, type Owner } from '../objects/marks.ts';

interface MonitorOptions {
  client: KubeClient;
  owner: Owner;
  entries: KubeObject[];
  onEvent(this: void, event: EventReport): void;
  /** Called when one of the public fields has changed. */
  onChange(this: void): void;
}

/** Repairs the objects of one applied render and follows their health, in the background, until `stop`. */
export class Monitor {
  /** Undefined until every object has been read. */
  health?: Unhealthy | 'healthy';
  /** By identity, the UID that each object was last seen with. A repair may have recreated the object. */
  readonly uids: Map<string, string | undefined>;
  /** By identity, other people's objects that have taken the place of the chart's. */
  readonly conflicts: Map<string, KubeObject> = new Map();
  readonly #options: MonitorOptions;
  readonly #stopped = new AbortController();
  readonly #firstHealth = new AbortController();
  readonly #guard: DriftGuard;

  constructor(objects: AnyObject[], options: MonitorOptions) {
    const { client, owner, entries, onEvent, onChange } = options;
    const scope = { namespace: owner.chart.metadata.namespace ?? '', labelSelector: CHART_LABEL };
    this.#options = options;
    this.uids = new Map(entries.map((entry) => [identityOf(entry), entry.metadata.uid]));
    this.#guard = new DriftGuard(objects, {
      ...{ client, onEvent, onChange },
      keeper: {
        ...scope,
        fieldManager: client.fieldManager,
        wayOut: 'annotate the object with projectsveltos.io/driftDetectionIgnore',
        isInForce: (signal) => this.#isInForce(signal),
        owns: (live) => this.#owns(live),
      },
    });
    awaitHealth(objects, {
      ...{ ...scope, client, signal: this.#stopped.signal },
      onHealthy: () => this.#learn('healthy'),
      onUnhealthy: (unhealthy) => this.#learn(unhealthy),
    }).catch(() => undefined);
  }

  get drift(): DriftGuard['unrepaired'] {
    return this.#guard.unrepaired;
  }

  /** Resolves once `health` is known. */
  firstHealth(): Promise<void> {
    return whenAborted(this.#firstHealth.signal);
  }

  /** Resolves when no repair is under way. */
  stop(): Promise<void> {
    this.#stopped.abort();
    return this.#guard.stop();
  }

  #learn(health: Unhealthy | 'healthy'): void {
    this.health = health;
    this.#firstHealth.abort();
    this.#options.onChange();
  }

  // Asks the API server: in a foreground deletion, objects may be collected before the cache shows the deletion.
  async #isInForce(signal: AbortSignal): Promise<boolean> {
    const { client, owner } = this.#options;
    const now = await client.get(LocalChart, owner.chart.metadata, { signal });
    return now?.metadata.uid === owner.chart.metadata.uid && !now?.metadata.deletionTimestamp;
  }

  #owns(live: AnyObject): boolean {
    const { apiVersion, kind } = live;
    const { name, namespace, uid, labels, annotations } = live.metadata;
    const identity = identityOf(live);
    const known = uid === this.uids.get(identity);
    const own = known || isMadeBy(live, this.#options.owner);
    const changed = own ? !known || this.conflicts.has(identity) : !this.conflicts.has(identity);
    if (own) {
      this.uids.set(identity, uid);
      this.conflicts.delete(identity);
    } else {
      this.conflicts.set(identity, { apiVersion, kind, metadata: { name, namespace, labels, annotations } });
    }
    if (changed) this.#options.onChange();
    return own;
  }
}
