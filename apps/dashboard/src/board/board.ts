import { whenAborted, withDeadline } from '@beachhead/core';
import { inert } from '@beachhead/fleet';
import type { HubState, Overview, Row, Update } from '../protocol.ts';
import { attentionOf } from './attention.ts';
import { rolloutSummary } from './details.ts';
import { labelsOf, NotThere, type FleetView } from './fleet-view.ts';
import { rowOf } from './rows.ts';

/** A value, and the version of the board in which it last changed. */
interface Dated<T> {
  value: T;
  json: string;
  version: number;
}

/** The state that every open page shows. Each part has a version, so that a page gets only what has changed. */
export class Board {
  #version = 1;
  #hub: HubState;
  #view: FleetView | undefined;
  #overview: Dated<Overview | null> | undefined;
  #keys: Dated<string[]> | undefined;
  #rows = new Map<string, Dated<Row>>();
  readonly #waiting = new Set<() => void>();

  constructor(hub: HubState) {
    this.#hub = hub;
  }

  get hub(): HubState {
    return this.#hub;
  }

  get view(): FleetView {
    if (!this.#view) throw new NotThere('The hub has not been read.');
    return this.#view;
  }

  show(hub: HubState, view: FleetView | undefined): void {
    const version = ++this.#version;
    const dated = <T>(value: T, last: Dated<T> | undefined): Dated<T> => {
      const json = JSON.stringify(value);
      // Sanitized: statuses quote charts and servers, whose control characters could reorder the page's text.
      return last?.json === json ? last : { value: inert(value), json, version };
    };
    const rows = view?.report.clusters.map((cluster) => rowOf(cluster, labelsOf(view, cluster))) ?? [];
    this.#hub = inert(hub);
    this.#view = view;
    this.#overview = dated(view ? overviewOf(view) : null, this.#overview);
    this.#rows = new Map(rows.map((row) => [row.key, dated(row, this.#rows.get(row.key))]));
    this.#keys = dated([...this.#rows.keys()], this.#keys);
    for (const wake of this.#waiting) wake();
  }

  /** The changes since `version`. If there are none, it waits for one for up to `patience` milliseconds. */
  async since(version: number, patience: number, signal: AbortSignal): Promise<Update> {
    if (version === this.#version) await withDeadline(patience, signal, (limit) => this.#nextVersion(limit));
    const unseen = <T>(part: Dated<T> | undefined): T | undefined =>
      part && part.version > version ? part.value : undefined;
    return {
      version: this.#version,
      hub: this.#hub,
      overview: unseen(this.#overview),
      keys: unseen(this.#keys),
      rows: [...this.#rows.values()].flatMap((row) => unseen(row) ?? []),
    };
  }

  async #nextVersion(limit: AbortSignal): Promise<void> {
    let wake = (): void => undefined;
    await Promise.race([new Promise<void>((resolve) => this.#waiting.add((wake = resolve))), whenAborted(limit)]);
    this.#waiting.delete(wake);
  }
}

function overviewOf(view: FleetView): Overview {
  const { charts, warnings } = view.report;
  const rollouts = view.rollouts.map((rollout) => rolloutSummary(view, rollout));
  return { attention: attentionOf(view), rollouts, charts, warnings };
}
