import { createHash } from 'node:crypto';
import { ChartError } from './chart-error.ts';

/** `sha256:<hex>`, as registries and artifacts write it. */
export function digestOf(bytes: Uint8Array | string): string {
  return `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
}

export function isDigest(text: unknown): text is string {
  return typeof text === 'string' && /^sha(256|384|512):[0-9a-f]{64,128}$/.test(text);
}

export function checkDigest(bytes: Uint8Array, expected: string, what: string): void {
  const algorithm = isDigest(expected) ? expected.slice(0, expected.indexOf(':')) : 'sha256';
  const actual = `${algorithm}:${createHash(algorithm).update(bytes).digest('hex')}`;
  if (actual !== expected) throw new ChartError('digest-mismatch', `${what} has digest ${actual}, not ${expected}`);
}
