// Driving one cluster's releases
export { type HelmFlags, helmFlags, openHelmPool, openWorkshop, type Workshop } from './workshop.ts';
export type { ChartSource, LocalChart, ReleaseEvent } from './driver/attempt.ts';
export { ClusterDriver, type DriverOptions, type ReleaseStatus } from './driver/cluster-driver.ts';
export { ReleaseDriver, type ReleaseDriverOptions } from './driver/release-driver.ts';
export type { ChartArchive, ReleaseSource, ReleaseValues } from './charts/release-source.ts';
export { openWorkshop as openReleaseRuntime, type Workshop as ReleaseRuntime } from './workshop.ts';
export type { Reachability } from './driver/cluster-link.ts';
export { obstacleTo } from './driver/release-gate.ts';
export { kubeconfigOf } from './kubeconfig-secret.ts';
export { ClusterPreview, outlivesRelease, type ReleasePreview } from './preview/cluster-preview.ts';

// Gathering charts and values
export { ArchiveStore } from './charts/archive-store.ts';
export { archiveSource, type PlanSources, releaseSourcesOf } from './charts/chart-sources.ts';
export { chartSourcesOf, storedSource } from './charts/deprecated.ts';
export { pullChart } from './charts/pull-chart.ts';
export { repositoryChart } from './charts/repository-chart.ts';
export type { HubReader } from './values/hub-reader.ts';
export { ClusterValuesResolver, type ResolvedValues } from './values/values-resolver.ts';
export { ValuesResolver } from './values/deprecated.ts';
export { TemplateRenderer } from './templates/template-renderer.ts';

// Running helm, and reading what it renders
export { deployCommand, renderCommand } from './helm/helm-commands.ts';
export { helmErrorOf, wasCutOff } from './helm/helm-error.ts';
export { type Helm, HelmPool } from './helm/helm-pool.ts';
export { documentsIn, itemsOf } from './manifest/parse-manifest.ts';

// Health and drift
export { awaitHealth, type Unhealthy } from './health/await-health.ts';
export { DriftGuard } from './drift/drift-guard.ts';
export { isAutoscaled } from './drift/exemptions.ts';
export { causeOf, recreate } from './drift/repair.ts';
export { wantedObject } from './drift/wanted-object.ts';
