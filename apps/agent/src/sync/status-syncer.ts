import {
  countFlag,
  durationFlag,
  Informer,
  isApiError,
  messageOf,
  sameJson,
  StatusReport,
  WorkQueue,
} from '@beachhead/core';
import type { AppContext, Flag, KubeClient, Logger } from '@beachhead/core';
import type { Component, HubSession } from '../component.ts';
import { Collector } from './collector.ts';
import { newestFirst, problem, type ReportStatus } from './report-status.ts';

interface ReporterOptions {
  /** The agent's own cluster. */
  client: KubeClient;
  log: Logger;
  /** The fewest milliseconds between two writes of one report. */
  interval: number;
  /** How many reports are served at once. */
  most: number;
}

interface Assignment {
  /** The UID and generation of the report that it is for. */
  revision: string;
  collector: Collector;
}

const BACKOFF = { first: 250, longest: 15_000 };

export const syncFlags: { statusSyncInterval: Flag<number>; maxStatusSyncs: Flag<number> } = {
  statusSyncInterval: durationFlag('the shortest time between two reports for one StatusSync', '5s'),
  maxStatusSyncs: countFlag('how many StatusSyncs to serve, oldest first; 0 refuses them all', 32, 0),
};

/** Keeps the status of each StatusReport in the cluster's hub namespace equal to what its query finds. */
export class StatusSyncer implements Component {
  readonly #options: ReporterOptions;
  readonly #queue = new WorkQueue({ concurrency: 2, backoff: BACKOFF, run: (name) => this.#report(name) });
  readonly #assignments = new Map<string, Assignment>();
  readonly #restsUntil = new Map<string, number>();
  #hub: { session: HubSession; reports: Informer<StatusReport> } | undefined;

  constructor(options: ReporterOptions) {
    this.#options = options;
  }

  attach(session: HubSession): void {
    const reports = new Informer(session.client, StatusReport, {
      namespace: session.namespace,
      backoff: BACKOFF,
      onError: (error) => this.#options.log.debug('Cannot watch StatusReports', { error: messageOf(error) }),
    });
    const takeOver = (): void => {
      this.#hub = { session, reports };
      // Adding or deleting one report may move another across the --max-status-syncs limit.
      reports.onChange((before, after) =>
        before && after ? this.#queue.add(after.metadata.name) : this.#wakeAll(before),
      );
      this.#wakeAll();
    };
    // It rejects only when the session has ended.
    reports.start(session.signal).then(takeOver, () => undefined);
  }

  async stop(): Promise<void> {
    await this.#queue.stop();
    for (const { collector } of this.#assignments.values()) collector.stop();
  }

  #wakeAll(gone?: StatusReport): void {
    const reports = [...(this.#hub?.reports.store.list() ?? []), ...(gone ? [gone] : [])];
    for (const { metadata } of reports) this.#queue.add(metadata.name);
    for (const name of this.#assignments.keys()) this.#queue.add(name);
  }

  async #report(name: string): Promise<void> {
    // The next session requeues every report.
    if (!this.#hub || this.#hub.session.signal.aborted) return;
    const { session, reports } = this.#hub;
    const report = reports.store.get({ namespace: session.namespace, name });
    const admitted = report && this.#admits(report, reports.store.list());
    const collector = this.#assign(name, admitted ? report : undefined);
    if (!report) return void this.#restsUntil.delete(name);

    const rest = (this.#restsUntil.get(name) ?? 0) - performance.now();
    if (rest > 0) return this.#queue.addAfter(name, rest);
    const findings = collector ? collector.findings : this.#tooMany();
    if (!findings) return;
    // Changes of fields that are not reported are paced too, as each costs a sort of all the objects.
    this.#restsUntil.set(name, performance.now() + this.#options.interval);
    const written = await this.#write(session, report, findings);
    if (written) reports.absorb(written);
  }

  async #write(
    { client, signal }: HubSession,
    report: StatusReport,
    findings: ReportStatus,
  ): Promise<StatusReport | undefined> {
    const { name, uid, generation } = report.metadata;
    const status = { observedGeneration: generation, ...findings };
    if (sameJson(report.status, status)) return undefined;
    const patch = [
      { op: 'test', path: '/metadata/uid', value: uid },
      { op: 'add', path: '/status', value: status },
    ];
    try {
      return await client.patch(StatusReport, report.metadata, patch, { type: 'json', subresource: 'status', signal });
    } catch (error) {
      if (isApiError(error, 404) || signal.aborted) return undefined;
      this.#options.log.warn('Cannot write a StatusReport; will retry', { name, error: messageOf(error) });
      throw error;
    }
  }

  /** The oldest reports are served, so that a new report never evicts a working one. */
  #admits(report: StatusReport, all: readonly StatusReport[]): boolean {
    return all.filter((other) => other !== report && newestFirst(report, other) < 0).length < this.#options.most;
  }

  #assign(name: string, report: StatusReport | undefined): Collector | undefined {
    const revision = `${report?.metadata.uid} ${report?.metadata.generation}`;
    const current = this.#assignments.get(name);
    if (current?.revision === revision) return current.collector;
    current?.collector.stop();
    this.#assignments.delete(name);
    if (!report) return undefined;
    const collector = new Collector(this.#options.client, report.spec, () => this.#queue.add(name));
    this.#assignments.set(name, { revision, collector });
    return collector;
  }

  #tooMany(): ReportStatus {
    const fix = "Delete another, or raise the agent's --max-status-syncs.";
    return problem('Refused', `the agent serves at most ${this.#options.most} StatusSyncs. ${fix}`);
  }
}

export function statusSyncer({ client, log, flags }: AppContext<typeof syncFlags>): Component {
  return new StatusSyncer({ client, log, interval: flags.statusSyncInterval, most: flags.maxStatusSyncs });
}
