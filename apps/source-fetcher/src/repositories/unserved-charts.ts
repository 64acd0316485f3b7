import { defineIndex, findCondition, HelmChart, keyOf } from '@beachhead/core';
import type { Condition, HelmRepository, Hub } from '@beachhead/core';

/** The reason on a chart whose repository's index is not in the store. */
export const INDEX_LOST = 'NoSourceArtifact';

const SOONEST = 1000;

/** A chart's failure, if a newer index might fix it. A stalled chart has a bad spec instead. */
function indexFailureOf({ spec, status }: HelmChart): Condition | undefined {
  const failed = findCondition(status?.conditions, 'FetchFailed');
  const curable = failed?.reason === 'InvalidChartReference' || failed?.reason === INDEX_LOST;
  return curable && !spec.suspend && !findCondition(status?.conditions, 'Stalled') ? failed : undefined;
}

const unservedByRepository = defineIndex(HelmChart, (chart) =>
  indexFailureOf(chart) ? [keyOf({ namespace: chart.metadata.namespace, name: chart.spec.sourceRef.name })] : [],
);

/**
 * When to download the index again for charts that it cannot serve: at once, and then after as long as the chart has
 * been failing. This backoff needs no state, and so survives a restart.
 */
export function nextLookForCharts(repository: HelmRepository, hub: Hub): number | undefined {
  const charts = hub.find(unservedByRepository, keyOf(repository.metadata), {
    wakeOn: (before, after) => indexFailureOf(before)?.observedGeneration !== indexFailureOf(after)?.observedGeneration,
  });
  const waits = charts.map((chart) => Date.now() - Date.parse(indexFailureOf(chart)?.lastTransitionTime ?? ''));
  return waits.length > 0 ? Math.max(SOONEST, Math.min(...waits)) : undefined;
}
