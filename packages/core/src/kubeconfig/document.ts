import { parse } from 'yaml';
import { KubeconfigError } from './connection.ts';

export type KubeconfigSection = Record<string, unknown>;

/** A kubeconfig, with each list by its entries' names. */
export interface KubeconfigDocument {
  currentContext?: string;
  contexts: Map<string, KubeconfigSection>;
  clusters: Map<string, KubeconfigSection>;
  users: Map<string, KubeconfigSection>;
}

/** One context of a kubeconfig, and nothing else of it. */
export interface Context {
  cluster: KubeconfigSection;
  user: KubeconfigSection;
  namespace?: string;
}

/** No error quotes the text. Of two entries with one name, the first counts. */
export function parseKubeconfig(text: string): KubeconfigDocument {
  if (text.includes('\0')) throw new KubeconfigError('the kubeconfig is not UTF-8 text');
  const file = parseMapping(text);
  if (!file) throw new KubeconfigError('the kubeconfig is not valid YAML, or not a YAML mapping');
  const byName = (field: string): Map<string, KubeconfigSection> =>
    new Map(
      sectionsOf(file[`${field}s`])
        .reverse()
        .map((entry) => [asName(entry.name), sectionOf(entry[field])]),
    );
  return {
    currentContext: asName(file['current-context']) || undefined,
    contexts: byName('context'),
    clusters: byName('cluster'),
    users: byName('user'),
  };
}

/** Undefined unless the text is a YAML mapping, or empty. The parser's errors quote the line, which may be a token. */
export function parseMapping(text: string): KubeconfigSection | undefined {
  try {
    const value: unknown = parse(text, { logLevel: 'error', merge: true, uniqueKeys: false }) ?? {};
    return isSection(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Merges as kubectl does the files of KUBECONFIG: the first file that defines a name wins, and fields are not merged.
 */
export function mergeKubeconfigs(documents: KubeconfigDocument[]): KubeconfigDocument {
  const merged = (list: 'contexts' | 'clusters' | 'users'): Map<string, KubeconfigSection> =>
    new Map(documents.toReversed().flatMap((document) => [...document[list]]));
  return {
    currentContext: documents.find(({ currentContext }) => currentContext)?.currentContext,
    contexts: merged('contexts'),
    clusters: merged('clusters'),
    users: merged('users'),
  };
}

export function contextNamed(document: KubeconfigDocument, name: string | undefined): Context {
  const context = name === undefined ? undefined : document.contexts.get(name);
  if (!context) throw new KubeconfigError('the kubeconfig has no current-context, or it names no entry of contexts');
  const cluster = document.clusters.get(asName(context.cluster));
  if (!cluster) throw new KubeconfigError('the current context of the kubeconfig names no entry of clusters');
  const server = asText(cluster.server) ?? '';
  if (!/^https?:\/\//.test(server) || !URL.canParse(server) || new URL(server).username) {
    throw new KubeconfigError('cluster.server in the kubeconfig must be a URL such as https://host:6443');
  }
  const user = document.users.get(asName(context.user)) ?? {};
  return { cluster, user, namespace: asName(context.namespace).trim() || undefined };
}

/** A kubeconfig of that context alone. */
export function minifiedKubeconfigOf({ cluster, user, namespace }: Context, name = 'target'): string {
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    clusters: [{ name, cluster }],
    users: [{ name, user }],
  });
}

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' && value ? value : undefined;
}

export function asTexts(value: unknown): string[] {
  return Array.isArray(value) ? value.map(asName) : [];
}

export function sectionOf(value: unknown): KubeconfigSection {
  return isSection(value) ? value : {};
}

export function sectionsOf(value: unknown): KubeconfigSection[] {
  return Array.isArray(value) ? value.filter(isSection) : [];
}

/** YAML reads an unquoted `123` or `true` as something else than text. */
export function asName(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
}

const isSection = (value: unknown): value is KubeconfigSection => typeof value === 'object' && value !== null;
