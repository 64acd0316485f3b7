// Driving one cluster's releases
export {
  type HelmFlags,
  helmFlags,
  kustomizeFlags,
  openHelmPool,
  openReleaseRuntime,
  type ReleaseRuntime,
} from './runtime.ts';
export { ReleaseDriver, type ReleaseDriverOptions } from './driver/release-driver.ts';
export type { Reachability } from './driver/cluster-link.ts';
export type { ReleaseEvent } from './actions/context.ts';
export { outlivesRelease } from './actions/ownership.ts';
export { kubeconfigOf } from './kubeconfig-secret.ts';
export { ClusterPreview, type PreviewScene, type ReleasePreview } from './preview/cluster-preview.ts';

// Gathering charts and values
export { ArchiveStore } from './charts/archive-store.ts';
export { archiveSource, EMPTY_CHART, type PlanSources, releaseSourcesOf } from './values/release-sources.ts';
export { pullChart } from './charts/pull-chart.ts';
export type { ChartArchive, ReleaseSource, ReleaseValues } from './release-source.ts';
export { repositoryChart } from './charts/repository-chart.ts';
export type { HubReader } from './release-source.ts';
export type { TracedLayer } from './values/traced-layers.ts';
export { ClusterValuesResolver, type ResolvedValues } from './values/values-resolver.ts';
export { accessCheckFor } from './inputs/template-resources.ts';
export { TemplateRenderer } from './templates/template-renderer.ts';

// Rendering with helm
export { type Helm, HelmPool } from './helm/helm-pool.ts';
export { errorLineOf } from './helm/helm-process.ts';
export { describeLookup, type Lookup } from './render/api-path.ts';
export { crdsOf } from './render/chart-contents.ts';
export type { LookupPolicy } from './render/lookups.ts';
export { maskOf, secretsIn } from './helm/masking.ts';
export { type Rendered, RenderError, renderRelease } from './render/render.ts';

// Kustomizations, patches and image mirrors
export { buildKustomization } from './kustomize/build-kustomization.ts';
export { MIRRORS_ANNOTATION, mirrorsOf } from './postrender/image-mirrors.ts';
export { postRender } from './postrender/post-render.ts';
export { readPatch, textsInObject } from './postrender/read-patch.ts';
export { versionOfObjects } from './render/render-objects.ts';

export * from './deprecated.ts';

export type { Verifiers } from './charts/verify-chart.ts';
export { offlineStallsOf } from './inputs/offline-stalls.ts';

// What the CLI finds out without changing a cluster
export { offlineTemplateFaultOf } from './inputs/offline-stalls.ts';
export { HELM_FUNCTIONS } from './templates/function-names.ts';
export { renderOffline } from './preview/offline-render.ts';
export { accessOfEntry } from './charts/repository-chart.ts';
export { type Adoption, type InstalledRelease, installedReleasesOn, rehearseAdoption } from './preview/adoption.ts';
