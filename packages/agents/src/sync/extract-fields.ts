import { canonicalJson, SYNC_LIMITS, type SyncedObject } from '@beachhead/core';
import { findValues } from './json-path/find.ts';
import type { JsonPath } from './json-path/parse.ts';

export interface CompiledField {
  name: string;
  path: JsonPath;
}

export type ExtractedFields = Pick<SyncedObject, 'values' | 'truncated'>;

/** The objects of one StatusReport take at most this much, as JSON. */
export const REPORT_BYTES: number = 64 * 1024;

/** Each field's text as kubectl prints it: several values separated by spaces, and all but strings as JSON. */
export function extractFields(fields: readonly CompiledField[], object: unknown): ExtractedFields {
  const values: Record<string, string> = {};
  const truncated: string[] = [];
  for (const { name, path } of fields) {
    const found = findValues(path, object)?.filter((value) => value !== null);
    if (found?.length === 0) continue;
    const printed = found && print(found);
    const kept = printed === undefined ? undefined : plainText(printed, SYNC_LIMITS.valueBytes);
    if (kept) values[name] = kept.text;
    if (!kept?.whole) truncated.push(name);
  }
  return { values, ...(truncated.length > 0 && { truncated }) };
}

function print(values: readonly unknown[]): string | undefined {
  let text: string | undefined;
  try {
    for (const value of values) {
      const part = typeof value === 'string' ? value : canonicalJson(value);
      text = text === undefined ? part : `${text} ${part}`;
      if (text.length > SYNC_LIMITS.valueBytes) break;
    }
  } catch (error) {
    // An API server stores values that are nested deeper than the stack allows.
    if ((error as Error).name !== 'RangeError') throw error;
    return undefined;
  }
  return text;
}

/** At most `limit` bytes of a text, without the control characters that would steer a reader's terminal. */
export function plainText(text: string, limit: number): { text: string; whole: boolean } {
  const bytes = Buffer.from(text.slice(0, limit + 1).replace(/[^\P{Cc}\t\n]/gu, '\uFFFD'));
  let end = Math.min(bytes.length, limit);
  while (isContinuation(bytes[end])) end--;
  // Decoding makes a copy, where a slice would keep the whole of a long text in memory.
  return { text: bytes.toString('utf8', 0, end), whole: end === bytes.length };
}

function isContinuation(byte = 0): boolean {
  return byte >> 6 === 0b10;
}

/** The first objects that fit in `room` bytes of JSON, and their size. It reads at most one object beyond those. */
export function fitObjects(objects: Iterable<SyncedObject>, room: number): { objects: SyncedObject[]; bytes: number } {
  const kept: SyncedObject[] = [];
  let bytes = 0;
  for (const object of objects) {
    const size = Buffer.byteLength(JSON.stringify(object)) + 1;
    if (bytes + size > room) break;
    kept.push(object);
    bytes += size;
  }
  return { objects: kept, bytes };
}
