import type { Chart } from '@beachhead/charts';
import { clip, stall, titleOf, type ServiceTemplate } from '@beachhead/core';
import { apiOf, HMC, type AnyTemplate } from '../../templates/service-apis.ts';

/** What a template's status needs of a chart. */
export type ChartFacts = Pick<Chart, 'metadata'> & Partial<Pick<Chart, 'values'>>;

type Description = Pick<
  NonNullable<ServiceTemplate['status']>,
  'description' | 'config' | 'k8sConstraint' | 'providers'
>;

/** Bytes of JSON. An object may have 1.5 MiB in all, and every watcher of templates holds a copy. */
const LARGEST_CONFIG = 256 * 1024;

export function chartFactsOf({ metadata, values }: Pick<Chart, 'metadata' | 'values'>): ChartFacts {
  return Buffer.byteLength(JSON.stringify(values)) > LARGEST_CONFIG ? { metadata } : { metadata, values };
}

export function describeTemplate(template: AnyTemplate, { metadata, values }: ChartFacts): Description {
  if (metadata.type === 'library') {
    throw stall(
      'LibraryChart',
      `chart "${metadata.name}" is a library, which Helm cannot install. Name an application chart in ${titleOf(template)}.`,
    );
  }
  const { k8sConstraint, providers } = template.spec as Partial<ServiceTemplate['spec']>;
  const api = apiOf(template);
  const annotated = metadata.annotations['cluster.x-k8s.io/provider']?.match(/[^,\s]+/g) ?? undefined;
  return {
    description: metadata.description && clip(metadata.description, 1024),
    config: values,
    k8sConstraint: k8sConstraint || metadata.annotations[`${api.group}/k8s-version-constraint`],
    ...(api === HMC && { providers: providers?.length ? providers : annotated }),
  };
}
