import { Bucket, GitRepository, refusalOf, stall, titleOf, type Artifact, type ServiceTemplate } from '@beachhead/core';
import type { ObjectSource } from '../../order/intent/profile-entries.ts';
import { refusedValuesIn, sourceFailureOf } from '../../order/intent/refusals.ts';
import { ownedBy } from './template-chart.ts';

export interface TemplateSource extends ObjectSource {
  ref: ObjectSource['ref'] & { kind: 'ConfigMap' | 'Secret' | 'GitRepository' | 'Bucket'; name: string };
  /** The source to make, if the template describes one. */
  own?: GitRepository | Bucket;
}

export function isChartTemplate({ spec }: ServiceTemplate): boolean {
  return !spec.resources && !spec.kustomize;
}

/** Where the objects of a `resources` or `kustomize` template are. Stalls on a source that is out of its reach. */
export function sourceOfTemplate(template: ServiceTemplate): TemplateSource {
  const { spec, metadata } = template;
  const [feature, field] = spec.resources ? (['Resources', 'spec.resources'] as const) : (['Kustomize', 'spec.kustomize'] as const);
  const { path, deploymentType, localSourceRef: local, remoteSourceSpec: remote } = spec.resources ?? spec.kustomize ?? {};
  const refused = [
    ...refusedValuesIn({ deploymentType }, field),
    ...refusedValuesIn({ kind: local?.kind }, `${field}.localSourceRef`),
  ];
  if (refused.length > 0) throw refusalOf(refused);
  if (local?.namespace && local.namespace !== metadata.namespace) {
    throw stall(
      'CrossNamespaceReference',
      `${field}.localSourceRef of ${titleOf(template)} is in namespace ${local.namespace}, but a template reads ` +
        'only its own. Move the source there.',
    );
  }

  const made = { apiVersion: GitRepository.apiVersion, metadata: ownedBy(template) };
  const { git, bucket } = remote ?? {};
  const own = git ? { ...made, kind: GitRepository.kind, spec: git } : bucket && { ...made, kind: Bucket.kind, spec: bucket };
  const kind = (local ?? own)?.kind as TemplateSource['ref']['kind'] | undefined;
  if (!kind) throw stall('InvalidSpec', `${titleOf(template)} names no source. Set ${field}.localSourceRef.`);
  const ref = { kind, name: (local ?? metadata).name, namespace: metadata.namespace, ...(path && { path }) };
  const failure = sourceFailureOf({ feature, ref });
  if (failure) throw stall(failure.reason, `${field}: ${failure.message}`);
  return { feature, ref, own };
}

/** The status of such a template, once its source is in order. */
export function statusOfSource(template: ServiceTemplate, artifact?: Artifact): NonNullable<ServiceTemplate['status']> {
  const { kind, name, namespace = '' } = sourceOfTemplate(template).ref;
  const { k8sConstraint, providers } = template.spec;
  const ofChart = { chartRef: undefined, chartVersion: undefined, description: undefined, config: undefined };
  const sourceStatus = { kind, name, namespace, artifact };
  return { ...ofChart, valid: true, validationError: undefined, sourceStatus, k8sConstraint, providers };
}
