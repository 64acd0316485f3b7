import type { ChartEntry, HelmChart, HelmOptions, HelmRepository } from '@beachhead/core';
import type { SourceOfFiles } from '../../templates/template-source.ts';
import type { ChartSource } from './chart-source.ts';
import type { Service } from './service.ts';
import { picksKeys } from './service-layers.ts';

/** The profile entry for a service of `namespace`, in the form that Sveltos accepts too. */
export function chartEntryFor(
  service: Service,
  source: Omit<ChartSource, 'template'>,
  namespace: string,
  fleetWide = false,
): ChartEntry {
  const { chart, repository, artifact } = source;
  const location = repository ? inRepository(chart.spec.chart, repository, namespace, fleetWide) : inFluxSource(chart);
  return entryAt({ ...location, chartVersion: artifact.revision }, service);
}

/** The entry for a chart that the deployer takes from a Flux source itself, at whatever version that has. */
export function sourceEntryFor(service: Service, source: SourceOfFiles): ChartEntry {
  return entryAt({ repositoryURL: urlOf(source) }, service);
}

function entryAt(location: Location, service: Service): ChartEntry {
  const { releaseName, releaseNamespace, values, valuesFrom, uninstall } = service;
  return {
    ...location,
    releaseName,
    releaseNamespace,
    helmChartAction: uninstall ? 'Uninstall' : 'Install',
    ...(values !== undefined && { values }),
    ...(valuesFrom?.length && !picksKeys(valuesFrom) && { valuesFrom }),
    options: optionsOf(service),
  };
}

type Location = Pick<
  ChartEntry,
  'repositoryURL' | 'repositoryName' | 'chartName' | 'chartVersion' | 'registryCredentialsConfig'
>;

function inRepository(chart: string, repository: HelmRepository, namespace: string, fleetWide: boolean): Location {
  const own = repository.metadata.namespace === namespace;
  const access = { ...(isPlainRegistry(repository) && { plainHTTP: true }), ...(own && secretsOf(repository)) };
  return {
    repositoryURL: withoutSecrets(repository.spec.url, own && !fleetWide),
    repositoryName: chart,
    chartName: repository.spec.type === 'oci' ? chart : `${chart}/${chart}`,
    ...(Object.keys(access).length > 0 && { registryCredentialsConfig: access }),
  };
}

function inFluxSource({ metadata, spec: { chart, sourceRef }, status }: HelmChart): Location {
  return {
    repositoryURL: urlOf({ ...sourceRef, namespace: metadata.namespace, path: chart }),
    chartName: status?.observedChartName ?? metadata.name,
  };
}

function urlOf({ kind, namespace, name, path = '' }: SourceOfFiles): string {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  return `${kind.toLowerCase()}://${namespace}/${name}/${parts.join('/') || '.'}`;
}

export function optionsOf({ options = {}, createNamespace }: Service): HelmOptions {
  // The API server fills in `true` under `options`, so only a `false` there is known to be the user's.
  const create = options.installOptions?.createNamespace === false ? undefined : createNamespace;
  return {
    wait: true,
    ...options,
    ...(create !== undefined && { installOptions: { ...options.installOptions, createNamespace: create } }),
  };
}

function isPlainRegistry({ spec }: HelmRepository): boolean {
  return spec.type === 'oci' && spec.insecure === true;
}

function secretsOf({ spec, metadata: { namespace } }: HelmRepository): ChartEntry['registryCredentialsConfig'] {
  return {
    ...(spec.secretRef && { credentials: { name: spec.secretRef.name, namespace } }),
    ...(spec.certSecretRef && { ca: { name: spec.certSecretRef.name, namespace } }),
  };
}

/**
 * A URL may hold a password before its host, or a token in its query. The entry is copied into the tenant's namespace.
 */
function withoutSecrets(url: string, own: boolean): string {
  const withoutPassword = url.replace(/^(\w+:\/\/)[^/?#]*@/, '$1');
  return own ? withoutPassword : withoutPassword.replace(/\?.*/s, '');
}
