export { canDegrade as canFallSick } from './health/object-health.ts';
export { podFailureOf as podTroubleOf } from './health/pod-rules.ts';
export type { DriftOwner as Keeper } from './drift/object-guard.ts';
