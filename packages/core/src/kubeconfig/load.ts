import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve, sep } from 'node:path';
import { codeOf, messageOf } from '../api/failure.ts';
import { type Connection, KubeconfigError } from './connection.ts';
import { connectionOf } from './context-connection.ts';
import {
  asText,
  contextNamed,
  mergeKubeconfigs,
  minifiedKubeconfigOf,
  parseKubeconfig,
  sectionOf,
} from './document.ts';
import type { Context, KubeconfigDocument, KubeconfigSection } from './document.ts';

export interface KubeconfigChoice {
  /** A file. Without one, as for kubectl: `KUBECONFIG`, then `~/.kube/config`, then the Pod's ServiceAccount. */
  kubeconfig?: string;
  context?: string;
}

const FIX = 'Check --kubeconfig or KUBECONFIG.';

const MOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The operator's own kubeconfig, which may run login plugins and read files. */
export async function loadKubeconfig(choice: KubeconfigChoice = {}): Promise<Connection> {
  return connectionOf(await chosenContext(choice));
}

/** What `loadKubeconfig` would use, as text that means the same in any folder. */
export async function exportKubeconfig(choice: KubeconfigChoice = {}): Promise<string> {
  return minifiedKubeconfigOf(await chosenContext(choice));
}

async function chosenContext({ kubeconfig, context }: KubeconfigChoice): Promise<Context> {
  const { HOME, KUBECONFIG = '', KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  const named = kubeconfig ? [kubeconfig] : KUBECONFIG.split(delimiter).filter(Boolean);
  const files = named.length > 0 ? named : [join(HOME || homedir(), '.kube', 'config')];
  const found = (await Promise.all(files.map(readKubeconfig))).filter((document) => document !== undefined);
  // Here kubectl would go on to the Pod's own cluster, so that a mistyped path would choose another cluster.
  if (named.length > 0 && found.length === 0) {
    throw new KubeconfigError(`cannot read ${named.join(delimiter)}: no such file. ${FIX}`);
  }

  const document = mergeKubeconfigs(found);
  const name = context || document.currentContext;
  if (!name && named.length === 0 && host) return { ...podContext(host, port), namespace: await podNamespace() };
  if (!name) throw new KubeconfigError('no cluster is configured. Pass --kubeconfig, or set KUBECONFIG.');
  if (!document.contexts.has(name)) {
    const known = [...document.contexts.keys()].sort().join(', ');
    throw new KubeconfigError(`the kubeconfig has no context "${name}". It has: ${known || 'none'}.`);
  }
  try {
    return contextNamed(document, name);
  } catch (error) {
    throw new KubeconfigError(`${messageOf(error)}. ${FIX}`);
  }
}

/** Undefined if there is no such file. */
async function readKubeconfig(file: string): Promise<KubeconfigDocument | undefined> {
  let document: KubeconfigDocument;
  try {
    document = parseKubeconfig(await readFile(file, 'utf8'));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new KubeconfigError(`cannot read ${file}: ${codeOf(error) ?? messageOf(error)}. ${FIX}`);
  }

  // A relative path starts at the file that holds it.
  const anchor = (section: KubeconfigSection, ...fields: string[]): void => {
    for (const field of fields) {
      const path = asText(section[field]);
      if (path) section[field] = resolve(dirname(file), path);
    }
  };
  for (const cluster of document.clusters.values()) anchor(cluster, 'certificate-authority');
  for (const user of document.users.values()) {
    anchor(user, 'client-certificate', 'client-key', 'tokenFile');
    const plugin = sectionOf(user.exec);
    if (asText(plugin.command)?.includes(sep)) anchor(plugin, 'command');
  }
  return document;
}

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
  return minifiedKubeconfigOf(podContext(host, port, folder), 'pod');
}

/** A Pod has this file whichever kubeconfig it uses. POD_NAMESPACE serves one that mounts no token. */
export async function podNamespace(): Promise<string | undefined> {
  const { POD_NAMESPACE, KUBERNETES_SERVICE_HOST } = process.env;
  if (POD_NAMESPACE || !KUBERNETES_SERVICE_HOST) return POD_NAMESPACE || undefined;
  return (await readFile(join(MOUNT, 'namespace'), 'utf8').catch(() => '')).trim() || undefined;
}
