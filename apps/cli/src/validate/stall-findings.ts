import { agentValuesFor, compileQuery, selectorText, VALUES_ANNOTATION } from '@beachhead/agents';
import { ChartError, namesOneVersion, parseChartPath } from '@beachhead/charts';
import {
  chartLocationOf,
  CHECK_LISTS,
  ClusterProfile,
  HelmChartProxy,
  LocalChart,
  loginFaultOf,
  LONGEST_RELEASE_NAME,
  Profile,
  refusalOf,
  StatusSync,
  SveltosCluster,
  withDefaults,
} from '@beachhead/core';
import type { DefinedKind, KubeObject } from '@beachhead/core';
import { apiOf, intentOf, proxyProfileFor, windowFaultOf } from '@beachhead/profiles';
import type { AnyChain, AnyDeclaration, AnyTemplate } from '@beachhead/profiles';
import { MIRRORS_ANNOTATION, mirrorsOf, offlineStallsOf } from '@beachhead/releases';
import { valueAt, type Finding } from './finding.ts';
import { chainFindings, declarationFindings, refusedInTemplate, templateFindings } from './service-findings.ts';
import { fieldNamedIn, findingOf, isStall, patchFindings, stallFindingOf, templateTextFindings } from './stalls.ts';

const LOGIN_FAULTS = {
  secretRef: 'is set, and so is a username or a password. Remove one of them.',
  password: 'is set without spec.chart.username. Set both.',
};

/** What the API server would accept and a controller would then stall on. The manifest must fit its schema. */
export function stallFindings(kind: DefinedKind, manifest: Record<string, unknown>): Finding[] {
  const object = structuredClone(
    withDefaults(kind, { ...manifest, apiVersion: kind.apiVersion, kind: kind.kind }),
  ) as KubeObject;
  const api = apiOf(kind);
  const isKind = (other: object): boolean => other === kind;
  const refused = [
    ...(kind.refusedFields?.(object) ?? []),
    ...(isKind(api.template) ? refusedInTemplate(object as AnyTemplate) : []),
  ];
  const findings = refused.map((path) => ({ steps: fieldNamedIn(path), message: refusalOf([path]).message }));
  // A controller stops at a refused field, so those are removed here to find what else is wrong.
  for (const { steps } of findings) {
    const parent = valueAt(object, steps.slice(0, -1)) as object;
    Reflect.deleteProperty(parent, steps.at(-1) ?? '');
    // A check that was a Job or a query names no objects, so it gets placeholders to stay valid.
    if (CHECK_LISTS.some((list) => list === steps.at(-3))) Object.assign(parent, { version: 'v1', kind: 'Pod' });
    if (steps.at(-1) === 'remoteURL') Object.assign(parent, { kind: 'Bucket', name: 'any' });
  }
  if ([api.oneCluster, api.fleet].some(isKind)) return [...findings, ...declarationFindings(object as AnyDeclaration)];
  if (isKind(api.chain)) return [...findings, ...chainFindings(object as AnyChain)];
  if (kind === HelmChartProxy) return [...findings, ...proxyFindings(object as HelmChartProxy)];
  if (kind === Profile || kind === ClusterProfile) return [...findings, ...profileFindings(object as Profile)];
  if (isKind(api.template)) return [...findings, ...templateFindings(object as AnyTemplate)];
  if (kind === StatusSync) return [...findings, ...syncFindings(object as StatusSync)];
  if (kind === LocalChart) return [...findings, ...localChartFindings(object as LocalChart)];
  if (kind !== SveltosCluster) return findings;
  const { message } = windowFaultOf(object) ?? {};
  return [
    ...findings,
    ...stallFindingOf(() => agentValuesFor(object), ['metadata', 'annotations', VALUES_ANNOTATION]),
    ...stallFindingOf(() => mirrorsOf(object), ['metadata', 'annotations', MIRRORS_ANNOTATION]),
    ...(message ? [findingOf(message)] : []),
  ];
}

function syncFindings({ spec }: StatusSync): Finding[] {
  return [
    ...stallFindingOf(() => selectorText(spec.clusterSelector ?? {}, 'spec.clusterSelector')),
    ...stallFindingOf(() => compileQuery(spec)),
  ];
}

function proxyFindings(proxy: HelmChartProxy): Finding[] {
  const { credentials, tlsConfig, valuesTemplate: values } = proxy.spec;
  const named = credentials?.secret?.namespace || tlsConfig?.caSecret?.namespace || 'default';
  const metadata = { ...proxy.metadata, name: proxy.metadata.name ?? '', namespace: proxy.metadata.namespace || named };
  // With no chart to look up, `proxyProfileFor` makes its checks and then throws a wait, which is ignored.
  const findings = stallFindingOf(() => proxyProfileFor({ ...proxy, metadata }, () => undefined));
  const entry = { repositoryURL: 'oci://chart', releaseName: 'any', releaseNamespace: 'any', values };
  const [chart] = intentOf({
    apiVersion: Profile.apiVersion,
    kind: Profile.kind,
    metadata,
    spec: { helmCharts: [entry] },
  }).charts;
  if (chart?.failure?.reason !== 'InvalidValues')
    return [...findings, ...templateTextFindings('spec.valuesTemplate', values)];
  return [...findings, { steps: ['spec', 'valuesTemplate'], message: `spec.valuesTemplate: ${chart.failure.message}` }];
}

function profileFindings(profile: Profile): Finding[] {
  // `kubectl apply` supplies the namespace that a manifest leaves out, and a reference may well name that one.
  const named = profile.spec.clusterRefs?.find(({ namespace }) => namespace)?.namespace ?? 'default';
  const metadata = { ...profile.metadata, name: profile.metadata.name ?? '' };
  metadata.namespace = profile.kind === Profile.kind ? metadata.namespace || named : undefined;
  const { failure, charts } = intentOf({ ...profile, metadata });
  const findings = isStall(failure) ? [findingOf(failure.message)] : [];
  for (const { field: path = '', failure } of charts) {
    if (isStall(failure)) findings.push({ steps: fieldNamedIn(path), message: `${path}: ${failure.message}` });
  }
  // References outside a Profile's namespace can be found only if the manifest gives that namespace.
  const placed = { ...metadata, namespace: metadata.namespace && profile.metadata.namespace };
  findings.push(...offlineStallsOf({ ...profile, metadata: placed }).map(findingOf));
  return [...findings, ...patchFindings(profile.spec.patches, 'spec')];
}

/** What chart-operator would stall on before it fetches anything. */
export function localChartFindings(chart: LocalChart): Finding[] {
  const { path, version } = chartLocationOf(chart);
  const findings = pathFindings(path, version);
  const fault = loginFaultOf(chart);
  if (fault) findings.push(at(fault, LOGIN_FAULTS[fault]));
  if (chart.metadata.name?.length > LONGEST_RELEASE_NAME) {
    const message = `metadata.name names the release, so it may have ${LONGEST_RELEASE_NAME} characters. Shorten it.`;
    findings.push({ steps: ['metadata', 'name'], message });
  }
  return findings;
}

function pathFindings(text: string, version: string | undefined): Finding[] {
  try {
    const exact = namesOneVersion(parseChartPath(text));
    return version && exact ? [at('version', 'is set, but spec.chart.path already names one version. Remove it.')] : [];
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    return [at('path', `cannot be used: ${error.message}. Give the URL of a chart archive, or an oci:// reference.`)];
  }
}

function at(field: string, fault: string): Finding {
  return { steps: ['spec', 'chart', field], message: `spec.chart.${field} ${fault}` };
}
