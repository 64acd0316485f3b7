import { Gauge, type Registry } from 'prom-client';
import type { Kind } from '../api/kind.ts';
import type { KubeObject, ObjectName } from '../api/object.ts';
import { groupBy } from '../values/group-by.ts';

/** A gauge that is worked out from objects at each scrape. Nothing is kept, so a series goes with its object. */
export interface StateGauge {
  name: string;
  help: string;
  /**
   * Every label that its samples may have, from which the manual is generated. By default, the labels that they do
   * have.
   */
  labels?: readonly string[];
  /** The most series that it may have. The first by their labels are kept [all]. */
  limit?: number;
}

export interface Sample {
  gauge: StateGauge;
  /** Names and single words. One that is undefined or empty is left out. */
  labels: Record<string, string | undefined>;
  value: number;
}

/** An app's caches, for reads that cause no requeue. A kind that no controller reads is empty. */
export interface CachedObjects {
  get<T extends KubeObject>(kind: Kind<T>, name: ObjectName): T | undefined;
  list<T extends KubeObject>(kind: Kind<T>): T[];
  /** Whether `--watch-label-selector` admits the object. */
  selects(this: void, object: KubeObject): boolean;
}

const OMITTED: StateGauge = {
  name: 'beachhead_omitted_series',
  help: 'Series that a metric leaves out to stay within its limit',
  labels: ['metric'],
};

/** The length of the longest `namespace/name`. */
const LONGEST_VALUE = 317;

/** Adds samples to a registry that has none of their gauges. Those with equal labels are summed. */
export function registerSamples(registry: Registry, samples: readonly Sample[]): void {
  const omitted: Sample[] = [];
  for (const [gauge, own] of groupBy(samples, (sample) => sample.gauge)) {
    const series = [...groupBy(own, ({ labels }) => JSON.stringify(wordsOf(labels)))];
    const excess = series.length - (gauge.limit ?? Infinity);
    if (excess > 0) {
      series.sort(([a], [b]) => (a < b ? -1 : 1)).length -= excess;
      omitted.push({ gauge: OMITTED, labels: { metric: gauge.name }, value: excess });
    }
    const labelNames = gauge.labels ?? [...new Set(own.flatMap(({ labels }) => Object.keys(labels)))];
    const metric = new Gauge({ name: gauge.name, help: gauge.help, labelNames, registers: [registry] });
    for (const [, alike] of series) for (const { labels, value } of alike) metric.inc(wordsOf(labels), value);
  }
  if (omitted.length > 0) registerSamples(registry, omitted);
}

// Some values come from annotations that a tenant can edit, and alerts put them into commands for a shell.
function wordsOf(labels: Sample['labels']): Record<string, string> {
  const words: Record<string, string> = {};
  for (const [name, value] of Object.entries(labels)) {
    if (typeof value === 'string' && value) words[name] = value.slice(0, LONGEST_VALUE).replace(/^-|[^\w./-]/g, '_');
  }
  return words;
}
