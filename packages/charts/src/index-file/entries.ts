import { isDigest } from '../digest.ts';
import { isMap, type Values } from '../values/values.ts';
import { parseVersion } from '../versions/version.ts';

/** As much of one version in an index as is needed to choose and pull it. */
export interface IndexEntry {
  readonly version: string;
  readonly url?: string;
  readonly digest?: string;
}

/** A chart's usable versions, last created first. An invalid entry is skipped, and does not affect the others. */
export function usableEntries(versions: unknown): IndexEntry[] {
  if (!Array.isArray(versions)) return [];
  return versions
    .filter(isMap)
    .sort((a, b) => createdAt(b) - createdAt(a))
    .flatMap(usableEntry);
}

function createdAt({ created }: Values): number {
  return (typeof created === 'string' && Date.parse(created)) || 0;
}

function usableEntry({ name, version, type, urls, digest }: Values): IndexEntry[] {
  if (typeof name !== 'string' || name === '' || name.includes('/')) return [];
  if (typeof version !== 'string' || !parseVersion(version)) return [];
  if (type && type !== 'application' && type !== 'library') return [];
  const url: unknown = Array.isArray(urls) ? urls[0] : undefined;
  const stated = typeof digest === 'string' && !digest.includes(':') ? `sha256:${digest}` : digest;
  return [{ version, url: typeof url === 'string' ? url : undefined, digest: isDigest(stated) ? stated : undefined }];
}
