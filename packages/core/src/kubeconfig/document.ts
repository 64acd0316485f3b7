import { parse } from 'yaml';
import { KubeconfigError } from './connection.ts';

export type Section = Record<string, unknown>;

/** A kubeconfig, with each list by its entries' names. */
export interface KubeconfigDocument {
  currentContext?: string;
  contexts: Map<string, Section>;
  clusters: Map<string, Section>;
  users: Map<string, Section>;
}

/** One context of a kubeconfig, and nothing else of it. */
export interface Context {
  cluster: Section;
  user: Section;
  namespace?: string;
}

/** No error quotes the text. Of two entries with one name, the first counts. */
export function parseKubeconfig(text: string): KubeconfigDocument {
  if (text.includes('\0')) throw new KubeconfigError('the kubeconfig is not UTF-8 text');
  const file = parseSection(text);
  if (!file) throw new KubeconfigError('the kubeconfig is not valid YAML, or not a YAML mapping');
  const byName = (field: string): Map<string, Section> =>
    new Map(
      sectionsOf(file[`${field}s`])
        .reverse()
        .map((entry) => [nameOf(entry.name), sectionOf(entry[field])]),
    );
  return {
    currentContext: nameOf(file['current-context']) || undefined,
    contexts: byName('context'),
    clusters: byName('cluster'),
    users: byName('user'),
  };
}

/** Undefined unless the text is a YAML mapping, or empty. The parser's errors quote the line, which may be a token. */
export function parseSection(text: string): Section | undefined {
  try {
    const value: unknown = parse(text, { logLevel: 'error', merge: true, uniqueKeys: false }) ?? {};
    return isSection(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** As kubectl reads the files of KUBECONFIG: the first to name something has the whole say on it. */
export function mergeKubeconfigs(documents: KubeconfigDocument[]): KubeconfigDocument {
  const merged = (list: 'contexts' | 'clusters' | 'users'): Map<string, Section> =>
    new Map(documents.toReversed().flatMap((document) => [...document[list]]));
  return {
    currentContext: documents.find(({ currentContext }) => currentContext)?.currentContext,
    contexts: merged('contexts'),
    clusters: merged('clusters'),
    users: merged('users'),
  };
}

export function contextOf(document: KubeconfigDocument, name: string | undefined): Context {
  const context = name === undefined ? undefined : document.contexts.get(name);
  if (!context) throw new KubeconfigError('the kubeconfig has no current-context, or it names no entry of contexts');
  const cluster = document.clusters.get(nameOf(context.cluster));
  if (!cluster) throw new KubeconfigError('the current context of the kubeconfig names no entry of clusters');
  const server = textOf(cluster.server) ?? '';
  if (!/^https?:\/\//.test(server) || !URL.canParse(server) || new URL(server).username) {
    throw new KubeconfigError('cluster.server in the kubeconfig must be a URL such as https://host:6443');
  }
  const user = document.users.get(nameOf(context.user)) ?? {};
  return { cluster, user, namespace: nameOf(context.namespace).trim() || undefined };
}

/** A kubeconfig of that context alone. */
export function kubeconfigOf({ cluster, user, namespace }: Context, name = 'target'): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    clusters: [{ name, cluster }],
    users: [{ name, user }],
  });
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined;
}

export function textsOf(value: unknown): string[] {
  return Array.isArray(value) ? value.map(nameOf) : [];
}

export function sectionOf(value: unknown): Section {
  return isSection(value) ? value : {};
}

export function sectionsOf(value: unknown): Section[] {
  return Array.isArray(value) ? value.filter(isSection) : [];
}

/** YAML reads an unquoted `123` or `true` as something else than text. */
export function nameOf(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
}

const isSection = (value: unknown): value is Section => typeof value === 'object' && value !== null;
