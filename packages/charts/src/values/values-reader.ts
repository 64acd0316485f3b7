import { LRUCache } from 'lru-cache';
import { ChartError } from '../chart-error.ts';
import { digestOf } from '../digest.ts';
import { readValues } from './parse-values.ts';
import type { Values } from './values.ts';
import { MOST_TOKENS } from './values-size.ts';

interface Reading {
  tokens: number;
  fault?: string;
  /** Kept only for as long as something else uses them. */
  values?: WeakRef<Values>;
}

const MOST_TOKENS_TOGETHER = 400_000;

/** By the text's digest, so that an entry is small whatever the text. */
const readings = new LRUCache<string, Reading>({ max: 10_000 });

/**
 * Reads the values of one object, for a caller on the main thread. Its texts share a limit, or many that are each just
 * small enough would block the thread. A text that is cached is not parsed again, but still counts towards the limit.
 */
export class ValuesReader {
  #tokens = 0;

  /** Throws as `parseValues` does. */
  check(text: string): void {
    this.#count(text);
  }

  /** Callers that give the same text share the result, and must not change it. */
  parse(text: string): Values {
    const key = digestOf(text);
    return this.#count(text, key).values?.deref() ?? read(text, key).values ?? {};
  }

  #count(text: string, key: string = digestOf(text)): Reading {
    if (this.#tokens > MOST_TOKENS_TOGETHER && text !== '') {
      const limit = MOST_TOKENS_TOGETHER.toLocaleString('en-US');
      throw new ChartError('bad-values', `the values before these use up the object's limit of ${limit} YAML tokens`);
    }
    const reading = readings.get(key) ?? read(text, key).reading;
    this.#tokens += reading.tokens;
    if (reading.fault !== undefined) throw new ChartError('bad-values', reading.fault);
    return reading;
  }
}

function read(text: string, key: string): { reading: Reading; values?: Values } {
  const meter = { tokens: 0 };
  const keep = (result: Pick<Reading, 'values' | 'fault'>): Reading => {
    const reading = { ...meter, ...result };
    readings.set(key, reading);
    return reading;
  };
  try {
    const values = readValues(text, MOST_TOKENS, meter);
    return { reading: keep({ values: new WeakRef(values) }), values };
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    return { reading: keep({ fault: error.message }) };
  }
}
