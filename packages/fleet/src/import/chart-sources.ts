import { hashOf, HelmChart, HelmChartProxy, HelmRepository, sameJson, ServiceTemplate, titleOf } from '@beachhead/core';
import type { Kind, KubeObject } from '@beachhead/core';
import { defaultChartSpec, type Defaults } from '@beachhead/profiles';
import type { HubReader } from '@beachhead/releases';
import { ChartRepository } from '../hub/chart-repository.ts';
import type { Snapshot } from '../hub/snapshot.ts';
import { shownUrl } from '../text/inert.ts';

/** A repository that the templates of one namespace can use. */
export interface ImportRepository {
  /** Its name in messages. */
  title: string;
  repository: ChartRepository;
  /** Its HelmRepository in that namespace. Unset for the system namespace's default, which `chartName` refers to. */
  object?: HelmRepository;
  /** That HelmRepository is not on the hub yet. */
  isNew?: boolean;
}

export interface ImportScope {
  snapshot: Snapshot;
  hub: HubReader;
  namespace: string;
  defaults: Defaults;
  signal: AbortSignal;
}

/**
 * The namespace's own repositories, then the system namespace's, then `urls`. Other namespaces belong to other tenants,
 * whose charts are not trusted.
 */
export function chartSourcesOf(scope: ImportScope, urls: readonly string[], plainHttp = false): ImportRepository[] {
  const { snapshot, hub, namespace, defaults, signal } = scope;
  const within = (wanted: string): HelmRepository[] =>
    snapshot
      .list(HelmRepository)
      .filter(({ metadata }) => metadata.namespace === wanted && !metadata.deletionTimestamp);
  const sourceOf = (object: HelmRepository, title = titleOf(object)): ImportRepository => ({
    title,
    object,
    repository: ChartRepository.of(hub, object, signal),
  });
  const names = new Set([defaults.repository, ...within(namespace).map(({ metadata }) => metadata.name)]);
  const newSource = (spec: HelmRepository['spec']): ImportRepository => {
    const name = freeName(slugOf(spec.url.replace(/^\w+:\/\//, '')), spec, (one) => !names.has(one));
    names.add(name);
    return { ...sourceOf(objectOf(HelmRepository, { namespace, name }, { spec }), shownUrl(spec.url)), isNew: true };
  };

  // A HelmChartProxy's repository goes when the proxy does.
  const isLasting = ({ metadata }: HelmRepository): boolean =>
    !metadata.ownerReferences?.some(({ kind }) => kind === HelmChartProxy.kind);
  const own = within(namespace).filter(isLasting);
  const system = namespace === defaults.systemNamespace ? [] : within(defaults.systemNamespace);
  const isDefault = ({ metadata }: HelmRepository): boolean => metadata.name === defaults.repository;
  const shared = own.some(isDefault) ? undefined : system.find(isDefault);
  // A login stays in the system namespace, so only a repository that needs none can be copied.
  const copies = system
    .filter(({ spec }) => !spec.secretRef && !spec.certSecretRef && !hasLogin(spec.url))
    .map(({ spec: { url, type, insecure } }) => ({ url, type, insecure }));
  const given = urls.map((url) => specFor(url, plainHttp));

  const known = new Set([...own, ...(shared ? [shared] : [])].map(({ spec }) => shownUrl(spec.url)));
  const isFirst = ({ url }: { url: string }): boolean => !known.has(shownUrl(url)) && Boolean(known.add(shownUrl(url)));
  return [
    ...own.map((one) => sourceOf(one)),
    ...(shared ? [{ ...sourceOf(shared), object: undefined }] : []),
    ...[...copies, ...given].filter(isFirst).map(newSource),
  ];
}

/** The template for one version of a chart. It never takes the name of a template for anything else. */
export function templateFor(
  { object }: ImportRepository,
  { name: chart, version }: { name: string; version: string },
  { snapshot, namespace, defaults }: ImportScope,
  planned: readonly ServiceTemplate[],
): { template: ServiceTemplate; isNew: boolean } {
  const repository = object?.metadata.name ?? defaults.repository;
  const helm =
    repository === defaults.repository
      ? { chartName: chart, chartVersion: version }
      : { chartSpec: defaultChartSpec(chart, version, { ...defaults, repository }) };
  const all = [
    ...snapshot.list(ServiceTemplate).filter(({ metadata }) => metadata.namespace === namespace),
    ...planned,
  ];
  const isSame = ({ metadata, spec: { helm: other, k8sConstraint } }: ServiceTemplate): boolean => {
    const chartSpec = other.chartSpec && { ...other.chartSpec, interval: '10m', reconcileStrategy: undefined };
    return !metadata.deletionTimestamp && !k8sConstraint && sameJson({ ...other, chartSpec }, helm);
  };
  const same = all.find(isSame);
  if (same) return { template: same, isNew: false };
  // A template makes a HelmChart of its own name.
  const isFree = (name: string): boolean =>
    !all.some(({ metadata }) => metadata.name === name) && !snapshot.get(HelmChart, { namespace, name });
  const name = freeName(slugOf(`${chart}-${version}`), helm, isFree);
  return { template: objectOf(ServiceTemplate, { namespace, name }, { spec: { helm } }), isNew: true };
}

export function objectOf<T extends KubeObject>(
  { apiVersion, kind }: Kind<T>,
  metadata: T['metadata'],
  members: Omit<T, 'apiVersion' | 'kind' | 'metadata'>,
): T {
  const { name, ...rest } = metadata;
  return { apiVersion, kind, metadata: { name, ...rest }, ...members } as T;
}

export function slugOf(text: string): string {
  return (
    text
      .toLowerCase()
      .slice(0, 54)
      .match(/[a-z0-9]+/g) ?? []
  ).join('-');
}

function freeName(wanted: string, content: unknown, isFree: (name: string) => boolean): string {
  return isFree(wanted) ? wanted : `${wanted}-${hashOf(content).slice(0, 8)}`;
}

function specFor(url: string, plainHttp: boolean): HelmRepository['spec'] {
  if (!/^(https?|oci):\/\/[^/]/.test(url)) {
    throw new Error(
      `--repo ${shownUrl(url)} is no address of a repository. Start it with https://, http:// or oci://.`,
    );
  }
  if (hasLogin(url)) {
    throw new Error(
      `--repo ${shownUrl(url)} has a login or a query, which would be printed. Create a HelmRepository with a secretRef for it in the cluster's namespace, and leave the flag out.`,
    );
  }
  return url.startsWith('oci:') ? { type: 'oci', url, insecure: plainHttp || undefined } : { url };
}

function hasLogin(url: string): boolean {
  return /^\w+:\/\/[^/]*@|\?/.test(url);
}
