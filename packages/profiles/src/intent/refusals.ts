import { ClusterProfile, refusalOf, stall } from '@beachhead/core';
import type { Failure, KustomizationRef, Patch, TemplateResourceRef } from '@beachhead/core';
import { entriesOf, type ObjectSource } from '../profile/profile-entries.ts';
import { specOf, type AnyProfile } from '../profile/profile-spec.ts';
import { checksFailureOf } from './checks.ts';
import { isLabel } from './labels.ts';
import { targetFaultOf } from './object-target.ts';

/** Names the fields that a profile uses and that are not implemented. */
export function refusalOfProfile(profile: AnyProfile): Failure | undefined {
  const fields = [
    ...(ClusterProfile.refusedFields?.(profile) ?? []),
    ...entriesOf(profile).flatMap(({ objects, field }) => (objects ? refusedValuesIn(objects.ref, field) : [])),
  ];
  return fields.length > 0 ? refusalOf(fields) : undefined;
}

/**
 * Fields that are refused only for certain values. Those that are always refused are marked in the kind's definition.
 */
export function refusedValuesIn({ deploymentType }: Pick<KustomizationRef, 'deploymentType'>, field: string): string[] {
  return deploymentType === 'Local' ? [`${field}.deploymentType Local`] : [];
}

/** Whether a profile has pre- or post-delete checks that cannot be run, so that its releases must not be removed. */
export function refusesRemoval(profile: AnyProfile): boolean {
  return checksFailureOf(specOf(profile), 'spec', ['preDeleteChecks', 'postDeleteChecks']) !== undefined;
}

export function sourceFailureOf({ feature, ref }: ObjectSource): Failure | undefined {
  if (!ref.name) return stall('InvalidSource', "it names no source. Give it the source's name.");
  const hasFolders = feature === 'Kustomize' || (ref.kind !== 'ConfigMap' && ref.kind !== 'Secret');
  if (hasFolders || /^[./]*$/.test(ref.path ?? '')) return undefined;
  return stall('InvalidSource', `it has a path, but every key of a ${ref.kind} is read. Remove the path.`);
}

/** What is wrong with the fields that bear on every entry. */
export function sharedFieldFailureOf(profile: AnyProfile): Failure | undefined {
  const { patches, templateResourceRefs, extraLabels = {}, extraAnnotations = {} } = specOf(profile);
  const label = Object.entries(extraLabels).find(([key, value]) => !isLabel(key, value))?.[0];
  const annotation = Object.keys(extraAnnotations).find((key) => !isLabel(key));
  const fix = 'Use up to 63 letters, digits, "-", "_" and ".".';
  if (label !== undefined) return stall('InvalidProfile', `spec.extraLabels "${label}" is no Kubernetes label. ${fix}`);
  if (annotation !== undefined) {
    return stall('InvalidProfile', `spec.extraAnnotations "${annotation}" is no key of an annotation. ${fix}`);
  }
  return patchesFailureOf(patches, 'spec') ?? templateResourcesFailureOf(templateResourceRefs);
}

export function patchesFailureOf(patches: readonly Patch[] | undefined, parent: string): Failure | undefined {
  const fault = patches?.map(({ target }, index) => targetFaultOf(target, `${parent}.patches[${index}].target`));
  return fault?.flatMap((message) => (message ? stall('InvalidPatch', message) : []))[0];
}

export function templateResourcesFailureOf(
  refs: readonly TemplateResourceRef[] = [],
  parent = 'spec',
): Failure | undefined {
  const index = refs.findIndex(({ resource }) => !resource?.kind || !resource.name);
  if (index < 0) return undefined;
  return stall(
    'InvalidProfile',
    `${parent}.templateResourceRefs[${index}].resource is incomplete. Give the object's apiVersion, kind and name.`,
  );
}
