import { withHelmScalars } from '@beachhead/charts';
import { isRecord, type Steps } from '@beachhead/core';
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments, type Document } from 'yaml';
import type { FilePosition, ManifestObject, Reading } from './manifest.ts';
import { syntaxFaultsOf } from './syntax-faults.ts';

/** Reads YAML or JSON as kubectl does. A document with a mistake gives a problem, and the others are still read. */
export function parseManifests(bytes: Buffer, file: string): Reading {
  const text = decode(bytes);
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): FilePosition => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  const reading: Reading = { manifests: [], problems: [] };
  const refuse = (place: FilePosition, message: string): void =>
    void reading.problems.push({ ...place, severity: 'error', message });

  if (text.includes('\0')) {
    refuse({ file, line: 1, column: 1 }, 'this is not text, or is UTF-16 without a byte-order mark. Save it as UTF-8.');
    return reading;
  }
  // kubectl and Helm share one YAML library, and so one way to read scalars.
  const scalars = { version: '1.1', schema: 'yaml-1.1', customTags: withHelmScalars } as const;
  const options = { ...scalars, merge: true, uniqueKeys: false, prettyErrors: false, lineCounter };
  for (const document of parseAllDocuments(text, { ...options, logLevel: 'silent' })) {
    const faults = syntaxFaultsOf(document, text);
    for (const { offset, message } of faults) refuse(placeAt(offset), message);
    if (faults.length > 0) continue;

    const placeOf = (steps: Steps): FilePosition => placeAt(follow(document, steps).offset);
    const collect = (value: unknown, root: Steps): void => {
      if (!isRecord(value)) {
        refuse(
          placeOf(root),
          'this is a list or a single value. Write objects with apiVersion and kind, with "---" between them.',
        );
      } else if (typeof value.kind === 'string' && value.kind.endsWith('List') && 'items' in value) {
        const items = value.items ?? [];
        if (!Array.isArray(items)) return refuse(placeOf([...root, 'items']), 'items must be a list of objects.');
        items.forEach((item, index) => collect(asItemOf(value, item), [...root, 'items', index]));
      } else {
        const sourceOf: ManifestObject['sourceOf'] = (steps) => {
          const { node } = follow(document, [...root, ...steps]);
          return isScalar(node) ? node.source : undefined;
        };
        reading.manifests.push({ object: value, placeOf: (steps) => placeOf([...root, ...steps]), sourceOf });
      }
    };
    const value = valueOf(document);
    if (value === undefined)
      refuse(placeOf([]), 'the aliases expand too far, or a "<<" merges something that is no map.');
    else if (value !== null) collect(value, []);
  }
  return reading;
}

/** kubectl takes UTF-16 with a byte-order mark too, which is what PowerShell's `>` writes. */
function decode(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
}

function valueOf(document: Document.Parsed): unknown {
  try {
    // Through JSON, so that an alias of its own ancestor is refused and no two objects share a part.
    return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 10_000 })));
  } catch {
    return undefined;
  }
}

/** The items of a typed list, such as a ProfileList, may leave their kind to the list. */
function asItemOf({ apiVersion, kind }: Record<string, unknown>, item: unknown): unknown {
  if (!isRecord(item) || kind === 'List' || item.kind || item.apiVersion) return item;
  return { apiVersion, kind: String(kind).slice(0, -'List'.length), ...item };
}

/** The node at `steps`, if there is one, and the offset of the last key or item on the way. */
function follow(document: Document.Parsed, steps: Steps): { node?: unknown; offset: number } {
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? 0;
  for (const step of steps) {
    const child = childOf(document, node, step);
    if (!child) return { offset };
    offset = (isNode(child.start) ? child.start.range?.[0] : undefined) ?? offset;
    node = isAlias(child.node) ? child.node.resolve(document) : child.node;
  }
  return { node, offset };
}

function childOf(
  document: Document,
  parent: unknown,
  step: Steps[number],
): { start: unknown; node: unknown } | undefined {
  if (isAlias(parent)) return childOf(document, parent.resolve(document), step);
  if (isSeq(parent)) return { start: parent.items[Number(step)], node: parent.items[Number(step)] };
  if (!isMap(parent)) return undefined;
  const pair = parent.items.find(({ key }) => isScalar(key) && String(key.value) === step);
  if (pair) return { start: pair.key, node: pair.value };
  return parent.items
    .filter(({ key }) => isScalar(key) && key.source === '<<')
    .flatMap(({ value }) => (isSeq(value) ? value.items : [value]))
    .map((merged) => childOf(document, merged, step))
    .find(Boolean);
}
