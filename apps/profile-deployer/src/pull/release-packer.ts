import { packExtras, packValues, type PublishedRelease } from '@beachhead/agents';
import { BackgroundTasks, Failure, messageOf, progressing, retry } from '@beachhead/core';
import { ORDER_NOT_PUBLISHED, releaseKeyOf, type DeployStep, type RollbackStep } from '@beachhead/profiles';
import type { ChartArchive, ReleaseSource, ReleaseValues } from '@beachhead/releases';
import { readFileSync } from 'node:fs';
import type { ParcelReferences } from './next-order.ts';
import type { ParcelStore } from './parcel-store.ts';

type PackedStep = DeployStep | RollbackStep;

/** Puts the charts and values of one cluster's releases in its parcel store. */
export class ReleasePacker {
  readonly #store: ParcelStore;
  readonly #charts = new BackgroundTasks<ChartArchive>();
  readonly #values = new BackgroundTasks<ReleaseValues>();
  readonly #onChange: () => void;

  /** `onChange` is called when a chart fetch or a values render ends, with or without success. */
  constructor(store: ParcelStore, onChange: () => void) {
    this.#store = store;
    this.#onChange = onChange;
  }

  /** When the latest fetch that has no outcome yet began, by `performance.now()`. */
  get latestUnanswered(): number {
    const tasks = [...this.#charts.all, ...this.#values.all];
    return Math.max(...tasks.flatMap(({ outcome, createdAt }) => (outcome ? [] : createdAt)));
  }

  keepOnly(keys: ReadonlySet<string>): void {
    this.#charts.keepOnly(keys);
    this.#values.keepOnly(keys);
  }

  /**
   * A step's parcels, or why there are none yet. Published parcels are reused where possible, so that a restart fetches
   * and renders nothing, and random values stay as they are.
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
    const chart = oldChart || (source && this.#fetch(this.#charts, key, id, (signal) => source.chart(signal)));
    const render = source?.values?.bind(source);
    const rendered = mustRender ? render && this.#fetch(this.#values, key, id, render) : step;
    if (chart instanceof Failure) return chart;
    if (rendered instanceof Failure) return rendered;
    if (!rendered) return progressing('rendering its values');
    if (!chart) return progressing('fetching its chart');

    // An unrendered step can only guess which values are secret, so the published paths take precedence.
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

  /** Undefined until there is an outcome. A failure is returned while it is retried, and a new digest starts over. */
  #fetch<T>(
    tasks: BackgroundTasks<T>,
    key: string,
    digest: string,
    get: (signal: AbortSignal) => Promise<T>,
  ): T | Failure | undefined {
    const work = { digest, run: (signal: AbortSignal) => get(signal), onEnd: this.#onChange, retries: true };
    return (tasks.get(key, digest) ?? tasks.start(key, work)).outcome;
  }
}

export function publishingFailureOf(what: string, error: unknown): Failure {
  if (error instanceof Failure) return error;
  // The parcel's name is left out, since it would change the message with each new value.
  const cause = messageOf(error).replace(/parcel-[0-9a-f]{64}/g, 'parcel-…');
  const fix = "Check that agent-manager runs, and that nothing limits the cluster's hub namespace.";
  return retry(ORDER_NOT_PUBLISHED, `cannot publish ${what}: ${cause}. ${fix}`);
}

function hasValuesOf(published: PublishedRelease, { digest, valuesDigest }: PackedStep): boolean {
  return published.digest === digest || (valuesDigest !== undefined && published.valuesDigest === valuesDigest);
}

// For a changed step, both the owner and the archive's digest must match: knowing a digest must not give access to
// another profile's chart, and a URL may serve other bytes by now.
function hasChartOf(published: PublishedRelease, { digest, chart, owner }: PackedStep): boolean {
  return published.digest === digest || (published.owner === owner && published.archive.digest === chart.digest);
}
