// Kubernetes objects, and the kinds that every cluster has
export {
  ClusterRoleBinding,
  ConfigMap,
  CustomResourceDefinition,
  Deployment,
  KubeEvent,
  Lease,
  Namespace,
  Pod,
  RBAC_GROUP,
  RoleBinding,
  Secret,
  secretData,
  ServiceAccount,
  ValidatingWebhookConfiguration,
} from './api/builtin-kinds.ts';
export type { Binding } from './api/builtin-kinds.ts';
export { findCondition, stampConditions, timestamp, type Condition, type Fact } from './api/condition.ts';
export { andMore, clip, listSome, LONGEST_LISTED_MESSAGE, LONGEST_MESSAGE } from './values/message-text.ts';
export { type Kind, kindAt, resourceNameOf } from './api/kind.ts';
export { isOwnedBy, keyOf, nameOfKey, ownerReferenceTo, titleOf } from './api/object.ts';
export type {
  AnyObject,
  KubeObject,
  ManagedFieldsEntry,
  ObjectMeta,
  ObjectName,
  OwnerReference,
} from './api/object.ts';
export { type LabelSelector, matchesSelector, parseSelector } from './api/selector.ts';

// The kinds that Beachhead's controllers speak
export { RELEASE_PHASES, type ReleasePhase, REPORT_LIMITS } from './kinds/beachhead/order-report.ts';
export type {
  OrderReport,
  ReportedEvent,
  ReportedFailure,
  ReportedHealth,
  ReportedRelease,
} from './kinds/beachhead/order-report.ts';
export { type HistoryEntry, ReleaseHistory } from './kinds/beachhead/release-history.ts';
export { ReleaseOrder } from './kinds/beachhead/release-order.ts';
export type {
  DeployChecks,
  DeployOptions,
  ObjectTerms,
  ObservedRelease,
  OrderContext,
  OrderedChart,
  StoredRelease,
  StoredRemoval,
  UninstallOptions,
} from './kinds/beachhead/release-order.ts';
export { HelmChartProxy } from './kinds/caaph/helm-chart-proxy.ts';
export { CapiCluster } from './kinds/capi-cluster.ts';
export { definedKinds } from './kinds/defined-kinds.ts';
export { ManagedCluster, type ServiceStatus } from './kinds/hmc/managed-cluster.ts';
export { MultiClusterService } from './kinds/hmc/multi-cluster-service.ts';
export type { ServiceEntry } from './kinds/hmc/service-entry.ts';
export {
  type EntrySettings,
  entrySettings,
  type ServiceOverride,
  type ValuesSource,
} from './kinds/hmc/service-layers.ts';
export { ServiceTemplateChain } from './kinds/hmc/service-template-chain.ts';
export { ServiceTemplate } from './kinds/hmc/service-template.ts';
export { ClusterDeployment } from './kinds/k0rdent/cluster-deployment.ts';
export type { K0rdentHelmOptions } from './kinds/k0rdent/api.ts';
export { K0rdentMultiClusterService } from './kinds/k0rdent/multi-cluster-service.ts';
export { providerConfig, type ProviderConfig, serviceAdditions } from './kinds/k0rdent/service-spec.ts';
export type { ServiceAdditions, ServiceSpec } from './kinds/k0rdent/service-spec.ts';
export type { K0rdentServiceState } from './kinds/k0rdent/service-status.ts';
export { K0rdentServiceTemplateChain } from './kinds/k0rdent/service-template-chain.ts';
export { K0rdentServiceTemplate } from './kinds/k0rdent/service-template.ts';
export type { ObjectReference, SecretReference, TextSource } from './kinds/references.ts';
export { chartLocationOf, loginFaultOf, LONGEST_RELEASE_NAME } from './kinds/siji/local-chart.ts';
export { HelmDog, type HelmDogResource } from './kinds/siji/helm-dog.ts';
export { LocalChart, type LocalChartDetails } from './kinds/siji/local-chart.ts';
export { Bucket } from './kinds/sources/bucket.ts';
export { chartSourceKinds, type ChartSourceObject } from './kinds/sources/flux-source-kinds.ts';
export { type FluxSource, fluxSourceKindOf, fluxSourceKinds } from './kinds/sources/flux-source-kinds.ts';
export { DOCKER_CONFIG_KEY_ANNOTATION, dockerConfigKeyOf } from './kinds/sources/helm-repository.ts';
export { GitRepository } from './kinds/sources/git-repository.ts';
export { HelmChart, type HelmChartSpec } from './kinds/sources/helm-chart.ts';
export { HelmRepository } from './kinds/sources/helm-repository.ts';
export { OCIRepository } from './kinds/sources/oci-repository.ts';
export { readyArtifactOf, usableArtifactOf } from './kinds/sources/flux-source-kinds.ts';
export type { Artifact } from './kinds/sources/source.ts';
export { StatusReport } from './kinds/status-sync/status-report.ts';
export { StatusSync, type SyncedCluster } from './kinds/status-sync/status-sync.ts';
export { SECRET_SPELLINGS, SYNC_LIMITS, type SyncQuery } from './kinds/status-sync/sync-query.ts';
export type { SyncedObject } from './kinds/status-sync/sync-query.ts';
export { type ChartEntry, chartEntry as chartEntryField } from './kinds/sveltos/chart-entry.ts';
export { type Check, CHECK_LISTS, type CheckLists } from './kinds/sveltos/check.ts';
export { ClusterSummary, type FeatureSummary, type HelmReleaseSummary } from './kinds/sveltos/cluster-summary.ts';
export type { HelmOptions } from './kinds/sveltos/helm-options.ts';
export {
  type KustomizationRef,
  kustomizationRef as kustomizationRefField,
  type PolicyRef,
} from './kinds/sveltos/object-sources.ts';
export { type ObjectTarget, type Patch, patch as patchField } from './kinds/sveltos/patch.ts';
export type { DriftExclusion, ProfileSpec } from './kinds/sveltos/profile-spec.ts';
export { ClusterProfile, Profile } from './kinds/sveltos/profile.ts';
export { SveltosCluster } from './kinds/sveltos/sveltos-cluster.ts';
export type { TemplateResourceRef } from './kinds/sveltos/template-resource.ts';

// Schemas: defining a kind, and checking an object against it
export { crdOf } from './schema/crd.ts';
export { withDefaults } from './schema/defaults.ts';
export type { DefinedKind } from './schema/define-kind.ts';
export * as field from './schema/field.ts';
export { metadataViolations } from './schema/metadata.ts';
export { validate, validateValue } from './schema/validate.ts';
export { applyMergePatch, mergePatch } from './status/merge-patch.ts';
export { pathOf, type Steps, type Violation } from './schema/violation.ts';

// Talking to an API server
export { ApiError, ConnectionError, isApiError } from './client/api-error.ts';
export { retryOnConflict } from './client/retry-on-conflict.ts';
export { KubeClient, type ListOptions } from './client/client.ts';
export { type Connection, KubeconfigError } from './kubeconfig/connection.ts';
export { restrictKubeconfig } from './kubeconfig/restrict.ts';
export { exportKubeconfig, loadKubeconfig } from './kubeconfig/load.ts';
export { podKubeconfig } from './kubeconfig/load.ts';
export { Informer, type InformerOptions } from './cache/informer.ts';
export { defineIndex, type Index, Store } from './cache/store.ts';

// Writing a controller
export { defineController, defineKeyController, trigger } from './runtime/controller.ts';
export type { Controller, KeyController, ObjectController, Pass, Trigger } from './runtime/controller.ts';
export type { Outcome, StatusOf } from './api/outcome.ts';
export { asFailure, codeOf, Failure, messageOf, progressing, retry, stall, wait } from './api/failure.ts';
export { isOrdinaryWait, type Remedy } from './api/failure.ts';
export type { Hub, ReadOptions } from './runtime/hub.ts';
export type { EventReport } from './api/outcome.ts';
export { Manager } from './runtime/manager.ts';
export { refusalOf } from './runtime/refusal.ts';
export { settle } from './status/settle.ts';
export { oncePerInput, STATE_ANNOTATION } from './status/object-input.ts';
export { inputDigestOf, type State, stateOf } from './status/state.ts';
export { type BackgroundTask, BackgroundTasks } from './queue/background-tasks.ts';
export { backoffDelay, retryWithBackoff } from './queue/backoff.ts';
export { pause, unlessAborted, whenAborted, withDeadline } from './queue/deadline.ts';
export { WorkQueue } from './queue/work-queue.ts';

// Running an app
export { addressFlag, choiceFlag, countFlag, durationFlag, optionalFlag, switchFlag, textFlag } from './app/flags.ts';
export type { Flag, ListenAddress } from './app/flags.ts';
export { LeaderElection } from './app/leader-election.ts';
export { listen } from './app/listen.ts';
export { isOverLimit, offThread, type ThreadLimits } from './app/off-thread.ts';
export { extendController } from './app/extend-app.ts';
export { type App, type AppContext, type Election, runApp, type Running } from './app/run-app.ts';
export { type PublishedSettings, publishedSettingsOn, settingsLeaseOf } from './app/published-settings.ts';
export { scratchPrefix, sweepScratch } from './app/scratch.ts';
export { EventRecorder } from './telemetry/events.ts';
export { createLogger, type Logger } from './logging/logger.ts';
export type { Metrics } from './telemetry/metrics.ts';
export { declarationSample, objectLabelsOf, readinessOf, sourceSamples } from './telemetry/object-samples.ts';
export type { CachedObjects, Sample, StateGauge } from './telemetry/state-gauges.ts';

// Plain values
export { parseDuration } from './values/duration.ts';
export { groupBy } from './values/group-by.ts';
export { canonicalJson, exactJson, hashOf, isRecord, jsonPointerTo, parseExactJson, sameJson } from './values/json.ts';

export { retainState } from './deprecated.ts';
