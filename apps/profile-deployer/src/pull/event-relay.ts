import type { OrderReport, ReportedEvent } from '@beachhead/core';

const WINDOW = 60_000;
const MOST_PER_WINDOW = 100;

/** Picks the new events from an agent's reports, with a rate limit so that no site can flood the hub. */
export class EventRelay {
  #known: Set<string>;
  #window = { start: -Infinity, count: 0 };

  /** The events of the first report are assumed to have been recorded by an earlier process. */
  constructor(first: OrderReport | undefined) {
    this.#known = idsIn(first);
  }

  newsIn(report: OrderReport | undefined, now: number = performance.now()): ReportedEvent[] {
    if (!report?.events?.length) return [];
    if (now - this.#window.start > WINDOW) this.#window = { start: now, count: 0 };
    const news = report.events.filter(({ id }) => !this.#known.has(id)).slice(0, MOST_PER_WINDOW - this.#window.count);
    this.#known = idsIn(report);
    this.#window.count += news.length;
    return news;
  }
}

function idsIn(report: OrderReport | undefined): Set<string> {
  return new Set(report?.events?.map(({ id }) => id));
}
