import type { ChartEntry, HelmChart, HelmOptions, HelmRepository } from '@beachhead/core';
import type { ChartSource } from './chart-source.ts';
import { picksKeys } from './service-layers.ts';
import type { Service } from './service.ts';

/** The profile entry for a service of `namespace`, in the form that Sveltos accepts too. */
export function chartEntryFor(
  service: Service,
  source: Omit<ChartSource, 'template'>,
  namespace: string,
  fleetWide = false,
): ChartEntry {
  const { releaseName, releaseNamespace, values, valuesFrom } = service;
  const { chart, repository, artifact } = source;
  return {
    ...(repository ? inRepository(chart.spec.chart, repository, namespace, fleetWide) : inFluxSource(chart)),
    chartVersion: artifact.revision,
    releaseName,
    releaseNamespace,
    helmChartAction: 'Install',
    ...(values !== undefined && { values }),
    ...(valuesFrom?.length && !picksKeys(valuesFrom) && { valuesFrom }),
    options: optionsOf(service),
  };
}

type Location = Pick<ChartEntry, 'repositoryURL' | 'repositoryName' | 'chartName' | 'registryCredentialsConfig'>;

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
  const path = chart.split('/').filter((part) => part !== '' && part !== '.');
  return {
    repositoryURL: `${sourceRef.kind.toLowerCase()}://${metadata.namespace}/${sourceRef.name}/${path.join('/') || '.'}`,
    chartName: status?.observedChartName ?? metadata.name,
  };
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

/** A URL may hold a password before its host, or a token in its query. The entry is copied into the tenant's namespace. */
function withoutSecrets(url: string, own: boolean): string {
  const withoutPassword = url.replace(/^(\w+:\/\/)[^/?#]*@/, '$1');
  return own ? withoutPassword : withoutPassword.replace(/\?.*/s, '');
}
