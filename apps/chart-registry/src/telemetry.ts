import { type Logger, messageOf, type Metrics } from '@beachhead/core';
import type { Exchange } from './api/handler.ts';
import type { BundleState } from './bundles/library.ts';

export function exchangeRecorder(metrics: Metrics, log: Logger): (exchange: Exchange) => void {
  const requests = metrics.counter('beachhead_registry_requests_total', 'Requests to the registry', [
    'endpoint',
    'method',
    'code',
  ]);
  return ({ endpoint, method, url, code, error }) => {
    requests.inc({ endpoint, method, code });
    if (error) log.warn('A download ended early', { url, error: messageOf(error) });
    else log.debug('Request', { method, url, code });
  };
}

export function holdingsRecorder(metrics: Metrics): (holdings: readonly BundleState[]) => void {
  const charts = metrics.gauge('beachhead_registry_bundle_charts', 'Chart versions served from a bundle', ['bundle']);
  const refused = metrics.gauge('beachhead_registry_bundle_refused', '1 while a file cannot be served', ['bundle']);
  return (holdings) => {
    charts.reset();
    refused.reset();
    for (const { path: bundle, snapshot, problem } of holdings) {
      charts.set({ bundle }, snapshot?.bundle.charts.length ?? 0);
      refused.set({ bundle }, problem ? 1 : 0);
    }
  };
}
