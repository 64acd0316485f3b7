export { type ChartInSource, chartInSourceOf } from './order/intent/flux-source-url.ts';
