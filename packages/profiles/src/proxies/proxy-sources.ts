import {
  DOCKER_CONFIG_KEY_ANNOTATION,
  hashOf,
  HelmChart,
  HelmRepository,
  ownerReferenceTo,
  stall,
  titleOf,
} from '@beachhead/core';
import type { HelmChartProxy, KubeObject, ObjectMeta, SecretReference } from '@beachhead/core';

/** HelmChartProxy has no field for a registry that speaks plain HTTP. */
export const PLAIN_HTTP_ANNOTATION = 'beachhead.dev/plain-http';
const INTERVAL = '10m';

/** The objects through which a HelmChartProxy's chart is fetched. */
interface ProxySources {
  repository: HelmRepository;
  chart: HelmChart;
}

/** Stalls on an address or a Secret reference that cannot be used. */
export function proxySourcesFor(proxy: HelmChartProxy): ProxySources {
  const { repoURL: url, chartName, version, credentials, tlsConfig } = proxy.spec;
  if (!/^(https?|oci):\/\//.test(url)) {
    throw stall('InvalidSpec', 'spec.repoURL names no Helm repository. Start it with https://, http:// or oci://.');
  }
  const secret = ownSecretName(proxy, credentials?.secret, 'spec.credentials.secret');
  const authority = ownSecretName(proxy, tlsConfig?.caSecret, 'spec.tlsConfig.caSecret');
  // A new address is a new name, so that the HelmChart changes too and its old archive stops counting as current.
  const metadata = ownedBy(proxy, url);
  const key = secret ? { [DOCKER_CONFIG_KEY_ANNOTATION]: credentials?.key || 'config.json' } : undefined;
  const repository: HelmRepository = {
    apiVersion: HelmRepository.apiVersion,
    kind: HelmRepository.kind,
    metadata: { ...metadata, annotations: { ...metadata.annotations, ...key } },
    spec: {
      url,
      interval: INTERVAL,
      ...(url.startsWith('oci://') && { type: 'oci' }),
      ...(proxy.metadata.annotations?.[PLAIN_HTTP_ANNOTATION] === 'true' && { insecure: true }),
      ...(secret && { secretRef: { name: secret } }),
      ...(authority && { certSecretRef: { name: authority } }),
    },
  };
  const sourceRef = { kind: 'HelmRepository', name: repository.metadata.name } as const;
  const chart: HelmChart = {
    apiVersion: HelmChart.apiVersion,
    kind: HelmChart.kind,
    metadata: ownedBy(proxy),
    spec: { chart: chartName, version: version || '*', sourceRef, interval: INTERVAL },
  };
  return { repository, chart };
}

/**
 * The name and source annotation of an object generated from a proxy. The name fits a label and a Helm release name.
 */
export function proxyMetadataFor(proxy: KubeObject, variant = ''): ObjectMeta {
  const { name, namespace } = proxy.metadata;
  const words = name.slice(0, 30).match(/[a-z0-9]+/g) ?? [];
  return {
    name: [...words, hashOf([titleOf(proxy), variant]).slice(0, 8)].join('-'),
    namespace,
    annotations: { 'beachhead.dev/source': titleOf(proxy) },
  };
}

function ownedBy(proxy: HelmChartProxy, variant?: string): ObjectMeta {
  return { ...proxyMetadataFor(proxy, variant), ownerReferences: [ownerReferenceTo(proxy)] };
}

function ownSecretName(proxy: KubeObject, reference: SecretReference | undefined, field: string): string | undefined {
  const own = proxy.metadata.namespace;
  if (!reference?.name) return undefined;
  if ((reference.namespace || own) === own) return reference.name;
  throw stall(
    'CrossNamespaceReference',
    `${field} is in namespace ${reference.namespace}, but only ${own} is within reach. Create the Secret there.`,
  );
}
