import { digestOf } from '@beachhead/charts';
import { type AnyObject, isRecord, offThread } from '@beachhead/core';
import { LRUCache } from 'lru-cache';
import { deserialize, serialize } from 'node:v8';
import { BETWEEN_DOCUMENTS, documentsOfEach, WITHIN_TOKEN_LIMIT, type Excerpt } from './yaml-documents.ts';

/** Characters. The parser takes about a second for each million. */
const LARGE = 50_000;
const MOST_DOCUMENTS = 2000;

// The texts are arguments of their own, since a task's deadline goes by their length.
const parseElsewhere = offThread('parse-manifest', (lines: number[], ...texts: string[]) =>
  objectsOfEach(texts.map((text, at) => ({ text, linesBefore: lines[at] ?? 0 }))),
);

/**
 * The objects of each document, by the digest of its text. A manifest is read several times while it is applied, and
 * most of it is the same on other clusters and in the next revision.
 */
const parsed = new LRUCache<string, Uint8Array>({
  maxSize: 16 * 2 ** 20,
  sizeCalculation: ({ length }) => length + 500,
  ttl: 60_000,
  ttlAutopurge: true,
});
const parsing = new Map<string, Promise<Uint8Array[]>>();

/**
 * The objects of a manifest, as kubectl reads them, with Lists unpacked. An object with only a `generateName` is named
 * "".
 */
export async function parseManifest(manifest: string): Promise<AnyObject[]> {
  const documents = piecesOf(manifest).map((text) => {
    const digest = digestOf(text);
    return { text, digest, linesBefore: 0, objects: parsed.get(digest) };
  });
  const unknown = documents.filter(({ objects }) => !objects);
  if (unknown.length > 0) {
    let lines = 0;
    for (const document of documents) {
      document.linesBefore = lines;
      lines += lineBreaksIn(document.text);
    }
    const results = await parse(unknown);
    for (const [at, document] of unknown.entries()) parsed.set(document.digest, (document.objects = results[at]));
  }
  return documents.flatMap(({ objects }) => deserialize(objects as Uint8Array) as AnyObject[]);
}

/**
 * Splits a manifest into documents, for caching. It stays whole if it has very many, or is so long that the cached
 * documents too must count towards the token limit.
 */
function piecesOf(manifest: string): string[] {
  if (manifest.length > WITHIN_TOKEN_LIMIT) return [manifest];
  const documents = manifest.split(BETWEEN_DOCUMENTS, MOST_DOCUMENTS + 1);
  return documents.length > MOST_DOCUMENTS ? [manifest] : documents;
}

/** Clusters that share a render ask at the same moment, so identical calls wait for one parse. */
async function parse(excerpts: (Excerpt & { digest: string })[]): Promise<Uint8Array[]> {
  const [texts, lines] = [excerpts.map(({ text }) => text), excerpts.map(({ linesBefore }) => linesBefore)];
  if (texts.reduce((sum, { length }) => sum + length, 0) <= LARGE) return objectsOfEach(excerpts);
  const key = [...lines, ...excerpts.map(({ digest }) => digest)].join();
  const running = parsing.get(key) ?? parseElsewhere(lines, ...texts).finally(() => parsing.delete(key));
  parsing.set(key, running);
  return running;
}

/** Serialized, so that each caller gets objects of its own. */
function objectsOfEach(excerpts: readonly Excerpt[]): Uint8Array[] {
  return documentsOfEach(excerpts).map((documents) =>
    serialize(documents.flatMap(({ value, line }) => itemsOf(value).map((item) => checked(item, line)))),
  );
}

function lineBreaksIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** Nothing for an empty document, the items of a List, else the document itself. */
export function itemsOf(value: unknown): unknown[] {
  if (value === null || (isRecord(value) && Object.keys(value).length === 0)) return [];
  const isList = isRecord(value) && typeof value.kind === 'string' && value.kind.endsWith('List') && 'items' in value;
  return isList ? [value.items].flat().flatMap(itemsOf) : [value];
}

function checked(value: unknown, line: number): AnyObject {
  if (isRecord(value) && typeof value.kind === 'string' && typeof value.apiVersion === 'string') {
    const metadata = isRecord(value.metadata) ? value.metadata : {};
    if (typeof metadata.generateName === 'string') metadata.name ??= '';
    if (typeof metadata.name === 'string') return value as AnyObject;
  }
  throw new Error(`the document at line ${line} needs an apiVersion, a kind and a metadata.name`);
}
