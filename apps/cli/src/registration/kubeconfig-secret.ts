import {
  type Connection,
  KubeClient,
  KubeconfigError,
  loadKubeconfig,
  type ObjectName,
  restrictKubeconfig,
  Secret,
  secretData,
  type SveltosCluster,
} from '@beachhead/core';

export const KUBECONFIG_KEY = 'kubeconfig';
const ACCOUNT_ANNOTATION = 'beachhead.dev/service-account';

/** How the user reaches a workload cluster. */
export interface SourceOptions {
  fromKubeconfig?: string;
  fromContext?: string;
}

export async function loadClusterKubeconfig({ fromKubeconfig, fromContext }: SourceOptions): Promise<Connection> {
  // An empty value, as from an unset shell variable, must not silently fall back to the hub's kubeconfig.
  if (!fromKubeconfig) throw new Error("--from-kubeconfig names no file. Give the workload cluster's kubeconfig.");
  try {
    const source = await loadKubeconfig({ kubeconfig: fromKubeconfig, context: fromContext });
    // A login plugin may wait for the user, for longer than a request may take.
    await source.endpoint();
    return source;
  } catch (cause) {
    if (!(cause instanceof KubeconfigError)) throw cause;
    const fault = cause.message.replace(/ (Check|Pass) --kubeconfig.*/, '').replace(/\.?$/, '.');
    throw new Error(`${fault} Check --from-kubeconfig and --from-context.`, { cause });
  }
}

/** Where a cluster's kubeconfig is: in the Secret that it names, or in the one that is named after it. */
export function secretNameOf({ namespace, name }: ObjectName, cluster?: SveltosCluster): ObjectName {
  return { namespace, name: cluster?.spec?.kubeconfigName || `${name}-sveltos-kubeconfig` };
}

export function kubeconfigSecret(name: ObjectName, account: string, kubeconfig: string): Secret {
  return {
    apiVersion: Secret.apiVersion,
    kind: Secret.kind,
    metadata: { ...name, annotations: { [ACCOUNT_ANNOTATION]: account } },
    data: { [KUBECONFIG_KEY]: Buffer.from(kubeconfig).toString('base64') },
  };
}

/** The ServiceAccount that `cluster add` made. The pattern keeps an edited Secret from aiming a deletion elsewhere. */
export function accountOf(secret: Secret | undefined): string | undefined {
  return /^beachhead-[0-9a-f]{12}$/.exec(secret?.metadata.annotations?.[ACCOUNT_ANNOTATION] ?? '')?.[0];
}

/** A kubeconfig with the source's address and TLS settings, and with `token` in place of its credentials. */
export async function kubeconfigWith(source: Connection, token: string, server?: string): Promise<string> {
  const { ca, insecure, serverName, proxyUrl } = await source.endpoint();
  const cluster = {
    server: server ?? source.server,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'insecure-skip-tls-verify': insecure,
    'tls-server-name': serverName,
    'proxy-url': proxyUrl,
  };
  return restrictKubeconfig(
    JSON.stringify({
      contexts: [{ name: 'target', context: { cluster: 'target', user: 'target' } }],
      clusters: [{ name: 'target', cluster }],
      users: [{ name: 'target', user: { token } }],
    }),
  );
}

/** The kubeconfig is restricted, since others may have written the Secret and must not run programs on this machine. */
export function clientFrom(secret: Secret, key: string = KUBECONFIG_KEY): KubeClient {
  const data = secretData(secret);
  return KubeClient.fromKubeconfig(restrictKubeconfig(data[key] ?? Object.values(data)[0] ?? ''));
}
