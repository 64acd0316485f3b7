import * as yaml from 'js-yaml';
import { ChartError } from '../chart-error.ts';
import { digestOf } from '../digest.ts';
import { isMap } from '../values/values.ts';
import { blockOutlineOf } from './block-outline.ts';
import { usableEntries, type IndexEntry } from './entries.ts';
import { jsonOutlineOf } from './json-outline.ts';
import type { Span } from './outline.ts';

/** The bytes of an index that list one chart. */
export interface IndexSection extends Span {
  readonly syntax: Syntax;
  readonly digest: string;
}

/** For each chart, where to read its entries, or else the entries themselves. It keeps no reference to the index. */
export type IndexContents = ReadonlyMap<string, IndexSection | IndexEntry[]>;

/** For what is parsed in one piece. More would not fit a worker thread's heap. */
const LARGEST_PARSED = 48 * 1024 * 1024;
const MOST_ITEMS = 1_000_000;
const [newline, carriageReturn, comma] = Buffer.from('\n\r,');

const outliners = [
  ['json', jsonOutlineOf],
  ['yaml', blockOutlineOf],
] as const;

export type Syntax = 'json' | 'yaml';

const { types } = yaml as unknown as { types: Record<'null' | 'merge', yaml.Type> };

/** Every scalar stays text, so that version 1.10 does not become 1.1. Tags are ignored. */
const schema = yaml.FAILSAFE_SCHEMA.extend({
  implicit: [types.null, types.merge],
  explicit: (['scalar', 'sequence', 'mapping'] as const).map((kind) => new yaml.Type('', { kind, multi: true })),
});

/**
 * Throws unless the bytes are a repository index. Parsing one takes ten times its size in memory, and only a few of
 * its charts are ever wanted, so the usual layouts are only scanned. Call it off the event loop.
 */
export function contentsOf(bytes: Uint8Array): IndexContents {
  const index = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  for (const [syntax, outlineOf] of outliners) {
    const outline = outlineOf(index);
    const head = outline && parseAs(syntax, outline.head);
    if (!outline || !isMap(head) || !head.apiVersion || 'entries' in head) continue;
    const sectionAt = (span: Span): IndexSection => ({
      ...span,
      syntax,
      digest: digestOf(index.subarray(span.start, span.end)),
    });
    return new Map([...outline.charts].map(([chart, span]) => [chart, sectionAt(span)]));
  }
  return parseIndex(index);
}

/** Undefined if the section does not parse alone, as when it uses an anchor of another chart. Then use `parseIndex`. */
export function parseSection(bytes: Uint8Array, { syntax }: IndexSection): IndexEntry[] | undefined {
  const text = textToParse(bytes);
  const parsed = parseAs(syntax, syntax === 'json' ? `{${text}}` : text);
  return isMap(parsed) ? usableEntries(Object.values(parsed)[0]) : undefined;
}

/** Every chart's entries, whatever the layout. */
export function parseIndex(index: Uint8Array): Map<string, IndexEntry[]> {
  const text = textToParse(index);
  if (!/\S/.test(text)) throw notAnIndex('is empty');
  if (/^\s*</.test(text)) throw notAnIndex('is a web page');
  const parsed = parseAs('json', text) ?? parseAs('yaml', text);
  if (parsed === undefined) throw notAnIndex('is neither YAML nor JSON');
  if (!isMap(parsed) || !parsed.apiVersion) throw notAnIndex('has no apiVersion');

  const charts = Object.entries(isMap(parsed.entries) ? parsed.entries : {});
  // Aliases let a small file give one long list to any number of charts, so each list is converted once.
  const lists = new Map([...new Set(charts.map(([, list]) => list))].map((list) => [list, usableEntries(list)]));
  return new Map(charts.map(([chart, list]) => [chart, lists.get(list) ?? []]));
}

function textToParse(bytes: Uint8Array): string {
  let items = bytes.length > LARGEST_PARSED ? Infinity : 0;
  for (let at = 0; at < bytes.length && items <= MOST_ITEMS; at++) {
    const byte = bytes[at];
    if (byte === newline || byte === comma || (byte === carriageReturn && bytes[at + 1] !== newline)) items++;
  }
  if (items <= MOST_ITEMS) return new TextDecoder().decode(bytes);
  throw new ChartError(
    'bad-index',
    'its index.yaml has a chart, or a layout that cannot be read chart by chart, that passes the limit of 48 MiB or ' +
      'of a million lines and commas',
  );
}

function notAnIndex(cause: string): ChartError {
  return new ChartError('bad-index', `its index.yaml ${cause}, so this is not a chart repository`);
}

/** The usable versions of one chart, last created first. It can take seconds, so call it off the event loop. */
export function entriesOf(index: Uint8Array, chart: string): IndexEntry[] {
  const found = contentsOf(index).get(chart) ?? [];
  if (Array.isArray(found)) return found;
  return parseSection(index.subarray(found.start, found.end), found) ?? parseIndex(index).get(chart) ?? [];
}

/** Undefined if the text is malformed. js-yaml takes a sixth of the time of `yaml`, and under half of the memory. */
export function parseAs(syntax: Syntax, text: string): unknown {
  try {
    // With `json`, the last of two equal keys wins.
    return syntax === 'json' ? JSON.parse(text) : yaml.loadAll(text, null, { schema, json: true })[0];
  } catch {
    return undefined;
  }
}
