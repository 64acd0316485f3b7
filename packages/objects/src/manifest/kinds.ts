import {
  type AnyObject,
  CustomResourceDefinition,
  isRecord,
  type Kind,
  kindAt,
  type KubeObject,
} from '@beachhead/core';

export type KindName = Pick<Kind, 'apiVersion' | 'kind'>;

export function groupOf({ apiVersion }: Pick<KubeObject, 'apiVersion'>): string {
  return apiVersion.split('/').at(-2) ?? '';
}

/** The same for every version of an API, since they serve one object. chart-operator signs this text. */
export function identityOf(object: KubeObject): string {
  return JSON.stringify([groupOf(object), object.kind, object.metadata.namespace ?? '', object.metadata.name]);
}

export function isSameKind(a: KindName, b: KindName): boolean {
  return a.apiVersion === b.apiVersion && a.kind === b.kind;
}

export function isCrd(object: KindName): boolean {
  return object.kind === CustomResourceDefinition.kind && groupOf(object) === CustomResourceDefinition.group;
}

export function isNamespace({ apiVersion, kind }: KindName): boolean {
  return apiVersion === 'v1' && kind === 'Namespace';
}

export function isSecret({ apiVersion, kind }: KindName): boolean {
  return apiVersion === 'v1' && kind === 'Secret';
}

/** Whether its kind comes from a CRD or an extension, whose controller may have to finalize it. */
export function isCustom(object: KindName): boolean {
  const group = groupOf(object);
  return group.includes('.') && !/^(\w+|rbac\.authorization|flowcontrol\.apiserver)\.k8s\.io$/.test(group);
}

/** Whether Kubernetes itself deletes the object once it has finished, so that its absence is no fault. */
export function isExpiringJob({ apiVersion, kind, spec }: AnyObject): boolean {
  return (
    apiVersion === 'batch/v1' && kind === 'Job' && isRecord(spec) && typeof spec.ttlSecondsAfterFinished === 'number'
  );
}

/** The kinds that an object adds to a cluster, one for each served version. None unless it is a sound CRD. */
export function kindsDefinedBy(object: AnyObject): Kind[] {
  if (!isCrd(object) || !isRecord(object.spec)) return [];
  const { group, names, scope, versions } = object.spec;
  const { kind, plural } = isRecord(names) ? names : {};
  if (typeof group !== 'string' || typeof kind !== 'string' || typeof plural !== 'string') return [];
  return (Array.isArray(versions) ? versions.filter(isRecord) : [])
    .filter(({ served }) => served === true)
    .map(({ name }) =>
      kindAt({ apiVersion: `${group}/${String(name)}`, kind, plural, namespaced: scope !== 'Cluster' }),
    );
}
