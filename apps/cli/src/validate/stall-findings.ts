import { agentValuesFor, compileQuery, selectorText, VALUES_ANNOTATION } from '@beachhead/agents';
import {
  Bucket,
  ClusterProfile,
  GitRepository,
  HelmChart,
  ManagedCluster,
  Profile,
  refusalOf,
  ServiceTemplate,
} from '@beachhead/core';
import {
  CHECK_LISTS,
  Failure,
  HelmChartProxy,
  LocalChart,
  MultiClusterService,
  StatusSync,
  SveltosCluster,
  withDefaults,
  type DefinedKind,
  type KubeObject,
  type Patch,
  type Steps,
} from '@beachhead/core';
import { intentOf, proxyProfileFor, rolloutFaultOf, servicesOf, windowFaultOf } from '@beachhead/profiles';
import { isChartTemplate, isTemplate, sourceOfTemplate, templateResourcesFailureOf } from '@beachhead/profiles';
import { MIRRORS_ANNOTATION, mirrorsOf, offlineStallsOf, readPatch } from '@beachhead/releases';
import { valueAt, type Finding } from './finding.ts';
import { localChartFindings } from './local-chart-findings.ts';

/** What the API server would accept and a controller would then stall on. The manifest must fit its schema. */
export function stallFindings(kind: DefinedKind, manifest: Record<string, unknown>): Finding[] {
  const object = structuredClone(withDefaults(kind, manifest)) as unknown as KubeObject;
  const refused = [...(kind.refusedFields?.(object) ?? []), ...refusedThroughChart(kind, object)];
  const findings = refused.map((path) => ({ steps: stepsIn(path), message: refusalOf([path]).message }));
  // A controller stops at a refused field. Without them, it shows what else is wrong.
  for (const { steps } of findings) {
    const parent = valueAt(object, steps.slice(0, -1)) as object;
    Reflect.deleteProperty(parent, steps.at(-1) ?? '');
    // A check that is a Job or a query has no need to name any objects.
    if (CHECK_LISTS.some((list) => list === steps.at(-3))) Object.assign(parent, { version: 'v1', kind: 'Pod' });
    if (steps.at(-1) === 'remoteURL') Object.assign(parent, { kind: 'Bucket', name: 'any' });
  }
  if (kind === ManagedCluster) return [...findings, ...serviceFindings(object as ManagedCluster)];
  if (kind === MultiClusterService) return [...findings, ...fleetServiceFindings(object as MultiClusterService)];
  if (kind === HelmChartProxy) return [...findings, ...proxyFindings(object as HelmChartProxy)];
  if (kind === Profile || kind === ClusterProfile) return [...findings, ...profileFindings(object as Profile)];
  if (kind === ServiceTemplate) return [...findings, ...templateFindings(object as ServiceTemplate)];
  if (kind === StatusSync) return [...findings, ...syncFindings(object as StatusSync)];
  if (kind === LocalChart) return [...findings, ...localChartFindings(object as LocalChart)];
  if (kind !== SveltosCluster) return findings;
  const { message } = windowFaultOf(object) ?? {};
  return [
    ...findings,
    ...stallOf(() => agentValuesFor(object), ['metadata', 'annotations', VALUES_ANNOTATION]),
    ...stallOf(() => mirrorsOf(object), ['metadata', 'annotations', MIRRORS_ANNOTATION]),
    ...(message ? [{ steps: stepsIn(message), message }] : []),
  ];
}

function syncFindings({ spec }: StatusSync): Finding[] {
  return [
    ...stallOf(() => selectorText(spec.clusterSelector ?? {}, 'spec.clusterSelector')),
    ...stallOf(() => compileQuery(spec)),
  ];
}

/** The stall that a controller's own function throws, at `steps` or else at the field that it names. */
function stallOf(decide: () => unknown, steps?: Steps): Finding[] {
  try {
    decide();
    return [];
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return isStall(error) ? [{ steps: steps ?? stepsIn(error.message), message: error.message }] : [];
  }
}

function refusedThroughChart(kind: DefinedKind, object: KubeObject): string[] {
  if (kind !== ServiceTemplate) return [];
  const { chartSpec, chartRef } = (object as ServiceTemplate).spec.helm;
  for (const part of ['resources', 'kustomize'] as const) {
    const { git, bucket } = (object as ServiceTemplate).spec[part]?.remoteSourceSpec ?? {};
    const paths = git
      ? GitRepository.refusedFields?.({ ...object, spec: git })
      : bucket && Bucket.refusedFields?.({ ...object, spec: bucket });
    if (paths)
      return paths.map((path) => path.replace('spec', `spec.${part}.remoteSourceSpec.${git ? 'git' : 'bucket'}`));
  }
  if (chartRef && chartRef.kind !== HelmChart.kind) return [`spec.helm.chartRef.kind ${chartRef.kind}`];
  const refused = chartSpec && HelmChart.refusedFields?.({ ...object, spec: chartSpec });
  return refused?.map((path) => path.replace('spec', 'spec.helm.chartSpec')) ?? [];
}

function serviceFindings({ spec }: ManagedCluster | MultiClusterService): Finding[] {
  const services = servicesOf(spec);
  const { message: incomplete } = templateResourcesFailureOf(spec?.templateResourceRefs) ?? {};
  const messages = new Set(services.flatMap(({ failure }) => failure?.message ?? []));
  return [
    ...[...messages, ...(incomplete ? [incomplete] : [])].map((message) => ({ steps: stepsIn(message), message })),
    ...services.flatMap(({ field, patches, overrides = [] }) => [
      ...patchFindings(patches, field),
      ...overrides.flatMap((override, index) => patchFindings(override.patches, `${field}.overrides[${index}]`)),
    ]),
  ];
}

function fleetServiceFindings(service: MultiClusterService): Finding[] {
  const { clusterSelector, rollout } = service.spec ?? {};
  const { apiVersion, kind } = ClusterProfile;
  const fault = rollout && rolloutFaultOf(rollout, 'spec.rollout.');
  return [
    ...serviceFindings(service),
    ...profileFindings({ apiVersion, kind, metadata: { name: '' }, spec: { clusterSelector } }),
    ...(fault ? [{ steps: stepsIn(fault), message: fault }] : []),
  ];
}

function proxyFindings(proxy: HelmChartProxy): Finding[] {
  const { credentials, tlsConfig, valuesTemplate: values } = proxy.spec;
  const named = credentials?.secret?.namespace || tlsConfig?.caSecret?.namespace || 'default';
  const metadata = { ...proxy.metadata, name: proxy.metadata.name ?? '', namespace: proxy.metadata.namespace || named };
  // With no chart to find, it gets as far as waiting for one.
  const findings = stallOf(() => proxyProfileFor({ ...proxy, metadata }, () => undefined));
  const entry = { repositoryURL: 'oci://chart', releaseName: 'any', releaseNamespace: 'any', values };
  const [chart] = intentOf({
    apiVersion: Profile.apiVersion,
    kind: Profile.kind,
    metadata,
    spec: { helmCharts: [entry] },
  }).charts;
  if (chart?.failure?.reason !== 'InvalidValues') return findings;
  return [...findings, { steps: ['spec', 'valuesTemplate'], message: `spec.valuesTemplate: ${chart.failure.message}` }];
}

function profileFindings(profile: Profile): Finding[] {
  // `kubectl apply` supplies the namespace that a manifest leaves out, and a reference may well name that one.
  const named = profile.spec.clusterRefs?.find(({ namespace }) => namespace)?.namespace ?? 'default';
  const metadata = { ...profile.metadata, name: profile.metadata.name ?? '' };
  metadata.namespace = profile.kind === Profile.kind ? metadata.namespace || named : undefined;
  const { failure, charts } = intentOf({ ...profile, metadata });
  const findings = isStall(failure) ? [{ steps: stepsIn(failure.message), message: failure.message }] : [];
  for (const { field: path = '', failure } of charts) {
    if (isStall(failure)) findings.push({ steps: stepsIn(path), message: `${path}: ${failure.message}` });
  }
  // Which objects are out of a Profile's reach is known only if it says where it is.
  const placed = { ...metadata, namespace: metadata.namespace && profile.metadata.namespace };
  for (const message of offlineStallsOf({ ...profile, metadata: placed })) {
    findings.push({ steps: stepsIn(message), message });
  }
  return [...findings, ...patchFindings(profile.spec.patches, 'spec')];
}

/** One with a template in it is YAML only once it has been rendered for a cluster. */
function patchFindings(patches: readonly Patch[] = [], parent: string): Finding[] {
  return patches.flatMap((patch, index) =>
    isTemplate(patch.patch) ? [] : stallOf(() => readPatch({ ...patch, origin: `${parent}.patches[${index}]` })),
  );
}

function templateFindings(template: ServiceTemplate): Finding[] {
  const { namespace = (template.spec.resources ?? template.spec.kustomize)?.localSourceRef?.namespace } =
    template.metadata;
  const placed = { ...template, metadata: { ...template.metadata, namespace } };
  const remote = (template.spec.resources ?? template.spec.kustomize)?.remoteSourceSpec;
  // A remote source of a kind that is refused has been taken out.
  return isChartTemplate(template) || (remote && !remote.git && !remote.bucket)
    ? []
    : stallOf(() => sourceOfTemplate(placed));
}

function isStall(failure: Failure | undefined): failure is Failure {
  return failure?.remedy === 'stall';
}

/** The first field that a text names. */
function stepsIn(text: string): Steps {
  const path = /\bspec(\.\w+|\[\d+\])+/.exec(text)?.[0] ?? 'metadata';
  return (path.match(/\w+/g) ?? []).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
}
