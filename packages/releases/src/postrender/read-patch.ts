import { isRecord, messageOf, stall, type Patch } from '@beachhead/core';
import { documentsIn } from '@beachhead/objects';

export type PatchOperation = Record<string, unknown> & { op: string; path: string };

/** One document of a strategic merge patch, and the object that it names. */
export interface Merge {
  text: string;
  value: Record<string, unknown> & { kind: string; metadata: { name: string; namespace?: unknown } };
}

/** With neither operations nor merges, the patch is empty. */
export interface ReadPatch extends Pick<Patch, 'target'> {
  origin: string;
  operations: PatchOperation[];
  merges: Merge[];
}

/** Characters. A patch is parsed on the event loop. */
const LARGEST = 65_536;
const OPERATIONS = ['add', 'remove', 'replace', 'move', 'copy', 'test'];

export function checkPatchSize(origin: string, text: string): void {
  if (text.length > LARGEST) throw stall('InvalidPatch', `${origin} is larger than 64 KiB. Split it.`);
}

/** Stalls on a patch that kustomize could not take. No message quotes it. */
export function readPatch({ origin, patch, target }: Patch & { origin: string }): ReadPatch {
  const invalid = (cause: string): Error => stall('InvalidPatch', `${origin} ${cause}`);
  checkPatchSize(origin, patch);
  let documents: ReturnType<typeof documentsIn>;
  try {
    documents = documentsIn(patch).filter(({ value }) => value !== null);
  } catch (error) {
    throw invalid(`cannot be read: ${messageOf(error)}. Correct the YAML.`);
  }
  const [first, second] = documents;
  if (second && (target || Array.isArray(first?.value)))
    throw invalid('has several documents. Make each a patch of its own.');

  if (Array.isArray(first?.value)) {
    const operations: unknown[] = first.value;
    const bad = operations.findIndex((one) => !isOperation(one));
    if (bad >= 0)
      throw invalid(
        `has a mistake in operation ${bad + 1}. Give it an op (${OPERATIONS.join(', ')}) and a path that begins with "/".`,
      );
    if (!target) throw invalid('is a list of operations, which names no object. Give it a target.');
    return { origin, target, operations: operations as PatchOperation[], merges: [] };
  }

  const pieces = patch
    .split(/(?<=\n)(?=---(?:\s|$))/)
    .filter((piece) => documentsIn(piece).some(({ value }) => value !== null));
  const merges = documents.map(({ value, line }, index): Merge => {
    const named =
      isRecord(value) &&
      typeof value.kind === 'string' &&
      isRecord(value.metadata) &&
      typeof value.metadata.name === 'string';
    if (named) return { text: pieces[index] ?? '', value: value as Merge['value'] };
    throw invalid(`lacks a kind or a metadata.name at line ${line}. Add them: with a target, any name will do.`);
  });
  return { origin, target, operations: [], merges };
}

function isOperation(value: unknown): boolean {
  if (!isRecord(value) || typeof value.path !== 'string') return false;
  return OPERATIONS.some((op) => op === value.op) && /^(\/|$)/.test(value.path);
}

/** All that a patch would put into an object. */
export function textsInPatch({ operations, merges }: ReadPatch): string[] {
  return [...operations.flatMap(({ value }) => textsIn(value)), ...merges.flatMap(({ value }) => textsInObject(value))];
}

/** An object's strings and numbers, for masking. Leaves out its kind and name, which messages must be able to show. */
export function textsInObject({
  apiVersion: _version,
  kind: _kind,
  metadata,
  ...rest
}: Record<string, unknown>): string[] {
  return textsIn([rest, isRecord(metadata) && [metadata.labels, metadata.annotations]]);
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(textsIn);
  return typeof value === 'string' || typeof value === 'number' ? [String(value)] : [];
}

/** Those of `texts` that appear in none of the templates, and so may be derived from the Secrets that they read. */
export function textsMadeBy(templates: readonly { text: string }[], texts: readonly string[]): string[] {
  return [...new Set(texts)].filter((made) => !templates.some(({ text }) => text.includes(made)));
}
