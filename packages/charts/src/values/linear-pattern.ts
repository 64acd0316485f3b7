import type { CodeOptions } from 'ajv';
import { RE2JS } from 're2js';
import { ChartError } from '../chart-error.ts';

const LONGEST_SHOWN = 200;

/** Ajv's patterns on RE2, as in Helm. RegExp backtracks, and takes years over `^([a-z]+\.?)+$` and 60 letters. */
export const linearPattern: NonNullable<CodeOptions['regExp']> = Object.assign(
  (source: string) => {
    const pattern = compile(source);
    // Ajv takes two patterns with the same `toString` to be one.
    return { test: (text: string) => pattern.test(text), toString: () => source };
  },
  { code: 'linearPattern' },
);

function compile(source: string): RE2JS {
  try {
    return RE2JS.compile(source);
  } catch {
    throw new ChartError(
      'bad-values',
      `the chart's values.schema.json has the pattern ${JSON.stringify(source.slice(0, LONGEST_SHOWN))}, which Helm ` +
        'does not accept: its patterns are RE2, without look-around or back-references',
    );
  }
}
