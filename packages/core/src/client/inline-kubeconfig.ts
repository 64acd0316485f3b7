import { parse } from 'yaml';
import { type Connection, type Endpoint, KubeconfigError } from './connection.ts';

type Section = Record<string, unknown>;

/** The current context of a kubeconfig, and nothing else of it. */
export interface CurrentContext {
  cluster: Section;
  user: Section;
  namespace?: string;
}

const INLINE_FIELDS = {
  cluster: ['server', 'certificate-authority-data', 'insecure-skip-tls-verify', 'tls-server-name', 'proxy-url'],
  user: ['token', 'client-certificate-data', 'client-key-data'],
};
/** It is parsed on the main thread. One with a thousand clusters has fewer. */
const MOST_ENTRIES = 20_000;
const WITHOUT_EFFECT = ['extensions', 'disable-compression'];

export function currentContextOf(text: string): CurrentContext {
  const file = parseQuietly(text);
  const contexts = entriesOf(file.contexts);
  const name = file['current-context'] || (contexts.length === 1 ? contexts[0]?.name : undefined);
  const context = sectionNamed(contexts, name, 'context');
  if (!context) throw new KubeconfigError('the kubeconfig has no current-context, or it names no entry of contexts');
  const cluster = sectionNamed(entriesOf(file.clusters), context.cluster, 'cluster');
  if (!cluster) throw new KubeconfigError('the current context of the kubeconfig names no entry of clusters');
  const server = textOf(cluster.server) ?? '';
  if (!/^https?:\/\//.test(server) || !URL.canParse(server) || new URL(server).username) {
    throw new KubeconfigError('cluster.server in the kubeconfig must be a URL such as https://host:6443');
  }
  const user = sectionNamed(entriesOf(file.users), context.user, 'user') ?? {};
  return { cluster, user, namespace: textOf(context.namespace) };
}

/** The fields that are not inline credentials. Most of them run a program or read a file. */
export function outsideFieldsOf(context: CurrentContext): string[] {
  return (['cluster', 'user'] as const).flatMap((section) =>
    Object.entries(context[section])
      .filter(([field, value]) => value && ![...INLINE_FIELDS[section], ...WITHOUT_EFFECT].includes(field))
      .map(([field]) => `${section}.${field}`),
  );
}

export function inlineConnection({ cluster, user, namespace }: CurrentContext): Connection {
  const token = textOf(user.token)?.trim();
  const endpoint: Endpoint = {
    server: String(cluster.server),
    ca: decoded(cluster['certificate-authority-data']),
    cert: decoded(user['client-certificate-data']),
    key: decoded(user['client-key-data']),
    insecure: cluster['insecure-skip-tls-verify'] === true,
    serverName: textOf(cluster['tls-server-name']),
    proxyUrl: textOf(cluster['proxy-url']),
    headers: token ? { authorization: `Bearer ${token}` } : {},
  };
  return { server: endpoint.server, namespace, endpoint: () => Promise.resolve(endpoint) };
}

/**
 * Makes a kubeconfig from a Secret safe to use and to hand to helm. The result is written afresh from the current
 * context alone, so no other parser can find in it something that this one overlooked.
 */
export function restrictKubeconfig(text: string, options: { allowUnsafe?: boolean } = {}): string {
  const context = currentContextOf(text);
  const outside = outsideFieldsOf(context);
  if (outside.length > 0 && !options.allowUnsafe) {
    throw new KubeconfigError(
      `the kubeconfig sets ${outside.join(' and ')}, but may hold only a server, inline certificates and a token`,
    );
  }
  const kept = (section: 'cluster' | 'user'): Section =>
    Object.fromEntries(
      Object.entries(context[section]).filter(([field, value]) => value && !WITHOUT_EFFECT.includes(field)),
    );
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'target',
    contexts: [{ name: 'target', context: { cluster: 'target', user: 'target' } }],
    clusters: [{ name: 'target', cluster: kept('cluster') }],
    users: [{ name: 'target', user: kept('user') }],
  });
}

function parseQuietly(text: string): Section {
  if (text.split(/[\n,[{]|- /, MOST_ENTRIES + 1).length > MOST_ENTRIES) {
    throw new KubeconfigError(`the kubeconfig has more than ${MOST_ENTRIES} lines and list items`);
  }
  let file: unknown;
  try {
    file = parse(text, { logLevel: 'error' });
  } catch {
    // The parser's own message quotes the line, which may be a token.
    throw new KubeconfigError('the kubeconfig is not valid YAML');
  }
  if (!isSection(file)) throw new KubeconfigError('the kubeconfig is empty, or is not a YAML mapping');
  return file;
}

function sectionNamed(entries: Section[], name: unknown, field: string): Section | undefined {
  const section = entries.find((entry) => entry.name === name)?.[field];
  return isSection(section) ? section : undefined;
}

const isSection = (value: unknown): value is Section => typeof value === 'object' && value !== null;
const entriesOf = (value: unknown): Section[] => (Array.isArray(value) ? value.filter(isSection) : []);
const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);
const decoded = (value: unknown): string | undefined => textOf(Buffer.from(textOf(value) ?? '', 'base64').toString());
