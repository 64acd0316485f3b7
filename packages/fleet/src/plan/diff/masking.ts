import { isRecord, sameJson, type AnyObject } from '@beachhead/core';
import { MASK, SECRET_KEY } from '../../text/secret-keys.ts';

/** A shorter text is part of too many words, so it is masked only where it stands alone. */
const SHORTEST_PART = 6;

/** The texts of `values` that are under a key such as `password`, or that none of `open` has at the same place. */
export function sensitiveTextsIn(values: unknown, open: readonly unknown[], key = ''): string[] {
  if (typeof values === 'object' && values !== null) {
    return Object.entries(values).flatMap(([name, inner]) => {
      const known = open.map((one) =>
        typeof one === 'object' ? (one as Record<string, unknown> | null)?.[name] : undefined,
      );
      return sensitiveTextsIn(inner, known, Array.isArray(values) ? key : name);
    });
  }
  if (typeof values !== 'string' && typeof values !== 'number') return [];
  if (open.includes(values) && !SECRET_KEY.test(key)) return [];
  const text = String(values);
  return [text, ...text.split('\n').map((line) => line.trim())].filter(Boolean);
}

/** Hides secrets in a text: as they are, quoted, in a URL, or inside base64. */
export function maskerOf(secrets: readonly string[]): (text: string) => string {
  if (secrets.length === 0) return (text) => text;
  const spellings = secrets.flatMap((text) => [
    text,
    JSON.stringify(text).slice(1, -1),
    new URLSearchParams({ '': text }).toString().slice(1),
  ]);
  const patterns = [...new Set(spellings)]
    .sort((a, b) => b.length - a.length)
    .map((text) => {
      const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
      return text.length < SHORTEST_PART ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
    });
  const pattern = new RegExp(patterns.join('|'), 'g');
  const encodesOne = (word: string): boolean => {
    const decoded = Buffer.from(word, 'base64').toString();
    return !decoded.includes('\ufffd') && decoded.search(pattern) >= 0;
  };
  return (text) =>
    text.replace(/[A-Za-z0-9+/]{2,}={0,2}/g, (word) => (encodesOne(word) ? MASK : word)).replace(pattern, MASK);
}

/** Both forms of an object, fit to print. A hidden value that changes still shows as a change. */
export function maskedPair(
  before: AnyObject | undefined,
  after: AnyObject | undefined,
  mask: (text: string) => string,
): [unknown, unknown] {
  const side = (object: AnyObject | undefined, other: AnyObject | undefined, name: string): unknown => {
    const hide = (value: unknown, opposite: unknown, path: string[]): unknown => {
      const inner = (key: string): unknown => (opposite as Record<string, unknown> | null | undefined)?.[key];
      if (Array.isArray(value)) return value.map((item, index) => hide(item, inner(String(index)), [...path, '']));
      if (isRecord(value)) {
        const keys = Object.keys(value).sort();
        return Object.fromEntries(keys.map((key) => [mask(key), hide(value[key], inner(key), [...path, key])]));
      }
      if (typeof value !== 'string' && typeof value !== 'number') return value;
      const isSecretData = object?.kind === 'Secret' && ['data', 'stringData'].includes(path[0] ?? '');
      const shown = (leaf: unknown): string => (isSecretData ? MASK : mask(String(leaf)));
      if (shown(value) === String(value)) return value;
      const changesUnseen = opposite !== undefined && !sameJson(value, opposite) && shown(value) === shown(opposite);
      return changesUnseen ? `${shown(value)} (${name})` : shown(value);
    };
    return hide(object, other, []);
  };
  return [side(before, after, 'before'), side(after, before, 'after')];
}
