// What profiles, summaries and clusters record
export {
  chartPinsOf,
  confinementOf,
  mayUseChart,
  profileAnnotations,
  releaseKeyOf,
  requirementsOf,
  SHARED_CHART_LABEL,
} from './profile/profile-annotations.ts';
export type { ChartPin, ReleaseName } from './profile/profile-annotations.ts';
export { DISABLED, isDisabledOn, overridesOn } from './profile/entry-settings.ts';
export { profileOn } from './profile/cluster-variants.ts';
export { outageIn, releaseReportsOf, summaryDetails, warningsOf } from './summary/release-report.ts';
export type { Outage, ReleaseReport, SummaryDetails, SummaryReports } from './summary/release-report.ts';
export type { AnyProfile } from './profile/profile-spec.ts';
export {
  clusterUidIn,
  detailsIn,
  profileOwning,
  recordedReleasesOf,
  releasesInStatusOf,
} from './summary/release-report.ts';
export { controlPlaneWaitOf, deniesControlPlane, moveOf, pauseOf } from './clusters/cluster-api.ts';
export { holdOfCluster, isGone, isSveltosCluster, refusalOfCluster, type Cluster } from './clusters/target-cluster.ts';
export {
  AGENT_NOT_JOINED,
  HELD_BY_SITE,
  isInterim,
  NO_AGENT_MANAGER,
  ORDER_NOT_PUBLISHED,
  ORDER_NOT_TAKEN,
} from './clusters/target-cluster.ts';
export { healthIn, healthyFactOf, worstHealthOf, type Health } from './summary/health.ts';
export type { HealthState } from './summary/release-report.ts';
export {
  argumentFor,
  commandFor,
  CONTROLS,
  declarationOf,
  namedOf,
  PAUSE_ANNOTATIONS,
  retryTokenOf,
} from './profile/controls.ts';
export { attempt } from './attempt.ts';

// From a declaration to its profile, and back to its status
export type { Declaration } from './generate/hmc-declaration.ts';
export { clustersSelectedBy, HUB_CLUSTER } from './generate/k0rdent/fleet-placement.ts';
export { type K0rdentDeclaration, leavesOnlyOnMismatch } from './generate/k0rdent/k0rdent-declaration.ts';
export { kcmClaimOn, kcmPresence, MANAGED_BY_K0RDENT } from './reconcile/kcm-presence.ts';
export { isGeneratedFrom, profileNameFor, sourceTitleOf } from './generate/cluster-profile-for.ts';
export {
  apiOf,
  controllerNameIn,
  K0RDENT_REPOSITORY,
  HMC,
  K0RDENT,
  K0RDENT_MANAGED_LABEL,
  K0RDENT_SYSTEM_NAMESPACE,
  SERVICE_APIS,
} from './templates/service-apis.ts';
export type {
  AnyChain,
  AnyDeclaration,
  AnyTemplate,
  ClusterDeclaration,
  FleetDeclaration,
  ServiceApi,
} from './templates/service-apis.ts';
export { declaredBy, generateProfile, servicesListedBy, type Generation } from './generate/generate-profile.ts';
export type { Lookup } from './profile/profile-spec.ts';
export type { Service } from './generate/services/service.ts';
export { variablesIn } from './generate/services/releases.ts';
export { servicesOf } from './generate/services/service.ts';
export {
  clusterCountsOf,
  fleetFailureOf,
  removalObstacleOf,
  rollUpClusters,
  tallyOf,
} from './generate/status/fleet-roll-up.ts';
export type { ClusterRollUp } from './generate/status/fleet-roll-up.ts';
export { profileFailureOf, summaryFailureOf } from './generate/status/fleet-roll-up.ts';
export { healthOfServices, rollUpServices, servicesFailureOf, type ServiceRollUp } from './generate/status/roll-up.ts';
export {
  ABANDON_ANNOTATION,
  abandonmentOf,
  isClusterReason,
  SHARD_UNSERVED,
  targetClusterOf,
  UNREACHABLE,
  WRONG_CLUSTER,
} from './clusters/target-cluster.ts';
export {
  chartOfTemplate,
  defaultChartSpec,
  isOwnChart,
  isSharedChart,
  ownSourceNameOf,
  mayHoldChartsFor,
  ownChart,
  ownChartSpecOf,
  spareNameOf,
  sharedChart,
  sharedChartNameOf,
} from './templates/template-chart.ts';
export type { Defaults } from './templates/template-chart.ts';
export {
  filesOfTemplate,
  isChartTemplate,
  usesHelmChart,
  sourceOfTemplate,
  statusOfSource,
  templateFailureOf,
  type TemplateSource,
} from './templates/template-source.ts';
export { templatesUsedBy, templateUsesOf } from './templates/template-use.ts';
export { chainFailureOf } from './templates/upgrade-paths.ts';
export { isPausedByDeclaration, pausePatchFor } from './profile/controls.ts';
export { hasProxyTemplates, proxyProfileFor } from './proxies/proxy-profile-for.ts';
export { proxyMetadataFor, proxySourcesFor } from './proxies/proxy-sources.ts';

// From profiles to what one cluster should run
export { type ClusterName, hasTerms, namedClustersOf, selectorOf, targetsCluster } from './profile/cluster-targets.ts';
export { needsClusterValues, type ClusterValues } from './intent/cluster-values.ts';
export { isTemplate } from './intent/release-request.ts';
export { chartsOn, fieldTemplatesOf, withClusterValues, withFields } from './intent/cluster-values.ts';
export { entriesOf, type Feature, featureOf, type ObjectSource, type ProfileEntry } from './profile/profile-entries.ts';
export { intentOf, withRenderedEntry } from './intent/profile-intent.ts';
export type { ChartIntent } from './intent/release-request.ts';
export { constraintFaultOf } from './intent/entry-requirements.ts';
export { templateResourcesFailureOf } from './intent/refusals.ts';
export { type ChartInSource, chartInSourceOf } from './intent/flux-source-url.ts';
export { asksForVerification } from './intent/verification.ts';
export { requestDigestOf } from './intent/release-request.ts';
export { fitsPattern, isTarget, targetFaultOf } from './intent/object-target.ts';
export { stepsOfTargetPath, withValueAt } from './intent/target-path.ts';
export { MOST_PATCHES, patchWarningsOf, unmatchedBitsOf } from './plan/unmatched-patches.ts';
export { type Candidate, enabledChartsOf, isUnnamed, wantsCluster } from './plan/ownership.ts';
export { amendPlan, planCluster, type ClusterFacts } from './plan/plan-cluster.ts';
export type { ClusterPlan, ProfilePlan } from './plan/profile-steps.ts';
export { observedIn } from './plan/driver-steps.ts';
export { isOverriddenByDesign, OVERRIDDEN, type Step } from './plan/profile-steps.ts';
export type {
  ClusterOrder,
  DriftExclusion,
  OrderedChart,
  OrderedRelease,
  ReleaseExtras,
  ReleaseRequest,
  Removal,
} from './steps/release-order.ts';
export {
  deployStepOf,
  goalOfStep,
  holdOn,
  orderOfSteps,
  plannedHold,
  removeStepOf,
  sameGoal,
  stepsIn,
} from './steps/release-step.ts';
export type {
  DeployStep,
  Hold,
  HoldReason,
  PlannedHold,
  ReleaseStatus,
  ReleaseStep,
  RemoveStep,
  RollbackStep,
  StepFacts,
} from './steps/release-step.ts';
export { dependenciesFirst } from './intent/graph.ts';
export { profilesReaching } from './plan/prerequisites.ts';
export {
  changeOf,
  describeChange,
  isAdopted,
  isDowngrade,
  type LiveRelease,
  type ReleaseChange,
} from './plan/release-change.ts';

// Holds that a plan passes through
export { type WindowState, windowFaultOf, windowStateOf } from './clusters/maintenance-window.ts';
export { gateRestore } from './holds/restore-gate.ts';
export { gateTwins, registrationIdOf, type TwinClaim } from './holds/twin-gate.ts';
export { gateWindow, OUTSIDE_WINDOW } from './holds/window-gate.ts';

// Metrics
export { exampleClusterOf, fleetDeclarationSample } from './declaration-sample.ts';

// Rollouts
export { rolloutStatusOf } from './rollout/rollout-status.ts';
export { nextWave } from './rollout/next-wave.ts';
export { stagesOf } from './rollout/stages.ts';
export type { RolloutCluster } from './rollout/wave.ts';
export { admissionsIn, AWAITING_ROLLOUT, gateRollout } from './rollout/rollout-gate.ts';
export { rolloutFaultOf, rolloutPolicyOf } from './profile/rollout-policy.ts';
export { firstRecordOf, rolloutRecordOf, rolloutStateOf, turnOf } from './rollout/rollout-record.ts';
export { decideRollout, type RolloutTarget } from './rollout/decide-rollout.ts';
export { explainedByRollout, rolloutReasonOf } from './rollout/rollout-record.ts';
export type { RolloutRecord, RolloutState } from './rollout/rollout-record.ts';

// The removal guard
export {
  APPROVAL_ANNOTATION,
  approvedTicketsOf,
  chartOnRecord,
  REMOVALS_ANNOTATION,
  pendingRemovalsOf,
  pendingRemovalsText,
} from './removals/pending-removals.ts';
export type { PendingRemoval } from './removals/pending-removals.ts';
export { heldRemovalFailureOf, heldRemovalsIn, REMOVAL_HELD, removalHoldOf } from './removals/pending-removals.ts';
export type { HeldRemoval } from './removals/pending-removals.ts';
export {
  admitRemoval,
  removalBudgetIn,
  removalBudgetText,
  type RemovalLimit,
  type RemovalRequest,
} from './removals/removal-budget.ts';
export { chartOfStep, chartsLeaving } from './removals/pending-removals.ts';

// Earlier names and shapes
export * from './deprecated.ts';

// Reconcile steps of the controllers, which `beachhead plan` runs too
export { candidatesFor, findProfile, isCurrent } from './reconcile/clusters/candidates.ts';
export { clustersLosing, hasLostItsFleet } from './reconcile/clusters/leaving-clusters.ts';
export {
  clusterKeyOf,
  clusterNameOf,
  clusterOfSummary,
  historyNameOf,
  kindOfCluster,
  kindOfProfile,
  profileKeyOf,
  shortenedName,
  SUMMARIES_BY_CLUSTER,
  SUMMARIES_BY_PROFILE,
  summaryNameOf,
} from './clusters/object-keys.ts';
export { twinClaimsOn } from './reconcile/clusters/twin-claims.ts';
export {
  applyProfile,
  type DeclarationGroup,
  removeProfile,
  summariesOf,
  yieldProfile,
} from './reconcile/declarations/generated-profile.ts';
export {
  applyProxyProfile,
  isHeldByCaaph,
  keepProxySources,
  removeProxyProfile,
} from './reconcile/declarations/proxy-profile.ts';
export { chartStatusOf, checkTemplate, invalidBecause } from './reconcile/templates/check-template.ts';
export { chartFactsOf, type ChartFacts } from './reconcile/templates/check-template.ts';
export { provideTemplates } from './reconcile/templates/provide-templates.ts';
export { hasOwnRepository, resolveChart } from './reconcile/templates/resolve-chart.ts';
export { templateGroupsOf, type TemplateGroup } from './reconcile/templates/provide-templates.ts';
export { type WritingPass } from './reconcile/writing-pass.ts';
export { REMOVAL_BUDGET, type RemovalBudget } from './removals/removal-budget.ts';
