import { ChartError } from '../chart-error.ts';
import { defaultLimits, type Limits } from '../limits.ts';
import { readValues } from '../values/parse-values.ts';
import { isMap, type Values } from '../values/values.ts';
import { LARGEST_TEXT, MOST_TOKENS } from '../values/values-size.ts';
import { metadataOf, type ChartMetadata } from './metadata.ts';
import { budgetOf, unpack, unpackChecked } from './unpack.ts';

export interface Chart {
  metadata: ChartMetadata;
  /** The defaults in values.yaml, without those of subcharts. */
  values: Values;
  /** values.schema.json, if the chart has one. */
  schema: Values | undefined;
  /** Every file, by its path from the chart's root, such as `templates/service.yaml`. */
  files: ReadonlyMap<string, Buffer>;
}

/** Reads a packaged chart. */
export async function readChart(archive: Uint8Array, limits: Limits = defaultLimits): Promise<Chart> {
  const files = await unpack(archive, budgetOf(limits.unpacked));
  return { metadata: metadataIn(files), values: yamlIn(files, 'values.yaml') ?? {}, schema: schemaIn(files), files };
}

/** Like `readChart`, but the other files are never held in memory. */
export async function readDefaults(archive: Uint8Array, limits: Limits = defaultLimits): Promise<Omit<Chart, 'files'>> {
  const files = await unpack(archive, budgetOf(limits.unpacked), (path, size) => {
    const wanted = ['Chart.yaml', 'values.yaml', 'values.schema.json'].includes(path);
    if (wanted) checkSize(path, size);
    return wanted;
  });
  return { metadata: metadataIn(files), values: yamlIn(files, 'values.yaml') ?? {}, schema: schemaIn(files) };
}

/** Checks the whole archive and its subcharts, but keeps and parses only Chart.yaml. */
export async function readMetadata(archive: Uint8Array, limits: Limits = defaultLimits): Promise<ChartMetadata> {
  return metadataIn(await unpackChecked(archive, limits, (path) => path === 'Chart.yaml'));
}

type Files = Chart['files'];

/** Chart.yaml is parsed on the main thread. A real one has a few hundred tokens. */
const MOST_METADATA_TOKENS = 25_000;

export function metadataIn(files: Files): ChartMetadata {
  const fields = yamlIn(files, 'Chart.yaml');
  if (!fields) throw new ChartError('bad-archive', 'the archive has no Chart.yaml in its top folder');
  return metadataOf(fields);
}

export function yamlIn(files: Files, path: string): Values | undefined {
  const text = textIn(files, path);
  try {
    return text === undefined
      ? undefined
      : readValues(text, path === 'Chart.yaml' ? MOST_METADATA_TOKENS : MOST_TOKENS);
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    throw new ChartError('bad-archive', `the chart's ${path} cannot be read: ${error.message}`);
  }
}

function schemaIn(files: Files): Values | undefined {
  const text = textIn(files, 'values.schema.json');
  if (!text?.trim()) return undefined;
  try {
    const schema: unknown = JSON.parse(text);
    return isMap(schema) ? schema : undefined;
  } catch {
    throw new ChartError('bad-archive', "the chart's values.schema.json is not valid JSON");
  }
}

/** TextDecoder drops a byte order mark, as Helm does. */
function textIn(files: Files, path: string): string | undefined {
  const bytes = files.get(path);
  checkSize(path, bytes?.length ?? 0);
  return bytes && new TextDecoder().decode(bytes);
}

function checkSize(path: string, size: number): void {
  if (size <= LARGEST_TEXT) return;
  throw new ChartError('bad-archive', `the chart's ${path} is larger than the 5 MiB that Helm allows a file`);
}
