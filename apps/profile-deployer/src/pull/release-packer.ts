import { packExtras, packValues, type PublishedRelease } from '@beachhead/agents';
import { asFailure, backoffDelay, Failure, messageOf, progressing, retry } from '@beachhead/core';
import { ORDER_NOT_PUBLISHED, releaseKeyOf, type DeployStep, type RollbackStep } from '@beachhead/profiles';
import type { ChartArchive, ReleaseSource, ReleaseValues } from '@beachhead/releases';
import { readFileSync } from 'node:fs';
import type { ParcelReferences } from './next-order.ts';
import type { ParcelStore } from './parcel-store.ts';

type PackedStep = DeployStep | RollbackStep;

/** Puts the charts and values of one cluster's releases in its parcel store. */
export class ReleasePacker {
  readonly #store: ParcelStore;
  readonly #charts: Fetches<ChartArchive>;
  readonly #values: Fetches<ReleaseValues>;

  /** `onChange` is called when a chart or rendered values have come, or have failed to. */
  constructor(store: ParcelStore, onChange: () => void) {
    this.#store = store;
    this.#charts = new Fetches(onChange);
    this.#values = new Fetches(onChange);
  }

  /** When the latest fetch that has no outcome yet began, by `performance.now()`. */
  get latestUnanswered(): number {
    return Math.max(this.#charts.latestUnanswered, this.#values.latestUnanswered);
  }

  keepOnly(keys: ReadonlySet<string>): void {
    this.#charts.keepOnly(keys);
    this.#values.keepOnly(keys);
  }

  /**
   * A step's parcels, or why there are none yet. What is published serves again where it can, so that a restart
   * fetches and renders nothing, and random values stay as they are.
   */
  async pack(
    step: PackedStep,
    published: PublishedRelease | undefined,
    source: ReleaseSource | undefined,
  ): Promise<ParcelReferences | Failure> {
    const [store, key] = [this.#store, releaseKeyOf(step)];
    const oldValues =
      published &&
      hasValuesOf(published, step) &&
      store.holds(published.values) &&
      store.holds(published.extras) &&
      published;
    const oldChart = published && hasChartOf(published, step) && store.holds(published.archive) && published;
    const mustRender = !oldValues && step.unrendered;
    if (oldChart) this.#charts.forget(key);
    if (!mustRender) this.#values.forget(key);

    const id = `${step.digest} ${source?.fingerprint} ${step.retry}`;
    const chart = oldChart || (source && this.#charts.outcomeOf(key, id, (signal) => source.chart(signal)));
    const render = source?.values?.bind(source);
    const rendered = mustRender ? render && this.#values.outcomeOf(key, id, render) : step;
    if (chart instanceof Failure) return chart;
    if (rendered instanceof Failure) return rendered;
    if (!rendered) return progressing('rendering its values');
    if (!chart) return progressing('fetching its chart');

    // A step that is not rendered can only guess which values are secret.
    const secretPaths = (oldValues && step.unrendered && oldValues.secretPaths) || rendered.secretPaths;
    try {
      const bytes = oldValues ? undefined : packValues(rendered.values);
      const values = oldValues ? oldValues.values : bytes && (await store.put(bytes));
      const more = 'extras' in rendered ? rendered.extras : undefined;
      const extras = oldValues ? oldValues.extras : more && (await store.put(packExtras(more)));
      if ('archive' in chart)
        return { values, extras, secretPaths, archive: chart.archive, archiveVersion: chart.archiveVersion };
      const archive = await store.put(this.#read(key, chart));
      return { values, extras, secretPaths, archive, archiveVersion: chart.version };
    } catch (error) {
      return publishingFailureOf('its chart and values', error);
    }
  }

  // The file is our own and in the page cache, so this takes less time than the hashing that follows.
  #read(key: string, { path }: ChartArchive): Buffer {
    try {
      return readFileSync(path);
    } catch (error) {
      this.#charts.forget(key);
      throw error;
    }
  }
}

export function publishingFailureOf(what: string, error: unknown): Failure {
  if (error instanceof Failure) return error;
  // The name of a parcel is no news, and would change the message with each new value.
  const cause = messageOf(error).replace(/parcel-[0-9a-f]{64}/g, 'parcel-…');
  const fix = "Check that agent-manager runs, and that nothing limits the cluster's hub namespace.";
  return retry(ORDER_NOT_PUBLISHED, `cannot publish ${what}: ${cause}. ${fix}`);
}

function hasValuesOf(published: PublishedRelease, { digest, valuesDigest }: PackedStep): boolean {
  return published.digest === digest || (valuesDigest !== undefined && published.valuesDigest === valuesDigest);
}

// To know a digest entitles nobody to another profile's chart, and an address may lead to other bytes by now.
function hasChartOf(published: PublishedRelease, { digest, chart, owner }: PackedStep): boolean {
  return published.digest === digest || (published.owner === owner && published.archive.digest === chart.digest);
}

interface Fetch<T> {
  id: string;
  end: AbortController;
  began: number;
  /** A failure stands while it is retried. */
  outcome?: T | Failure;
  retry?: NodeJS.Timeout;
}

const BACKOFF = { first: 1000, longest: 300_000 };

/** Gets the charts, or the values, of one cluster's releases in the background, so that a slow one holds no worker. */
class Fetches<T> {
  readonly #onChange: () => void;
  readonly #fetches = new Map<string, Fetch<T>>();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** When the latest fetch that has no outcome yet began, by `performance.now()`. */
  get latestUnanswered(): number {
    return Math.max(...[...this.#fetches.values()].flatMap(({ outcome, began }) => (outcome ? [] : began)));
  }

  /** Undefined until there is an outcome. Another `id` starts afresh. */
  outcomeOf(key: string, id: string, get: (signal: AbortSignal) => Promise<T>): T | Failure | undefined {
    const known = this.#fetches.get(key);
    if (known?.id === id) return known.outcome;
    this.forget(key);
    const fetch = { id, end: new AbortController(), began: performance.now() };
    this.#fetches.set(key, fetch);
    void this.#run(fetch, get, 1);
    return undefined;
  }

  forget(key: string): void {
    const fetch = this.#fetches.get(key);
    clearTimeout(fetch?.retry);
    // One that has succeeded has nothing left to end, and an abort is costly.
    if (!fetch?.outcome || fetch.outcome instanceof Failure) fetch?.end.abort();
    this.#fetches.delete(key);
  }

  keepOnly(keys: ReadonlySet<string>): void {
    for (const key of this.#fetches.keys()) if (!keys.has(key)) this.forget(key);
  }

  async #run(fetch: Fetch<T>, get: (signal: AbortSignal) => Promise<T>, attempt: number): Promise<void> {
    const outcome = await get(fetch.end.signal).catch(asFailure);
    if (fetch.end.signal.aborted) return;
    fetch.outcome = outcome;
    if (outcome instanceof Failure && outcome.remedy === 'retry') {
      fetch.retry = setTimeout(() => void this.#run(fetch, get, attempt + 1), backoffDelay(BACKOFF, attempt));
    }
    this.#onChange();
  }
}
