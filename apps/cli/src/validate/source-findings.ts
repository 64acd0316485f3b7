import { HelmChart, HelmRepository, OCIRepository } from '@beachhead/core';
import type { DefinedKind, HelmChartSpec } from '@beachhead/core';
import { K0RDENT_REPOSITORY } from '@beachhead/profiles';
import { chartVerifyFaultsOf, MIRROR_FOR, ociFaultsOf, providerFaultsOf, type SpecFault } from '@beachhead/sources';
import type { ManifestObject } from '../manifests/manifest.ts';
import { valueAt, type Finding } from './finding.ts';
import { SOURCE_FIELDS } from './service-findings.ts';
import { stepsOf } from './stalls.ts';

/** The paths at which an object has the spec of a HelmChart or an OCIRepository. A template embeds such specs. */
function specPathsOf(kind: DefinedKind): { charts: string[]; artifacts: string[] } {
  if (kind.kind === 'ServiceTemplate') {
    const artifacts = SOURCE_FIELDS.map((field) => `${field}.remoteSourceSpec.oci`);
    return { charts: ['spec.helm.chartSpec'], artifacts };
  }
  return { charts: kind === HelmChart ? ['spec'] : [], artifacts: kind === OCIRepository ? ['spec'] : [] };
}

/** What source-fetcher would stall on. The object must fit its schema; `others` may have the source that it names. */
export function sourceFindings(
  kind: DefinedKind,
  { object }: ManifestObject,
  others: readonly ManifestObject[],
): Finding[] {
  const { charts, artifacts } = specPathsOf(kind);
  const faultsAt = <Spec>(paths: string[], check: (spec: Spec, at: string) => SpecFault[]): SpecFault[] =>
    paths.flatMap((at) => {
      const spec = valueAt(object, at.split('.'));
      return spec ? check(spec as Spec, at) : [];
    });

  function repositoryOf({ verify, sourceRef }: HelmChartSpec): Pick<HelmRepository['spec'], 'type'> | undefined {
    if (!verify) return undefined;
    const namespace = valueAt(object, ['metadata', 'namespace']);
    const namesakes = others.filter(
      (other) =>
        other.object.kind === HelmRepository.kind &&
        valueAt(other.object, ['metadata', 'name']) === sourceRef.name &&
        valueAt(other.object, ['metadata', 'namespace']) === namespace,
    );
    const isRegistry = namesakes.some((other) => valueAt(other.object, ['spec', 'type']) === 'oci');
    return namesakes.length > 0 ? { type: isRegistry ? 'oci' : 'default' } : undefined;
  }

  return [
    ...faultsAt<HelmChartSpec>(charts, (written, at) => {
      // A k0rdent template may leave out its source.
      const { sourceRef = { kind: 'HelmRepository', name: K0RDENT_REPOSITORY } } = written as Partial<HelmChartSpec>;
      const spec = { ...written, sourceRef };
      return chartVerifyFaultsOf(spec, repositoryOf(spec), at);
    }),
    ...faultsAt(artifacts, ociFaultsOf),
    // A ServiceAccount's pull Secrets may have a login, and then the provider plays no part.
    ...faultsAt<OCIRepository['spec']>(artifacts, (spec, at) =>
      spec.serviceAccountName ? [] : providerFaultsOf({ ...spec, type: 'oci' }, at),
    ),
    ...faultsAt(kind === HelmRepository ? ['spec'] : [], providerFaultsOf),
    ...(kind === HelmRepository ? mirrorFaultsOf(object) : []),
  ].map(({ field, cause, fix }) => ({
    steps: stepsOf(field),
    message: `${field} ${cause}. ${fix}.`,
  }));
}

function mirrorFaultsOf(repository: ManifestObject['object']): SpecFault[] {
  const isMirror = Boolean(valueAt(repository, ['metadata', 'annotations', MIRROR_FOR]));
  if (!isMirror || valueAt(repository, ['spec', 'type']) === 'oci') return [];
  const [cause, fix] = ['is not oci, but only a registry can be a mirror', `Set it, or remove ${MIRROR_FOR}`];
  return [{ field: 'spec.type', reason: 'InvalidMirror', cause, fix }];
}
