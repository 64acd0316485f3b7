// Reading and writing manifests
export { itemsOf, parseManifest } from './manifest/parse-manifest.ts';
export { documentsIn } from './manifest/yaml-documents.ts';
export { manifestOf } from './manifest/write-manifest.ts';
export { mapImages } from './manifest/images.ts';
export { groupOf, identityOf, isCrd, isCustom, isNamespace, isSameKind, isSecret } from './manifest/kinds.ts';
export { type KindName, kindsDefinedBy } from './manifest/kinds.ts';

// Finding, applying and pruning
export { type Access, atServedVersion, findLive, type Found, placed } from './live/find-live.ts';
export { applyObject, type ApplyOptions, recreate } from './apply/apply-object.ts';
export { isAutoscaled } from './apply/controlled-fields.ts';
export { Ownership } from './live/field-ownership.ts';
export { causeOf, concerning, isPassing, ObjectError } from './apply/object-error.ts';
export { awaitGone, holdsObjects, pruneObjects } from './apply/prune.ts';

// Health
export { awaitHealth, type HealthOptions, type Unhealthy } from './health/await-health.ts';
export { awaitCompletion, runsToCompletion } from './health/completion.ts';
export { type CheckOptions, followChecks } from './health/check-watch.ts';
export { canDegrade, isInert } from './health/object-health.ts';
export { podFailureOf } from './health/pod-rules.ts';

// Drift
export { amountOf } from './drift/comparison.ts';
export { DriftGuard } from './drift/drift-guard.ts';
export type { DriftOwner } from './drift/object-guard.ts';
export type { DriftOptions } from './drift/object-guard.ts';
export { fieldsUndoneBy, isAsApplied } from './drift/reapplication.ts';
export { type Marks, wantedObject } from './drift/wanted-object.ts';

// Checks of the user's own
export { judgeByScripts, type Scripts } from './checks/judge-by-scripts.ts';
export { generateByScript } from './checks/generate-by-script.ts';
export * from './deprecated.ts';
