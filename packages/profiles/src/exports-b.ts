export { type ChartInSource, chartInSourceOf } from './order/intent/flux-source-url.ts';
export { asksForVerification } from './order/intent/verification.ts';
