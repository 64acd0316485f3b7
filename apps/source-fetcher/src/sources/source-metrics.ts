import type { KubeObject, Metrics, Outcome } from '@beachhead/core';
import type { Source } from '../store/artifact-store.ts';

interface SourceMetrics {
  record(source: Source, outcome: Outcome<Source>, seconds: number): void;
  forget(source: KubeObject): void;
}

/** Ten bounds in equal ratios, from 10 ms to 30 minutes. */
const BUCKETS = Array.from({ length: 10 }, (_, step) => 0.01 * 180_000 ** (step / 9));

/** The series that Flux's dashboards read. They are per object, so they must be removed when the object is deleted. */
export function sourceMetrics(metrics: Metrics): SourceMetrics {
  const time = metrics.histogram(
    'gotk_reconcile_duration_seconds',
    'Time of a pass',
    ['kind', 'name', 'namespace'],
    BUCKETS,
  );
  const cache = metrics.counter('gotk_cache_events_total', 'Passes that kept or replaced the archive of a HelmChart', [
    'event_type',
    'name',
    'namespace',
  ]);
  return {
    record({ kind, metadata: { name, namespace = '' }, status }, outcome, seconds) {
      time.observe({ kind, name, namespace }, seconds);
      if (kind !== 'HelmChart' || outcome.failure) return;
      const kept = outcome.status?.artifact?.digest === status?.artifact?.digest;
      cache.inc({ event_type: kept ? 'cache_hit' : 'cache_miss', name, namespace });
    },
    forget({ kind, metadata: { name, namespace = '' } }) {
      time.remove({ kind, name, namespace });
      if (kind !== 'HelmChart') return;
      for (const type of ['cache_hit', 'cache_miss']) cache.remove({ event_type: type, name, namespace });
    },
  };
}
