import { Bucket, GitRepository, OCIRepository, refusalOf, stall, titleOf } from '@beachhead/core';
import type { Artifact, Failure, FluxSource, ServiceTemplate } from '@beachhead/core';
import { refusedValuesIn, sourceFailureOf } from '../intent/refusals.ts';
import type { ObjectSource } from '../profile/profile-entries.ts';
import { helmOptionsFailureOf } from './k0rdent-options.ts';
import { apiOf, K0RDENT, type AnyTemplate } from './service-apis.ts';
import { chartOfTemplate, ownedBy, spareNameOf, type Defaults, type TemplateChart } from './template-chart.ts';

/** A folder within a source. */
export interface SourceOfFiles {
  kind: string;
  name: string;
  namespace?: string;
  path?: string;
}

/** Where a template's files are: its manifests, its kustomization or its chart. */
export interface TemplateFiles {
  /** Such as `spec.resources`. */
  field: string;
  ref: SourceOfFiles & { kind: 'ConfigMap' | 'Secret' | 'GitRepository' | 'Bucket' | 'OCIRepository' };
  /** The source to make, if the template describes one. */
  own?: FluxSource;
}

export interface TemplateSource extends ObjectSource, Pick<TemplateFiles, 'own'> {
  ref: ObjectSource['ref'] & TemplateFiles['ref'];
}

type WrittenSource = NonNullable<TemplateChart['chartSource']>;

export function isChartTemplate({ spec }: AnyTemplate): boolean {
  return !spec.resources && !spec.kustomize;
}

/** Whether a template resolves to a HelmChart. Any other resolves to a source of files. */
export function usesHelmChart(template: AnyTemplate): boolean {
  return writtenSourceOf(template) === undefined;
}

/** Stalls on a source that is out of the template's reach, or cannot hold what the template is. */
export function filesOfTemplate(template: AnyTemplate, defaults?: Defaults): TemplateFiles {
  const { metadata, status } = template;
  const [field, written] = writtenSourceOf(template) ?? ['spec.resources', {}];
  const { path, deploymentType, localSourceRef: local, remoteSourceSpec: remote } = written;
  const refused = refusedValuesIn({ deploymentType }, field);
  if (refused.length > 0) throw refusalOf(refused);

  const spare = spareNameOf(template);
  const name = status?.sourceStatus?.name === spare ? spare : metadata.name;
  const made = { apiVersion: GitRepository.apiVersion, metadata: { ...ownedBy(template, defaults), name } };
  const own =
    (remote?.git && { ...made, kind: GitRepository.kind, spec: remote.git }) ??
    (remote?.bucket && { ...made, kind: Bucket.kind, spec: remote.bucket }) ??
    (remote?.oci && { ...made, kind: OCIRepository.kind, spec: remote.oci });
  const kind = (local ?? own)?.kind as TemplateFiles['ref']['kind'] | undefined;
  if (!kind) throw stall('InvalidSpec', `${titleOf(template)} names no source. Set ${field}.localSourceRef.`);

  const holdsText = kind === 'ConfigMap' || kind === 'Secret';
  const reference = field.endsWith('chartRef') ? field : `${field}.localSourceRef`;
  if (holdsText && isChartTemplate(template)) {
    throw stall('InvalidSource', `${reference} is a ${kind}, which holds no chart. Name a Flux source.`);
  }
  const namespace = local?.namespace || metadata.namespace;
  if (namespace !== metadata.namespace && (holdsText || apiOf(template) !== K0RDENT)) {
    throw stall(
      'CrossNamespaceReference',
      `${reference} of ${titleOf(template)} is in namespace ${namespace}, but a template reads ` +
        'only its own. Move the source there.',
    );
  }
  const ref = { kind, name: local?.name ?? name, namespace, ...(path && { path }) };
  const failure = isChartTemplate(template) ? undefined : sourceFailureOf({ feature: featureIn(template), ref });
  if (failure) throw stall(failure.reason, `${field}: ${failure.message}`);
  return { field, ref, own };
}

/** What is wrong with a template in itself, apart from its source. */
export function templateFailureOf(template: AnyTemplate): Failure | undefined {
  if (chartOfTemplate(template).chartRef?.kind === 'ExternalArtifact') {
    return refusalOf(['spec.helm.chartRef.kind ExternalArtifact']);
  }
  return 'helmOptions' in template.spec ? helmOptionsFailureOf(template.spec.helmOptions, 'spec') : undefined;
}

/** Where the objects of a `resources` or `kustomize` template are. */
export function sourceOfTemplate(template: AnyTemplate): TemplateSource {
  const { ref, own } = filesOfTemplate(template);
  return { feature: featureIn(template), ref, own };
}

/** The status of a template that resolves to a source of files, once that source is ready. */
export function statusOfSource(
  template: AnyTemplate,
  artifact?: Artifact,
  { kind, name, namespace = '' }: SourceOfFiles = filesOfTemplate(template).ref,
): NonNullable<ServiceTemplate['status']> {
  const { k8sConstraint, providers } = template.spec as Partial<ServiceTemplate['spec']>;
  const ofChart = { chartRef: undefined, chartVersion: undefined, description: undefined, config: undefined };
  const sourceStatus = { kind, name, namespace, artifact };
  return { ...ofChart, valid: true, validationError: undefined, sourceStatus, k8sConstraint, providers };
}

function featureIn({ spec }: AnyTemplate): ObjectSource['feature'] {
  return spec.resources ? 'Resources' : 'Kustomize';
}

function writtenSourceOf(template: AnyTemplate): [field: string, WrittenSource] | undefined {
  const { resources, kustomize } = template.spec;
  const { chartSource, chartRef } = chartOfTemplate(template);
  if (resources) return ['spec.resources', resources];
  if (kustomize) return ['spec.kustomize', kustomize];
  if (chartSource) return ['spec.helm.chartSource', chartSource];
  if (chartRef?.kind !== 'OCIRepository') return undefined;
  return ['spec.helm.chartRef', { localSourceRef: { ...chartRef, kind: chartRef.kind } }];
}
