import { boundReport, orderReportOf, type AgentState } from '@beachhead/agents';
import { messageOf, REPORT_LIMITS, sameJson, WorkQueue } from '@beachhead/core';
import type { Logger, OrderReport, ReleaseOrder, ReportedEvent } from '@beachhead/core';
import type { ReleaseEvent } from '@beachhead/releases';
import { randomUUID } from 'node:crypto';
import type { OrderWatch } from './order-watch.ts';

interface ReporterOptions {
  log: Logger;
  watch(): OrderWatch | undefined;
  /** The agent's state for that order. Undefined while there is nothing to report. */
  findings(order: ReleaseOrder): Omit<AgentState, 'agentVersion' | 'events'> | undefined;
}

/** Milliseconds for which changes are gathered into one write. */
const DEBOUNCE = 300;
const BACKOFF = { first: 500, longest: 10_000 };

/** Keeps the order's status up to date, in batched writes. During an outage it buffers only the latest events. */
export class OrderReporter {
  readonly #options: ReporterOptions;
  readonly #queue = new WorkQueue({ concurrency: 1, backoff: BACKOFF, run: () => this.#report() });
  #unsent: ReportedEvent[] = [];

  constructor(options: ReporterOptions) {
    this.#options = options;
  }

  wake(): void {
    this.#queue.addAfter('report', DEBOUNCE);
  }

  announce(release: string, event: ReleaseEvent): void {
    const { type, reason, message } = event;
    this.#options.log.info('Something happened to a release', { release, reason, detail: message });
    this.#unsent = [...this.#unsent, { id: randomUUID(), release, type, reason, message }].slice(-REPORT_LIMITS.events);
    this.wake();
  }

  forget(): void {
    this.#unsent = [];
  }

  stop(): Promise<void> {
    return this.#queue.stop();
  }

  async #report(): Promise<void> {
    const watch = this.#options.watch();
    const order = watch?.order;
    const findings = order && this.#options.findings(order);
    if (!watch || !order || !findings || watch.session.signal.aborted) return;
    const events = this.#unsent;
    const agentVersion = process.env.BEACHHEAD_VERSION ?? 'unknown';
    const report = nextReport(order.status, { ...findings, agentVersion, watchesHealth: true, events });
    try {
      if (!sameJson(report, order.status)) await watch.report(order, report);
    } catch (error) {
      this.#options.log.warn('Cannot report to the hub', { error: messageOf(error) });
      throw error;
    }
    this.#unsent = this.#unsent.filter((event) => !events.includes(event));
  }
}

/**
 * The report that follows `previous`. A release that this process has not checked yet keeps its previous status, so
 * that a restart does not change the report.
 */
export function nextReport(previous: OrderReport | undefined, findings: AgentState): OrderReport {
  const before = boundReport(previous);
  const told = new Set(before.events?.map(({ id }) => id));
  const events = [...(before.events ?? []), ...(findings.events ?? []).filter(({ id }) => !told.has(id))];
  const report = orderReportOf({ ...findings, events });
  if (!findings.taken) return findings.stopped ? report : { ...report, releases: before.releases };

  const releases = report.releases?.map((now) => {
    if (now.state !== 'Unchecked') return now;
    return before.releases?.find(({ release, id }) => release === now.release && id === now.id) ?? now;
  });
  return boundReport({ ...report, releases });
}
