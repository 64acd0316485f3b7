export type { Verifiers } from './charts/verify-chart.ts';
export { offlineStallsOf } from './inputs/offline-stalls.ts';
