/** One object, or with no name all those of a resource. */
export interface Lookup {
  group: string;
  version: string;
  resource: string;
  namespace?: string;
  name?: string;
}

export type ApiPath =
  | { type: 'version' }
  | { type: 'groups'; root: 'api' | 'apis' }
  | { type: 'resources'; apiVersion: string }
  | { type: 'records' }
  | { type: 'objects'; lookup: Lookup };

export type DiscoveryPath = Extract<ApiPath, { type: 'version' | 'groups' | 'resources' }>;

const GROUP = /^[a-z0-9][a-z0-9.-]*$/;
const WORD = /^[a-z0-9][a-z0-9-]*$/;
/** In a resource's place the API server takes these for a verb, or for a subresource of a namespace. */
const NOT_RESOURCES = new Set(['watch', 'proxy', 'status', 'finalize']);

/** What a request's path and query ask for. Undefined for all but discovery and plain reads. */
export function parseApiPath(target: string): ApiPath | undefined {
  // No lookup has a selector.
  if (/^\/api\/v1\/namespaces\/[^/?]+\/secrets\?labelSelector=[^&]*owner%3Dhelm/.test(target))
    return { type: 'records' };
  const [, path] = /^\/([^?#]+)(?:\?timeout=\w+)?$/.exec(target) ?? [];
  if (path === 'version') return { type: 'version' };
  if (path === 'api' || path === 'apis') return { type: 'groups', root: path };

  const parts = path?.split('/').map(decoded) ?? [];
  if (parts.includes('')) return undefined;
  const root = parts.shift();
  const group = root === 'apis' ? (parts.shift() ?? '') : '';
  const version = parts.shift() ?? '';
  if (!(root === 'api' || GROUP.test(group)) || !WORD.test(version)) return undefined;
  if (parts.length === 0) return { type: 'resources', apiVersion: apiVersionOf({ group, version }) };

  const namespace = parts[0] === 'namespaces' && parts.length > 2 ? parts.splice(0, 2)[1] : undefined;
  const [resource = '', name, subresource] = parts;
  if (!WORD.test(resource) || NOT_RESOURCES.has(resource) || subresource !== undefined) return undefined;
  if (resource === 'namespaces' && namespace !== undefined) return undefined;
  return { type: 'objects', lookup: { group, version, resource, namespace, name } };
}

function apiVersionOf({ group, version }: Pick<Lookup, 'group' | 'version'>): string {
  return group ? `${group}/${version}` : version;
}

/** Such as `secrets default/tls`, `deployments.apps in default` or `nodes`. */
export function describeLookup({ group, resource, namespace, name }: Lookup): string {
  const what = group ? `${resource}.${group}` : resource;
  if (name === undefined) return namespace ? `${what} in ${namespace}` : what;
  return `${what} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** Empty for a part that could mean something else once it is in a path again. */
function decoded(part: string): string {
  try {
    const text = decodeURIComponent(part);
    return /^\.\.?$|[/%]/.test(text) ? '' : text;
  } catch {
    return '';
  }
}
