export * from './exports-a.ts';
export * from './exports-b.ts';
export * from './exports-c.ts';
export { HubRefusal, readHub, readListing, type HubScope } from './hub/read-hub.ts';
export { watchHub, type Sighting } from './hub/watch-hub.ts';
export { Snapshot, placeOf } from './hub/snapshot.ts';
export { chartReportOf, localChartsOf, type ChartReport } from './status/chart-report.ts';
export { clusterDeclarationsIn, declarationTitleOf, multiClusterServicesIn } from './status/declarations.ts';
export { clustersOf, type FleetCluster } from './status/clusters.ts';
export {
  clusterReportOf,
  fleetReportOf,
  warningsOf,
  hasFailed,
  isEmpty,
  type ClusterReport,
  type FleetReport,
} from './status/fleet-report.ts';
export { rolloutsOf, type RolloutReport, type StageMember, type StageReport } from './status/rollout-report.ts';
export { type ServiceReport, type ServiceState } from './status/placement.ts';
export { profileTitleOf } from './status/profile-releases.ts';
export { chooseSubjects, type Choice } from './status/subjects.ts';
export { verdictOn } from './status/verdict.ts';
export { mayPatch, steerablesOf, type Steerable } from './steering/steerable.ts';
export { approveRemoval, heldIn, heldOnHub, type Held } from './steering/held-removals.ts';
export { kindWordsFor, targetOf, type Target, type Verb } from './steering/target.ts';
export { pause, promote, resume, retry } from './steering/verbs.ts';
export { inert } from './text/inert.ts';
export { counted, nameSome, shorten } from './text/phrases.ts';
export { shellWord } from './text/shell-word.ts';
export { shownUrl } from './text/shown-url.ts';
export { diagnoseChart } from './why/chart-diagnosis.ts';
export { diagnose, type Diagnosis, type Link, type ServiceDiagnosis } from './why/diagnosis.ts';
export { withAgent } from './why/read-agent.ts';
