import { isRecord, stall, type KubeObject } from '@beachhead/core';

const PINS_ANNOTATION = 'beachhead.dev/charts';
const REQUIREMENTS_ANNOTATION = 'beachhead.dev/requirements';
const PENDING_ANNOTATION = 'beachhead.dev/pending';
const AFTER_ANNOTATION = 'beachhead.dev/after';
const SOURCE_NAMESPACE_ANNOTATION = 'beachhead.dev/source-namespace';

/** Set to `"true"` on a HelmChart or a Flux source whose archive the profiles of any namespace may install. */
export const SHARED_CHART_LABEL = 'beachhead.dev/shared';

/** Names one Helm release of a cluster. A profile's chart entry is one too. */
export interface ReleaseName {
  releaseNamespace: string;
  releaseName: string;
}

/** The HelmChart that a release comes from, and the exact archive to install. */
export interface ChartPin {
  namespace: string;
  name: string;
  /** `sha256:` and 64 hex digits. */
  digest: string;
}

/** Pins by `releaseKeyOf`. */
export type ChartPins = ReadonlyMap<string, ChartPin>;

/** What must hold on a cluster before a release is installed or upgraded there. */
export interface ReleaseRequirements {
  /** The keys of releases of the same profile that must be healthy first. */
  dependsOn?: string[];
  /** A semver range for the cluster's Kubernetes version. */
  k8sConstraint?: string;
}

/** By `releaseKeyOf`. */
export type Requirements = ReadonlyMap<string, ReleaseRequirements>;

/** A part of a generated profile that is still incomplete. What is missing from it must not be treated as unwanted. */
export type Pending = 'services' | 'cluster';

export function isPending({ metadata }: KubeObject, part: Pending): boolean {
  return metadata.annotations?.[PENDING_ANNOTATION]?.split(',').includes(part) ?? false;
}

/**
 * The profiles that go first on any cluster that they also target. Unlike `spec.dependsOn`, this never deploys them to
 * a further cluster.
 */
export function predecessorsOf({ metadata }: KubeObject): string[] {
  return metadata.annotations?.[AFTER_ANNOTATION]?.split(',') ?? [];
}

export function releaseKeyOf({ releaseNamespace, releaseName }: ReleaseName): string {
  return `${releaseNamespace}/${releaseName}`;
}

/** The annotations of a generated profile. Equal input gives equal text, whatever the order of the pins. */
export function profileAnnotations(generated: {
  pins: ChartPins;
  sourceNamespace?: string;
  requirements?: Requirements;
  pending?: readonly Pending[];
  after?: readonly string[];
}): Record<string, string> {
  const pins = [...generated.pins]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, { namespace, name, digest }]) => [key, { namespace, name, digest }]);
  const requirements = [...(generated.requirements ?? [])]
    .filter(([, { dependsOn, k8sConstraint }]) => dependsOn?.length || k8sConstraint)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, { dependsOn, k8sConstraint }]) => [key, { dependsOn, k8sConstraint }]);
  return {
    [PINS_ANNOTATION]: JSON.stringify(Object.fromEntries(pins)),
    ...(requirements.length > 0 ? { [REQUIREMENTS_ANNOTATION]: JSON.stringify(Object.fromEntries(requirements)) } : {}),
    ...(generated.pending?.length && { [PENDING_ANNOTATION]: generated.pending.join() }),
    ...(generated.after?.length && { [AFTER_ANNOTATION]: generated.after.join() }),
    ...(generated.sourceNamespace === undefined ? {} : { [SOURCE_NAMESPACE_ANNOTATION]: generated.sourceNamespace }),
  };
}

/** Stalls on a damaged annotation: reading it as empty would install other bytes than those that were pinned. */
export function chartPinsOf(profile: KubeObject): ChartPins {
  const entries = entriesOf(profile.metadata.annotations?.[PINS_ANNOTATION] ?? '{}');
  if (entries?.every((entry): entry is [string, ChartPin] => isPin(entry[1]))) return new Map(entries);
  throw stall(
    'InvalidProfile',
    `annotation ${PINS_ANNOTATION} is not a JSON object that maps "namespace/release" to a HelmChart's namespace, ` +
      'name and sha256 digest. Correct it, or remove it to pull from repositoryURL.',
  );
}

/** Stalls on a damaged annotation: reading it as empty would install releases that must wait. */
export function requirementsOf(profile: KubeObject): Requirements {
  const entries = entriesOf(profile.metadata.annotations?.[REQUIREMENTS_ANNOTATION] ?? '{}');
  if (entries?.every((entry): entry is [string, ReleaseRequirements] => isRequirements(entry[1])))
    return new Map(entries);
  throw stall(
    'InvalidProfile',
    `annotation ${REQUIREMENTS_ANNOTATION} is not a JSON object that maps "namespace/release" to dependsOn (a list ` +
      'of such keys) and k8sConstraint (a version range). Correct it.',
  );
}

/** The one namespace whose clusters, charts and Secrets a profile may use, or undefined if it may use any. */
export function confinementOf({ metadata }: KubeObject): string | undefined {
  return metadata.namespace ?? metadata.annotations?.[SOURCE_NAMESPACE_ANNOTATION];
}

/** Whether a profile with this confinement may install the archives of a HelmChart. */
export function mayUseChart(confinement: string | undefined, { metadata }: Pick<KubeObject, 'metadata'>): boolean {
  return (
    confinement === undefined || confinement === metadata.namespace || metadata.labels?.[SHARED_CHART_LABEL] === 'true'
  );
}

function entriesOf(json: string): [string, unknown][] | undefined {
  const value = jsonIn(json);
  return isRecord(value) ? Object.entries(value) : undefined;
}

function isRequirements(value: unknown): boolean {
  if (!isRecord(value)) return false;
  const { dependsOn = [], k8sConstraint = '', ...unknown } = value;
  const listsKeys = Array.isArray(dependsOn) && dependsOn.every((key) => typeof key === 'string');
  return listsKeys && typeof k8sConstraint === 'string' && Object.keys(unknown).length === 0;
}

function isPin(value: unknown): boolean {
  const { namespace, name, digest } = (value ?? {}) as Record<string, unknown>;
  return (
    typeof namespace === 'string' &&
    typeof name === 'string' &&
    typeof digest === 'string' &&
    /^sha256:[0-9a-f]{64}$/.test(digest)
  );
}

/** Undefined for text that is no JSON. Anyone who can edit an object can have written its annotations. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
