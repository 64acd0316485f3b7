import { mergeValues } from '@beachhead/charts';
import { Failure, isApiError, isRecord, resourceNameOf, retry, secretData, stall } from '@beachhead/core';
import type { Kind, KubeClient, KubeObject, TemplateResourceRef } from '@beachhead/core';
import { keyOf } from '@beachhead/core';
import { messageOf } from '@beachhead/core';
import { isSecret } from '@beachhead/objects';
import type { AnyProfile } from '@beachhead/profiles';
import { RESOURCES } from '../templates/resource-functions.ts';
import { withoutBookkeeping } from '../templates/template-data.ts';
import type { Template } from '../templates/template-reads.ts';
import { checkMarked, checkReach, type SourceScope } from './hub-sources.ts';

/** The verbs that this process lacks in order to follow a kind. */
export type AccessCheck = (kind: Kind) => Promise<string[]>;

interface ResourceScope extends SourceScope {
  readonly profile: AnyProfile;
  readonly checkAccess: AccessCheck | undefined;
}

const REASON = 'TemplateObjectUnavailable';
const [FORBIDDEN, NOT_SERVED] = ['TemplateObjectForbidden', 'TemplateKindNotServed'];
const ROLE_LABEL = 'beachhead.dev/aggregate-to-deployer: "true"';
const DENIAL_LIFETIME = 4000;

/** Whether a failure must be polled, because no watch reports when its cause is fixed. */
export function needsPolling({ remedy, reason }: Failure): boolean {
  return remedy === 'retry' || reason === FORBIDDEN || reason === NOT_SERVED;
}

/** An object that can be read but not watched would go stale unnoticed, so the rights are asked for first. */
export function accessCheckFor(client: KubeClient, namespace: string | undefined): AccessCheck {
  const known = new Map<string, Promise<string[]>>();
  const lacks = async ({ group, plural: resource }: Kind, verb: string): Promise<string[]> => {
    const { status } = await client.request<{ status?: { allowed?: boolean } }>({
      method: 'POST',
      path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
      body: { spec: { resourceAttributes: { group, resource, verb, namespace } } },
    });
    return status?.allowed ? [] : [verb];
  };
  return (kind) => {
    const key = resourceNameOf(kind);
    const before = known.get(key);
    if (before) return before;
    const missing = Promise.all(['get', 'list', 'watch'].map((verb) => lacks(kind, verb))).then((all) => all.flat());
    const forget = (): unknown => setTimeout(() => known.delete(key), DENIAL_LIFETIME).unref();
    known.set(key, missing);
    missing.then(({ length }) => length > 0 && forget(), forget);
    return missing;
  };
}

/**
 * By identifier, the objects of a profile's `templateResourceRefs` that the templates may read. Undefined if they read
 * none.
 */
export async function templateResourcesFor(
  scope: ResourceScope,
  templates: readonly Template[],
): Promise<{ objects: Record<string, object>; secrets?: string[] } | undefined> {
  const reads = templates.flatMap(({ text, reads }) =>
    reads.flatMap(({ path: [top, identifier], extent }) => {
      if (top === undefined) return extent === 'whole' && text.includes(RESOURCES) ? [undefined] : [];
      return top === RESOURCES && (identifier !== undefined || extent !== 'presence') ? [identifier] : [];
    }),
  );
  const references = [...(scope.profile.spec?.templateResourceRefs ?? []).entries()];
  if (reads.length === 0 || references.length === 0) return undefined;

  const objects = new Map<string, object>();
  let secrets: string[] | undefined;
  for (const [index, reference] of references) {
    if (!reads.includes(undefined) && !reads.includes(reference.identifier)) continue;
    const object = await load(scope, reference, `templateResourceRefs[${index}]`);
    if (object) objects.set(reference.identifier, visiblePartOf(object, reference));
    else scope.lacking ??= `${reference.resource.kind} of templateResourceRefs[${index}]`;
    if (object && isSecret(object)) secrets = [...(secrets ?? []), ...Object.values(secretData(object))];
  }
  return { objects: Object.fromEntries(objects), secrets };
}

async function load(
  scope: ResourceScope,
  reference: TemplateResourceRef,
  field: string,
): Promise<KubeObject | undefined> {
  const { hub, confinement } = scope;
  const { apiVersion = 'v1', kind: kindName = '', ...given } = reference.resource;
  const rendered = (part: 'name' | 'namespace'): Promise<string> =>
    scope.field(`${field}.resource.${part}`, given[part] ?? '', { resources: false });
  const [name, namespace] = await Promise.all([rendered('name'), rendered('namespace')]);
  let subject = `${field} names ${kindName} ${name}`;
  try {
    const kind = await hub.client.discover(apiVersion || 'v1', kindName);
    if (!kind && reference.optional) return undefined;
    if (!kind)
      throw stall(
        NOT_SERVED,
        `${subject}, but the hub does not serve that kind in ${apiVersion}. Install its CRD, or correct apiVersion.`,
      );
    const place = { name, namespace: kind.namespaced ? namespace || scope.clusterNamespace : undefined };
    subject = `${field} names ${kindName} ${keyOf(place)}`;
    checkReach(scope, place, subject, REASON);
    const missing = (await scope.checkAccess?.(kind)) ?? [];
    if (missing.length > 0) throw forbidden(subject, kind, missing);

    const object = await hub.load<KubeObject>(kind, place).catch((error: unknown) => {
      throw isApiError(error, 403) ? forbidden(subject, kind, ['get']) : error;
    });
    if (!object && !reference.optional)
      throw stall(REASON, `${subject}, which does not exist. Create it, or set optional: true.`);
    if (object && isSecret(object) && confinement !== undefined) checkMarked(object, subject, REASON);
    return object;
  } catch (error) {
    throw error instanceof Failure ? error : retry(REASON, `${subject}, which cannot be read: ${messageOf(error)}`);
  }
}

function forbidden(subject: string, kind: Kind, verbs: readonly string[]): Failure {
  return stall(
    FORBIDDEN,
    `${subject}, but Beachhead may not ${verbs.join(', ')} ${resourceNameOf(kind)}. ` +
      `Have the hub's operator grant that in a ClusterRole with the label ${ROLE_LABEL}.`,
  );
}

function visiblePartOf(object: KubeObject, { watchFields = [], ignoreStatusChanges }: TemplateResourceRef): object {
  const { metadata, ...rest } = withoutBookkeeping(object);
  const whole = { ...rest, metadata: { ...metadata, uid: undefined } };
  if (watchFields.length === 0) return ignoreStatusChanges ? { ...whole, status: undefined } : whole;
  const partAt = (value: unknown, [key, ...below]: string[]): Record<string, unknown> => {
    if (key === undefined || !isRecord(value) || !Object.hasOwn(value, key)) return {};
    return { [key]: below.length > 0 ? partAt(value[key], below) : value[key] };
  };
  return mergeValues(...watchFields.map((path) => partAt(whole, path.split('.'))));
}
