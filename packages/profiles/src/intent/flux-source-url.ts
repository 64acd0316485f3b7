import { stall, type ChartEntry } from '@beachhead/core';
import { posix } from 'node:path';

/** A chart within a Flux source, as a `repositoryURL` names it. */
export interface ChartInSource {
  kind: 'GitRepository' | 'Bucket' | 'OCIRepository';
  namespace: string;
  name: string;
  /** From the source's root, which is `.`. */
  path: string;
}

const KINDS: ChartInSource['kind'][] = ['GitRepository', 'Bucket', 'OCIRepository'];
const PLACE = /^([a-z0-9][-a-z0-9]*)\/([a-z0-9][-a-z0-9.]*)(?:\/(.*))?$/;

/** Sveltos takes the scheme in any case. */
export function sourceKindIn(repositoryURL: string): ChartInSource['kind'] | undefined {
  return KINDS.find((kind) => repositoryURL.toLowerCase().startsWith(`${kind.toLowerCase()}://`));
}

/** Undefined for a URL with any other scheme. Stalls on one that is malformed. */
export function chartInSourceOf({ repositoryURL }: Pick<ChartEntry, 'repositoryURL'>): ChartInSource | undefined {
  const kind = sourceKindIn(repositoryURL);
  if (!kind) return undefined;
  const scheme = `${kind.toLowerCase()}://`;
  const [, namespace, name, rest = ''] = PLACE.exec(repositoryURL.slice(scheme.length)) ?? [];
  if (!namespace || !name) {
    throw stall('InvalidChart', `repositoryURL names no ${kind}. Write it as ${scheme}NAMESPACE/NAME/PATH.`);
  }
  const path = posix.join('.', rest).replace(/\/$/, '');
  if (/^\.\.(\/|$)/.test(path)) {
    throw stall('InvalidChart', 'the path in repositoryURL leads out of the source. Remove the "..".');
  }
  return { kind, namespace, name, path };
}
