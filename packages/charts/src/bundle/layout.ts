import { digestOf } from '../digest.ts';
import { isMap } from '../values/values.ts';

export const LAYOUT_FILE = 'oci-layout';
export const INDEX_FILE = 'index.json';
export const LAYOUT_VERSION = '1.0.0';

export interface Descriptor {
  readonly mediaType: string;
  readonly digest: string;
  readonly size: number;
}

const mostShown = 10;

export function descriptorOf(mediaType: string, bytes: Uint8Array): Descriptor {
  return { mediaType, digest: digestOf(bytes), size: bytes.length };
}

/** Undefined unless the value describes a blob. */
export function descriptorIn(value: unknown): Descriptor | undefined {
  if (!isMap(value)) return undefined;
  const { mediaType, digest, size } = value;
  if (typeof mediaType !== 'string' || !/^[!-~]+$/.test(mediaType)) return undefined;
  const sound = typeof digest === 'string' && /^sha256:[0-9a-f]{64}$/.test(digest) && typeof size === 'number';
  return sound ? { mediaType, digest, size } : undefined;
}

export function blobPathOf(digest: string): string {
  return `blobs/${digest.replace(':', '/')}`;
}

/** The distribution specification's grammar, which is stricter than Helm's for a chart's name. */
export function isRepositoryName(name: string): boolean {
  return name.length <= 255 && name.split('/').every((part) => /^[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*$/.test(part));
}

/** Undefined for anything but a JSON object. */
export function objectIn(bytes: Buffer | string): Record<string, unknown> | undefined {
  try {
    const parsed: unknown = JSON.parse(bytes.toString());
    return isMap(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** A bundle that cannot be read, written or pushed. Each problem names the blob, chart or tag that it is about. */
export class BundleError extends Error {
  readonly problems: readonly string[];

  constructor(summary: string, problems: readonly string[] = []) {
    const shown = problems.slice(0, mostShown);
    if (problems.length > mostShown) shown.push(`and ${problems.length - mostShown} more`);
    super([summary, ...shown].join('\n  '));
    this.name = 'BundleError';
    this.problems = problems;
  }
}
