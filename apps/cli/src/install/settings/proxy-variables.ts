import type { Container, Variable } from './app-pod.ts';

/** An address with no login, or a Secret of the variables. A new `revision` of the Secret restarts the Pods. */
export type ProxySetting = { url: string } | { secret: string; revision?: string };

export const PROXY_VARIABLES: string[] = ['HTTPS_PROXY', 'HTTP_PROXY', 'https_proxy', 'http_proxy'];
export const BYPASS_VARIABLES: string[] = ['NO_PROXY', 'no_proxy'];

// The kubelet fills in the address of the API server.
const IN_CLUSTER = ['$(KUBERNETES_SERVICE_HOST)', '.svc', '.cluster.local'];
// An env entry overrides the variable from envFrom, but can include it as $(NAME). If unset, the text matches no host.
const INHERITED = BYPASS_VARIABLES.map((name) => `$(${name})`);

export const OPAQUE_BYPASS: string =
  "takes NO_PROXY from a Secret or ConfigMap, so it is not completed. List the address of the hub's kubernetes " +
  'Service and .svc there, or replace it with --proxy-bypass.';

export function proxyVariables(proxy: ProxySetting): Variable[] {
  if ('url' in proxy) return ['HTTPS_PROXY', 'HTTP_PROXY'].map((name) => ({ name, value: proxy.url }));
  return [
    { name: 'HTTPS_PROXY', valueFrom: { secretKeyRef: { name: proxy.secret, key: 'HTTPS_PROXY' } } },
    { name: 'HTTP_PROXY', valueFrom: { secretKeyRef: { name: proxy.secret, key: 'HTTP_PROXY', optional: true } } },
  ];
}

/**
 * NO_PROXY for a container: the `given` hosts, or else its current ones, plus the in-cluster hosts whenever there may
 * be a proxy. A NO_PROXY that comes from a Secret or ConfigMap cannot be extended, and is reported as `opaque`.
 */
export function bypassVariables(
  { env = [], envFrom = [] }: Pick<Container, 'env' | 'envFrom'>,
  given?: string[],
): { variables: Variable[]; opaque: boolean } {
  const proxied = envFrom.length > 0 || env.some(({ name }) => PROXY_VARIABLES.includes(name));
  const present = env.filter(({ name }) => BYPASS_VARIABLES.includes(name));
  const inherited = envFrom.length > 0 ? INHERITED : [];
  const fresh = { name: 'NO_PROXY', value: (given ?? inherited).join(',') };
  const variables = (given || present.length === 0 ? [fresh] : present).flatMap(({ name, value = '', ...rest }) => {
    if ('valueFrom' in rest) return [];
    const hosts = value.split(/[\s,]+/).filter(Boolean);
    if (!proxied && hosts.every((host) => [...IN_CLUSTER, ...INHERITED].includes(host))) return [];
    const missing = proxied && !hosts.includes('*') ? IN_CLUSTER.filter((host) => !hosts.includes(host)) : [];
    return [{ name, value: missing.length > 0 ? [...hosts, ...missing].join(',') : value }];
  });
  return { variables, opaque: proxied && !given && present.some(({ valueFrom }) => valueFrom) };
}
