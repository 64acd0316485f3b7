import { buffer } from 'node:stream/consumers';
import { LARGEST_IGNORE_RULES, withoutIgnored } from '../tarball/ignore-rules.ts';
import { byPath, staysInRoot, type TarballFile } from '../tarball/tarball.ts';
import { BucketFault } from './bucket-fault.ts';
import type { ListedObject } from './listing.ts';
import type { S3Client } from './s3-client.ts';

export interface BucketLimits {
  /** Of the objects under the prefix, ignored ones included. */
  objects: number;
  /** Of the objects that are stored, in bytes. */
  size: number;
}

interface Selection {
  prefix?: string;
  ignore?: string;
  limits: BucketLimits;
  signal: AbortSignal;
}

const IGNORE_FILE = '.sourceignore';
const READ_AHEAD = 8;
const LARGEST_READ_AHEAD = 1024 * 1024;

/** The objects that belong in the archive. Of their content, only the ignore file is read. */
export async function selectObjects(client: S3Client, selection: Selection): Promise<ListedObject[]> {
  const { prefix = '', ignore = '', limits, signal } = selection;
  if (ignore.length > LARGEST_IGNORE_RULES)
    throw new BucketFault('too-many-rules', 'spec.ignore is larger than 64 KiB');
  const listed = await listObjects(client, prefix, limits);
  const mayExist = listed.has(IGNORE_FILE) || !IGNORE_FILE.startsWith(prefix);
  const own = mayExist ? await client.text(IGNORE_FILE, LARGEST_IGNORE_RULES) : undefined;
  const files = [...listed.values()].filter(({ key }) => !key.endsWith('/'));
  const selected = await withoutIgnored(files, ({ key }) => key, [{ text: own ?? '' }, { text: ignore }], signal);
  checkPaths(selected.map(({ key }) => key));
  const size = selected.reduce((sum, object) => sum + object.size, 0);
  if (size <= limits.size) return selected;
  throw new BucketFault('too-many-bytes', `the objects have ${size} bytes, over the limit of ${limits.size}`);
}

/** Small objects are fetched ahead of their turn, which hides the round trips. Large ones stream into the archive. */
export function filesOf(client: S3Client, objects: readonly ListedObject[]): TarballFile[] {
  const inOrder = objects.map((object) => ({ object, path: object.key })).sort(byPath);
  const ahead = new Map<ListedObject, Promise<Buffer>>();
  return inOrder.map(({ object, path }, index) => ({
    path,
    size: object.size,
    async *content() {
      for (const { object: coming } of inOrder.slice(index, index + READ_AHEAD)) {
        if (coming.size > LARGEST_READ_AHEAD || ahead.has(coming)) continue;
        const bytes = buffer(client.read(coming));
        // The error is thrown when this file's turn comes, unless an earlier failure ends the pass.
        bytes.catch(() => undefined);
        ahead.set(coming, bytes);
      }
      const fetched = ahead.get(object);
      ahead.delete(object);
      yield* fetched ? [await fetched] : client.read(object);
    },
  }));
}

async function listObjects(client: S3Client, prefix: string, limits: BucketLimits): Promise<Map<string, ListedObject>> {
  const listed = new Map<string, ListedObject>();
  for await (const object of client.list(prefix)) {
    if (listed.set(object.key, object).size <= limits.objects) continue;
    throw new BucketFault('too-many-objects', `the listing has more than the limit of ${limits.objects} objects`);
  }
  return listed;
}

function checkPaths(keys: readonly string[]): void {
  const files = new Set(keys);
  const refuse = (key: string, cause: string): Error =>
    new BucketFault('bad-key', `object ${JSON.stringify(key)} cannot be a file of the archive: ${cause}`);
  for (const key of keys) {
    if (!staysInRoot(key)) throw refuse(key, 'a part of its key is empty, "." or ".."');
    for (let slash = key.indexOf('/'); slash !== -1; slash = key.indexOf('/', slash + 1)) {
      if (files.has(key.slice(0, slash))) throw refuse(key.slice(0, slash), 'other keys make it a folder');
    }
  }
}
