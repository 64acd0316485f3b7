import { type AnyObject, clip, isOverLimit, isRecord, messageOf, offThread, stall } from '@beachhead/core';
import { documentsIn, itemsOf } from '@beachhead/objects';
import type { Render } from './render.ts';

export interface PrintedObject {
  object: AnyObject;
  /** The chart's file that it came from. */
  source: string;
}

export interface HelmOutput {
  printed: PrintedObject[];
  hooks: Render['hooks'];
}

/** The largest real charts print a third of this. */
const MOST_MIB = 16;
const MOST_OBJECTS = 5000;

/** Sorts what helm rendered into objects and hooks. */
export async function readHelmOutput(text: string, signal: AbortSignal): Promise<HelmOutput> {
  if (text.length > MOST_MIB * 2 ** 20) throw tooMuch(`${MOST_MIB} MiB`);
  const all: HelmOutput = { printed: [], hooks: [] };
  for (const piece of text.split(/^---\n(?=# Source: )/m)) {
    signal.throwIfAborted();
    const output = await parse(piece).catch((error: unknown) => {
      throw isOverLimit(error) ? tooMuch('can be parsed in time') : error;
    });
    if ('fault' in output) throw stall('InvalidObject', `${output.fault}. Correct the chart or spec.values.`);
    const count = all.printed.length + all.hooks.length + output.printed.length + output.hooks.length;
    if (count > MOST_OBJECTS) throw tooMuch(`${MOST_OBJECTS} objects`);
    all.printed.push(...output.printed);
    all.hooks.push(...output.hooks);
  }
  return all;
}

/** Whether a file lies in the crds/ of the chart or of a subchart. */
export function isInCrdsFolder(source: string): boolean {
  return /^[^/]+(\/charts\/[^/]+)*\/crds\//.test(source);
}

function tooMuch(limit: string): Error {
  return stall(
    'RenderTooLarge',
    `the chart renders to more than ${limit}. Split it, or turn parts off in spec.values.`,
  );
}

const parse = offThread('read-helm-output', (piece: string): HelmOutput | { fault: string } => {
  const output: HelmOutput = { printed: [], hooks: [] };
  const source = clip(/^# Source: (.*)/.exec(piece)?.[1] ?? 'the chart', 200);
  try {
    for (const { value } of documentsIn(piece)) {
      const hook = isInCrdsFolder(source) ? undefined : hookIn(value);
      if (hook) output.hooks.push(hook);
      else for (const item of itemsOf(value)) output.printed.push({ object: objectIn(item), source });
    }
    return output;
  } catch (error) {
    return { fault: `${source}: ${messageOf(error)}` };
  }
});

function hookIn(value: unknown): Render['hooks'][number] | undefined {
  if (!isRecord(value) || !isRecord(value.metadata)) return undefined;
  const { annotations, name, generateName } = value.metadata;
  const events = isRecord(annotations) ? annotations['helm.sh/hook'] : undefined;
  if (typeof events !== 'string') return undefined;
  const text = (field: unknown): string => (typeof field === 'string' ? clip(field, 253) : '');
  const named = new Set(events.split(',').map((event) => event.trim().toLowerCase()));
  return { kind: text(value.kind), name: text(name ?? generateName), events: [...named] };
}

function objectIn(value: unknown): AnyObject {
  if (!isRecord(value) || !isText(value.kind) || !isText(value.apiVersion)) {
    throw new Error('a document lacks its apiVersion or kind');
  }
  const kind = clip(value.kind, 100);
  const { name, namespace } = isRecord(value.metadata) ? value.metadata : {};
  if (!isText(name)) throw new Error(`a ${kind} has no metadata.name, which it needs to be applied`);
  if (!isPathPart(name)) throw new Error(`"${clip(name, 100)}" is not a valid name for a ${kind}`);
  if (typeof (namespace ?? '') !== 'string' || (isText(namespace) && !isPathPart(namespace))) {
    throw new Error(`the metadata.namespace of ${kind} ${name} is not a valid name`);
  }
  return value as AnyObject;
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== '';
}

function isPathPart(name: string): boolean {
  return name.length <= 512 && !/^\.\.?$|[/%]/.test(name);
}
