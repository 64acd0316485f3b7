import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { readFile } from 'node:fs/promises';
import { type Context, kubeconfigOf } from './document.ts';

const MOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** A Pod's ServiceAccount. It names the files, since the kubelet replaces the token in them. */
export function podContext(host: string, port: string = '443', folder: string = MOUNT): Context {
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    cluster: { server, 'certificate-authority': join(folder, 'ca.crt') },
    user: { tokenFile: join(folder, 'token') },
  };
}

/** A kubeconfig for a Pod's ServiceAccount. */
export function podKubeconfig(host: string, port?: string, folder?: string): string {
  return kubeconfigOf(podContext(host, port, folder), 'pod');
}

/** A Pod has this file whichever kubeconfig it uses. POD_NAMESPACE serves one that mounts no token. */
export async function podNamespace(): Promise<string | undefined> {
  const { POD_NAMESPACE, KUBERNETES_SERVICE_HOST } = process.env;
  if (POD_NAMESPACE || !KUBERNETES_SERVICE_HOST) return POD_NAMESPACE || undefined;
  return (await readFile(join(MOUNT, 'namespace'), 'utf8').catch(() => '')).trim() || undefined;
}
