export { readHistory, type ClusterHistory, type HistoryItem } from './history/read-history.ts';
export type { FleetCluster } from './status/clusters.ts';
export type { EffectiveValue, ValuesLayer } from './values/effective-values.ts';
export { readValues, type EffectiveValues } from './values/read-values.ts';
