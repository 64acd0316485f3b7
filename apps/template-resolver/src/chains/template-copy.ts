import { ownerReferenceTo, ServiceTemplate, type ServiceTemplateChain } from '@beachhead/core';
import { isChartTemplate, sharedChartNameOf, type Defaults } from '@beachhead/profiles';

type Helm = ServiceTemplate['spec']['helm'];

/** What decides whether a chart of the system namespace is open to a tenant. */
interface Sharing extends Defaults {
  isShared(chart: string): boolean;
  /** The tenant's own default repository would answer for a `chartName`. */
  shadowed: boolean;
}

/** A chain's copy of a system template. Undefined when its chart or its source is one that other namespaces may not use. */
export function templateCopy(
  original: ServiceTemplate,
  chain: ServiceTemplateChain,
  sharing: Sharing,
): ServiceTemplate | undefined {
  const helm = isChartTemplate(original) ? copiedChart(original, sharing) : hasLocalObjects(original) ? {} : undefined;
  const { name } = original.metadata;
  const metadata = { name, namespace: chain.metadata.namespace, ownerReferences: [ownerReferenceTo(chain)] };
  const { apiVersion, kind } = ServiceTemplate;
  return helm && { apiVersion, kind, metadata, spec: { ...original.spec, helm } };
}

/** The name of the chain that made a template. A name, unlike a UID, outlives a restore of the hub. */
export function copierOf({ metadata }: ServiceTemplate): string | undefined {
  return metadata.ownerReferences?.find(({ kind, controller }) => controller && kind === 'ServiceTemplateChain')?.name;
}

/** The copy then reads the ConfigMap or Secret of that name in its own namespace. */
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
