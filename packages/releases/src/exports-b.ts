export type { Verifiers } from './charts/verify-chart.ts';
