import { ChartError } from '../chart-error.ts';
import { defaultLimits } from '../limits.ts';
import { isMap } from '../values/values.ts';
import { budgetOf, unpack, type Budget } from './unpack.ts';

/** What must be known of a chart and its subcharts before helm is given it. */
export interface ChartOutline {
  /** `external` if a schema refers to anything outside itself, which helm would fetch from any URL or local file. */
  schemas: 'none' | 'local' | 'external';
  /**
   * If there is a crds/ folder: the CRD files, and the files that decide which subcharts are enabled, by their path
   * below `chart/`. Packed subcharts are unpacked.
   */
  skeleton?: Record<string, Uint8Array>;
}

const SCHEMA = /(^|\/)values\.schema\.json$/;
export const PACKED_SUBCHART: RegExp = /^(charts\/[^/]+\/)*charts\/[^/._][^/]*\.tgz$/;
const CRD_FILE = /^(charts\/[^/]+\/)*crds\/.+\.(ya?ml|json)$/i;
const DECIDING_FILE = /^(charts\/[^/]+\/)*(Chart|values|requirements)\.yaml$/;
/** Validators have these built in. */
const METASCHEMA = /^https?:\/\/json-schema\.org\/(schema|draft-0[467]\/schema|draft\/20(19-09|20-12)\/schema)#?$/;

/** Whether `outlineOf` could find anything, going by the names of the files. This need not run in a worker thread. */
export async function needsOutline(archive: Uint8Array): Promise<boolean> {
  let found = false;
  await unpack(archive, budgetOf(defaultLimits.unpacked), (path) => {
    found ||= [SCHEMA, PACKED_SUBCHART, CRD_FILE].some((pattern) => pattern.test(path));
    return false;
  });
  return found;
}

/** It parses every schema, so call it off the main thread. */
export async function outlineOf(archive: Uint8Array): Promise<ChartOutline> {
  const skeleton: Record<string, Uint8Array> = {};
  let schemas: ChartOutline['schemas'] = 'none';
  let hasCrds = false;

  async function visit(packed: Uint8Array, folder: string, depth: number, spend: Budget): Promise<void> {
    if (depth > defaultLimits.nesting) throw new ChartError('too-large', 'its subcharts are nested too deeply');
    const seen = new Set<string>();
    const files = await unpack(packed, spend, (path) => {
      // Of two files with the same name, helm may read the one that is not checked here, so assume the worst.
      if (seen.has(path) && (SCHEMA.test(path) || PACKED_SUBCHART.test(path))) schemas = 'external';
      seen.add(path);
      return [SCHEMA, PACKED_SUBCHART, CRD_FILE, DECIDING_FILE].some((pattern) => pattern.test(path));
    });
    for (const [path, bytes] of files) {
      hasCrds ||= CRD_FILE.test(path);
      if (PACKED_SUBCHART.test(path)) await visit(bytes, `${folder}/${path}.d`, depth + 1, spend);
      else if (!SCHEMA.test(path)) skeleton[`${folder}/${path}`] = bytes;
      else if (schemas !== 'external') schemas = isSelfContained(bytes) ? 'local' : 'external';
    }
  }

  await visit(archive, 'chart', 0, budgetOf(defaultLimits.unpacked));
  return { schemas, skeleton: hasCrds ? skeleton : undefined };
}

/** Whether a keyword of a schema makes a validator load another document. */
export function leadsOutside(keyword: string, value: unknown): boolean {
  if (typeof value !== 'string') return false;
  if (keyword === '$schema') return !METASCHEMA.test(value);
  return ['$ref', '$dynamicRef', '$recursiveRef'].includes(keyword) && !value.startsWith('#');
}

function isSelfContained(bytes: Buffer): boolean {
  const staysInside = (value: unknown): boolean => {
    if (Array.isArray(value)) return value.every(staysInside);
    return (
      !isMap(value) || Object.entries(value).every(([key, inner]) => !leadsOutside(key, inner) && staysInside(inner))
    );
  };
  try {
    return staysInside(JSON.parse(new TextDecoder().decode(bytes).trim() || '{}'));
  } catch {
    return false;
  }
}
