import { AGENT_LEASE, hubNamespaceOf, type ClusterIdentity } from '@beachhead/agents';
import {
  keyOf,
  Lease,
  retry,
  type Failure,
  type KubeClient,
  type OrderContext,
  type ReleaseOrder,
} from '@beachhead/core';
import { ORDER_NOT_PUBLISHED, releaseKeyOf, type ReleaseStatus, type ReleaseStep } from '@beachhead/profiles';
import type { Reachability, ReleaseDriverOptions } from '@beachhead/releases';
import type { Driver, Failing, Sources } from '../driver.ts';
import { agentReachabilityOf, timeAgentLease, type AgentLease } from './agent-status.ts';
import { trimLease, type AgentWatch, type WithWriteTime, type Topic } from './agent-watch.ts';
import { EventRelay } from './event-relay.ts';
import { OrderPublisher, type PublishRequest } from './order-publisher.ts';
import type { PublishingQueue } from './publishing-queue.ts';
import { observationIn, stepStatusOf } from './step-status.ts';

/** What the pull-mode drivers of one process share. */
export interface PullParts {
  client: KubeClient;
  watch: AgentWatch;
  queue: PublishingQueue;
}

type Listeners = Pick<ReleaseDriverOptions, 'onChange' | 'onEvent'>;

/** How many `isHeardSince` questions are tracked. There is one for each rollout whose soak is ending. */
const REMEMBERED_QUESTIONS = 50;
const HANDING_BACK = 'waiting for the agent to hand the cluster back, or for its Lease to lapse';

/** Drives a cluster through its agent: it publishes the order in the background, and reads the agent's report. */
export class PullDriver implements Driver {
  readonly #cluster: ClusterIdentity;
  readonly #namespace: string;
  readonly #parts: PullParts;
  readonly #listeners: Listeners;
  readonly #publisher: OrderPublisher;
  readonly #lease: AgentLease;
  readonly #events: EventRelay;
  readonly #leave: (() => void)[];
  #work?: PublishRequest | 'withdrawal';
  #publishing?: Promise<void>;
  /** For each `isHeardSince` question, the Lease as it was when the question was first asked. */
  readonly #questions = new Map<string, WithWriteTime<Lease> | undefined>();
  #awaitsRenewal = false;
  #creating = false;

  constructor(cluster: ClusterIdentity, parts: PullParts, listeners: Listeners) {
    const { client, watch, queue } = parts;
    const namespace = hubNamespaceOf(cluster);
    [this.#cluster, this.#namespace, this.#parts, this.#listeners] = [cluster, namespace, parts, listeners];
    const schedule = (delay?: number): void => queue.schedule(namespace, delay);
    this.#publisher = new OrderPublisher({ client, watch, namespace, cluster: keyOf(cluster), schedule });
    const reread = (): Promise<WithWriteTime<Lease> | undefined> =>
      client.get(Lease, { namespace, name: AGENT_LEASE }).then((lease) => lease && trimLease(lease));
    this.#lease = timeAgentLease(watch.leaseIn(namespace), reread, listeners.onChange);
    this.#events = new EventRelay(this.#stored?.status);
    this.#leave = [
      watch.listen(namespace, (topic) => this.#onWatchEvent(topic)),
      queue.enrol(namespace, { tenant: cluster.namespace, run: () => this.#run() }),
    ];
  }

  get reachability(): Reachability | undefined {
    if (this.#work === 'withdrawal') return undefined;
    const unpublished = this.#hubFault ?? (this.#stored ? undefined : this.#publisher.failure);
    return agentReachabilityOf({ cluster: this.#cluster, lease: this.#lease, report: this.#report, unpublished });
  }

  get siteHold(): string | undefined {
    return this.#work === 'withdrawal' ? undefined : this.#report?.hold;
  }

  /** When the agent last changed its report. */
  get reportedAt(): string | undefined {
    return this.#stored?.heardAt;
  }

  /** Whether the order is withdrawn, and the agent has stopped or is gone. */
  get handedBack(): boolean {
    const stored = this.#stored;
    if (this.#publishing) return false;
    if (!stored) return this.#parts.watch.forbidden.length === 0;
    const { stopped, observedGeneration } = stored.status ?? {};
    const answered = stopped === true && observedGeneration === stored.metadata.generation;
    return stored.spec.withdrawn === true && (answered || this.#lease.state !== 'Held');
  }

  /** While this is set, `follow` is ignored and the published order is withdrawn. */
  set withdrawing(withdrawing: boolean) {
    if (withdrawing === (this.#work === 'withdrawal')) return;
    this.#work = withdrawing ? 'withdrawal' : undefined;
    this.#parts.queue.schedule(this.#namespace);
  }

  follow(steps: readonly ReleaseStep[], sources: Sources, context: OrderContext, failing: Failing): void {
    if (this.#work === 'withdrawal') return;
    this.#work = { steps, sources, failing, context };
    this.#parts.queue.schedule(this.#namespace);
  }

  statusOf(key: string): ReleaseStatus {
    const { failure } = this.#publisher;
    if (this.#work === 'withdrawal') {
      const fault = this.#hubFault ?? failure;
      return fault ? { phase: 'Failed', failure: fault } : { phase: 'Unchecked', detail: HANDING_BACK };
    }
    const published = this.#publisher.publishedStep(key);
    // A new process starts from the published order, so that its first plan matches the previous process's.
    const step = this.#work ? this.#work.steps.find((one) => releaseKeyOf(one) === key) : published;
    if (!step) return observationIn(this.#report, key, published?.id);
    const unpublished = failure ?? (step.action === 'Remove' ? undefined : this.#publisher.failureOf(key, step.digest));
    return stepStatusOf({
      step,
      published,
      generation: this.#stored?.metadata.generation,
      report: this.#report,
      unpublished,
    });
  }

  isHeardSince(question: string): boolean {
    if (!this.#questions.has(question)) this.#questions.set(question, this.#lease.lease);
    for (const old of [...this.#questions.keys()].slice(0, -REMEMBERED_QUESTIONS)) this.#questions.delete(old);
    const heard = this.#questions.get(question) !== this.#lease.lease;
    this.#awaitsRenewal ||= !heard;
    return heard;
  }

  /** Leaves the order as it is. Resolves when no write is under way. */
  async stop(): Promise<void> {
    for (const leave of this.#leave) leave();
    this.#lease.stop();
    await this.#publishing?.catch(() => undefined);
    this.#publisher.stop();
  }

  get #stored(): WithWriteTime<ReleaseOrder> | undefined {
    return this.#parts.watch.orderIn(this.#namespace);
  }

  get #report(): ReleaseOrder['status'] {
    return this.#stored?.status;
  }

  /** Whether the order is only now being created. No status depends on it until the agent has reported. */
  get #isFirstOrder(): boolean {
    const { metadata, status } = this.#stored ?? {};
    return this.#creating && metadata?.generation === 1 && status?.observedGeneration === undefined;
  }

  get #hubFault(): Failure | undefined {
    const { forbidden, orders } = this.#parts.watch;
    const [cause, fix] =
      forbidden.length > 0
        ? [`profile-deployer may not list ${forbidden.join(', ')} in all namespaces`, 'Apply its current RBAC rules']
        : ['the hub lacks the CRD releaseorders.beachhead.dev', 'Run "beachhead install"'];
    if (forbidden.length === 0 && orders.served) return undefined;
    return retry(ORDER_NOT_PUBLISHED, `pull mode cannot work, since ${cause}. ${fix}.`);
  }

  #onWatchEvent(topic: Topic): void {
    if (topic === 'lease') {
      this.#lease.observe(this.#parts.watch.leaseIn(this.#namespace));
      if (this.#awaitsRenewal) this.#listeners.onChange();
      this.#awaitsRenewal = false;
      return;
    }
    this.#parts.queue.schedule(this.#namespace);
    if (topic === 'parcels' || this.#isFirstOrder) return;
    for (const { release, type, reason, message } of this.#events.newsIn(this.#report)) {
      this.#listeners.onEvent?.(release, { type, reason, message });
    }
    this.#listeners.onChange();
  }

  async #run(): Promise<void> {
    const [work, publisher] = [this.#work, this.#publisher];
    if (!work || this.#hubFault) return;
    if (work !== 'withdrawal' && this.#lease.state === 'Missing') return;
    const before = publisher.failureFingerprint;
    this.#creating = !this.#stored;
    try {
      await (work === 'withdrawal' ? publisher.withdraw() : (this.#publishing = publisher.publish(work)));
    } finally {
      this.#publishing = undefined;
      this.#creating = false;
      const overtaken = work !== 'withdrawal' && this.#work === 'withdrawal';
      if (overtaken || publisher.failureFingerprint !== before) this.#listeners.onChange();
    }
  }
}
