import { isWithinValuesLimits, parseValues, type Values } from '@beachhead/charts';
import { codeOf, hashOf, isOverLimit, messageOf, offThread, stall, type Failure } from '@beachhead/core';
import { setImmediate as nextTurn } from 'node:timers/promises';
import PQueue from 'p-queue';
import { readingsOf, type Template } from '../templates/template-reads.ts';

/** One of the texts that are merged into a release's values. */
export type Layer = (PlainLayer | Template) & {
  /** Where it is written, for messages. */
  origin: string;
  /** It was written in a Secret. */
  secret?: boolean;
  /** Where the text goes, as one value. */
  target?: readonly (string | number)[];
};

/** A layer, with the field that brings it in. A layer with a `fault` could not be read, and counts as empty. */
export type ListedLayer = Layer & { field: string; kind: 'Values' | 'ConfigMap' | 'Secret'; fault?: Failure };

/** With a target, it holds its text under the key `text`. */
type PlainLayer = { values: Values };

const LARGE = 32_768;
const parseLarge = offThread('parseValues', parseValues);
const smallTexts = new PQueue({ concurrency: 1 });

/** One to a turn of the event loop, since a source can hold thousands. */
function parseSmall(text: string): Promise<Values> {
  return smallTexts.add(() => nextTurn().then(() => parseValues(text)));
}

export async function valuesIn(origin: string, text: string): Promise<Values> {
  try {
    return await (text.length > LARGE ? parseLarge(text) : parseSmall(text));
  } catch (error) {
    if (isOverLimit(error)) throw stall('InvalidValues', `${origin} cannot be read: ${messageOf(error)}. Shorten it.`);
    if (codeOf(error) !== 'bad-values') throw error;
    throw stall('InvalidValues', `${origin} cannot be read: ${messageOf(error)}. Correct the YAML.`);
  }
}

/** Each layer is within the limits, but a release may have any number of them. */
export function checkLayers(layers: readonly Layer[]): void {
  if (isWithinValuesLimits(layers.map((layer) => ('values' in layer ? layer.values : null)))) return;
  throw stall('InvalidValues', 'values and valuesFrom together pass the limit of 250,000 YAML tokens. Shorten them.');
}

/** Covers the texts and what they read of `data`, and so needs no rendering. */
export function digestOfLayers(layers: readonly Layer[], data: object): string {
  checkLayers(layers);
  const contentOf = (layer: Layer): unknown =>
    'values' in layer ? layer.values : [layer.text, readingsOf(layer.reads, data)];
  return hashOf(layers.map((layer) => (layer.target ? [layer.target, contentOf(layer), 'target'] : contentOf(layer))));
}
