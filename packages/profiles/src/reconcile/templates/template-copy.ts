import { K0rdentServiceTemplate, ownerReferenceTo, ServiceTemplate, type KubeObject } from '@beachhead/core';
import { K0RDENT_MANAGED_LABEL, type AnyChain } from '../../templates/service-apis.ts';
import { sharedChartNameOf, type Defaults } from '../../templates/template-chart.ts';
import { filesOfTemplate, isChartTemplate } from '../../templates/template-source.ts';

type Helm = ServiceTemplate['spec']['helm'];

/** What decides whether a chart of the system namespace is open to a tenant. */
interface Sharing extends Defaults {
  isShared(chart: string): boolean;
  /** Set if the tenant has its own default repository, in which a `chartName` would be looked up instead. */
  shadowed: boolean;
}

/**
 * A chain's copy of a system template. Undefined when its chart or its source is one that other namespaces may not use.
 */
export function templateCopy(
  original: ServiceTemplate,
  chain: AnyChain,
  sharing: Sharing,
): ServiceTemplate | undefined {
  const helm = isChartTemplate(original) ? copiedChart(original, sharing) : hasLocalObjects(original) ? {} : undefined;
  const { name } = original.metadata;
  const metadata = { name, namespace: chain.metadata.namespace, ownerReferences: [ownerReferenceTo(chain)] };
  const { apiVersion, kind } = ServiceTemplate;
  return helm && { apiVersion, kind, metadata, spec: { ...original.spec, helm } };
}

/** The copy refers to the original's HelmChart or Flux source. Undefined until the original is valid. */
export function k0rdentTemplateCopy(
  original: K0rdentServiceTemplate,
  chain: AnyChain,
): K0rdentServiceTemplate | undefined {
  const { valid, chartRef, chartVersion } = original.status ?? {};
  if (!valid) return undefined;
  const { helm: _, resources, kustomize, ...common } = original.spec;
  const copy = (spec: K0rdentServiceTemplate['spec']): K0rdentServiceTemplate => ({
    apiVersion: K0rdentServiceTemplate.apiVersion,
    kind: K0rdentServiceTemplate.kind,
    metadata: {
      name: original.metadata.name,
      namespace: chain.metadata.namespace,
      labels: { [K0RDENT_MANAGED_LABEL]: 'true' },
      ownerReferences: [ownerReferenceTo(chain)],
    },
    spec: { ...spec, ...common },
  });
  if (chartRef) return copy({ version: chartVersion, helm: { chartRef } });

  const { path, ...source } = filesOfTemplate(original).ref;
  // A ConfigMap or Secret is read in the copy's own namespace.
  const namespace = source.kind === 'ConfigMap' || source.kind === 'Secret' ? undefined : source.namespace;
  const files = { path, localSourceRef: { ...source, namespace } };
  return copy(resources ? { resources: files } : kustomize ? { kustomize: files } : { helm: { chartSource: files } });
}

/** The name of the chain that made a template. A name, unlike a UID, outlives a restore of the hub. */
export function copierOf({ metadata }: KubeObject): string | undefined {
  return metadata.ownerReferences?.find(({ kind, controller }) => controller && kind === 'ServiceTemplateChain')?.name;
}

/** Whether the template names a ConfigMap or Secret with no namespace, which a copy then reads in its own. */
function hasLocalObjects({ spec }: ServiceTemplate): boolean {
  const { kind, namespace } = (spec.resources ?? spec.kustomize)?.localSourceRef ?? {};
  return (kind === 'ConfigMap' || kind === 'Secret') && !namespace;
}

function copiedChart(original: ServiceTemplate, sharing: Sharing): Helm | undefined {
  const { chartSpec, chartRef } = original.spec.helm;
  if (chartSpec) {
    const { chart, version, sourceRef, valuesFiles, verify, suspend } = chartSpec;
    const open = sourceRef.kind === 'HelmRepository' && sourceRef.name === sharing.repository;
    const plain = !valuesFiles?.length && !verify && !suspend;
    return open && plain && !sharing.shadowed
      ? { chartName: chart, ...(version && { chartVersion: version }) }
      : undefined;
  }
  const { name, namespace } = sharedChartNameOf(original, sharing) ?? {};
  if (!name || namespace !== sharing.systemNamespace) return undefined;
  if (chartRef && (chartRef.kind !== 'HelmChart' || !sharing.isShared(name))) return undefined;
  return { chartRef: { kind: 'HelmChart', name, namespace } };
}
