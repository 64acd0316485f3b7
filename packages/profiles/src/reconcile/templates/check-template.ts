import type { Chart } from '@beachhead/charts';
import { clip, readyArtifactOf, stall, titleOf } from '@beachhead/core';
import type { Artifact, Failure, FluxSource, HelmChart, Outcome, ServiceTemplate, StatusOf } from '@beachhead/core';
import { apiOf, HMC, type AnyTemplate } from '../../templates/service-apis.ts';
import type { Defaults } from '../../templates/template-chart.ts';
import { templateFailureOf, usesHelmChart } from '../../templates/template-source.ts';
import type { WritingPass } from '../writing-pass.ts';
import { dropFormerSources } from './own-sources.ts';
import { resolveChart } from './resolve-chart.ts';
import { checkSource } from './resolve-source.ts';

/** How `checkTemplate` reads what source-fetcher has stored. */
interface Stored {
  factsOf(this: void, chart: HelmChart, artifact: Artifact): Promise<ChartFacts>;
  /** Throws if the source is not fit for use. */
  artifactOf(this: void, source: FluxSource): Artifact | undefined;
}

/** What a template's status needs of a chart. */
export type ChartFacts = Pick<Chart, 'metadata'> & Partial<Pick<Chart, 'values'>>;

type Description = Pick<
  NonNullable<ServiceTemplate['status']>,
  'description' | 'config' | 'k8sConstraint' | 'providers'
>;

/** Bytes of JSON. An object may have 1.5 MiB in all, and every watcher of templates holds a copy. */
const LARGEST_CONFIG = 256 * 1024;

/** Gives a template its HelmChart or source, and returns its status. Throws unless it is valid. */
export async function checkTemplate(template: AnyTemplate, defaults: Defaults, pass: WritingPass, { factsOf, artifactOf }: Stored): Promise<Outcome<ServiceTemplate>> {
  const failure = templateFailureOf(template);
  if (failure) throw failure;
  if (!usesHelmChart(template)) return checkSource(template, defaults, pass, artifactOf);
  const chart = await resolveChart(template, defaults, pass);
  await dropFormerSources(template, chart, pass.hub);
  const artifact = readyArtifactOf(chart);
  const facts = await factsOf(chart, artifact);
  const valid = { valid: true, validationError: undefined, sourceStatus: undefined };
  return {
    status: { ...describeTemplate(template, facts), ...valid, ...chartStatusOf(chart, artifact) },
    ready: { message: `chart ${facts.metadata.name} ${artifact.revision} is ready` },
  };
}

export function chartStatusOf({ metadata: { name, namespace } }: HelmChart, { revision }: Artifact): StatusOf<ServiceTemplate> {
  return { chartRef: { kind: 'HelmChart', name, namespace }, chartVersion: revision };
}

/** Upstream's CRD prunes conditions, so these fields alone must tell a failure from work under way. */
export function invalidBecause(failure: Failure): Outcome<ServiceTemplate> {
  return {
    status: {
      valid: false,
      validationError: failure.progressing ? undefined : failure.message,
      chartRef: undefined,
      sourceStatus: undefined,
      chartVersion: undefined,
      description: undefined,
      config: undefined,
      k8sConstraint: undefined,
      providers: undefined,
    },
    failure,
  };
}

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
