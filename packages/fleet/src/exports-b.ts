export { readHistory, type ClusterHistory, type HistoryItem } from './history/read-history.ts';
export type { FleetCluster } from './status/clusters.ts';
