// Reading a hub
export { DEFAULT_SETTINGS, type ControllerSettings, type SettingOverrides } from './hub/controller-settings.ts';
export { HubRefusal, readHub, type HubScope } from './hub/read-hub.ts';
export { Snapshot, placeOf } from './hub/snapshot.ts';
export { watchHub, type Sighting } from './hub/watch-hub.ts';

// Status
export { chartReportOf, localChartsOf, type ChartReport } from './status/chart-report.ts';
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
export { type DeclarationReport } from './status/named-objects.ts';
export { type ServiceReport, type ServiceState } from './status/placement.ts';
export { profileTitleOf } from './status/profile-releases.ts';
export { rolloutsOf, type RolloutReport, type StageMember, type StageReport } from './status/rollout-report.ts';
export { serviceVersionsOf, type ServiceVersions, type VersionGroup } from './status/service-versions.ts';
export {
  chooseSubjects,
  NothingChosen,
  parseClusterSelector,
  spansNamespaces,
  type Choice,
} from './status/subjects.ts';
export { verdictOn } from './status/fleet-report.ts';

// Why
export { diagnoseChart } from './why/chart-diagnosis.ts';
export { diagnose, type Diagnosis, type Link, type ServiceDiagnosis } from './why/diagnosis.ts';
export { withAgent } from './why/pull-links.ts';

// History
export { readHistory, type ClusterHistory, type HistoryItem } from './history/read-history.ts';

// Values
export type { EffectiveValue, ValuesLayer } from './values/effective-values.ts';
export { readValues, type EffectiveValues } from './values/read-values.ts';

// Plans
export { type ObjectDiff } from './plan/diff/object-diff.ts';
export { planFleet, type FleetPlan, type PlanOptions } from './plan/fleet-plan.ts';
export { ChartArchives } from './plan/overlay/chart-archives.ts';
export { generateProfiles } from './plan/overlay/generated-profiles.ts';
export { HubOverlay } from './plan/overlay/hub-overlay.ts';
export { layOver, type Proposal } from './plan/overlay/proposal.ts';
export { accessIn, repositoryOptionsOf } from './hub/chart-repository.ts';
export { resolveTemplates, templatesIn, type HubSettings } from './plan/overlay/resolved-templates.ts';
export { exitCodeOf, type ChangeGroup, type Outcome } from './plan/planned-change.ts';
export type { PlannedRollout, PlannedStage } from './plan/schedule.ts';
export { type Scratch, withScratchPool } from './plan/scratch-pool.ts';

// Importing releases
export { importReleases, type ClusterImport, type ImportRequest } from './import/import-releases.ts';

// Steering
export { approveRemovals, heldIn, heldOnHub, type Held } from './steering/held-removals.ts';
export { mayPatch, steerablesOf, type Steerable } from './steering/steerable.ts';
export { kindWordsFor, targetOf, type Target, type Verb } from './steering/target.ts';
export { pause, promote, resume, retry } from './steering/verbs.ts';

// Text for people
export { inert } from './text/inert.ts';
export { NAMEABLE_KINDS, parseKindName, wordsFor } from './text/kind-words.ts';
export { counted, nameSome, shorten } from './text/phrases.ts';
export { shellWord } from './text/inert.ts';
export { shownUrl } from './text/inert.ts';
