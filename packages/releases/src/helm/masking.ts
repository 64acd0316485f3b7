import { jsonPointerTo } from '@beachhead/core';

/** Hides secrets in a text. */
export type Mask = (text: string) => string;

const HIDDEN = '[value]';
const SECRET_KEY = /pass|secret|token|key|credential/i;
/** Hiding every "1" or "on" would leave nothing to read. */
const SHORTEST_SECRET = 3;
/** Shorter values are mostly plain words. */
const SHORTEST_SUSPECT = 8;

/**
 * The values that no message may repeat: those under a key such as `password`, and those at `secretPaths`, which are
 * JSON pointers. Where it is `unknown` what came from a Secret, every long value is treated as secret.
 */
export function secretsIn(values: unknown, secretPaths: readonly string[] | 'unknown'): string[] {
  const paths = new Set(secretPaths === 'unknown' ? [] : secretPaths);
  const collect = (value: unknown, pointer: string, within: boolean): string[] => {
    const secret = within || paths.has(pointer);
    if (typeof value === 'object' && value !== null) {
      // In a list of variables, the name says what the value is.
      const named = 'name' in value && typeof value.name === 'string' && SECRET_KEY.test(value.name);
      return Object.entries(value).flatMap(([key, inner]) => {
        const below = `${pointer}${jsonPointerTo([key])}`;
        return collect(inner, below, secret || SECRET_KEY.test(key) || (named && key === 'value'));
      });
    }
    if (typeof value !== 'string' && typeof value !== 'number') return [];
    if (secret) return piecesOf(String(value));
    return secretPaths === 'unknown' ? piecesOf(String(value)).filter(({ length }) => length >= SHORTEST_SUSPECT) : [];
  };
  return collect(values, '', false);
}

/** Hides each secret and each of its lines: as it is, quoted, or in base64. */
export function maskOf(secrets: readonly string[]): Mask {
  return (text) => {
    const spellings = secrets
      .flatMap(piecesOf)
      .flatMap((secret) => [
        secret,
        secret.replace(/\s+/g, ' '),
        JSON.stringify(secret).slice(1, -1),
        Buffer.from(secret).toString('base64'),
      ]);
    const longestFirst = [...new Set(spellings)].sort((a, b) => b.length - a.length);
    // What has been hidden is not searched again, or a secret "val" would be found in each "[value]".
    const parts = longestFirst.reduce((open, spelling) => open.flatMap((part) => part.split(spelling)), [text]);
    return parts.join(HIDDEN);
  };
}

function piecesOf(text: string): string[] {
  const pieces = new Set([text, ...text.split('\n').map((line) => line.trim())]);
  return [...pieces].filter(({ length }) => length >= SHORTEST_SECRET);
}
