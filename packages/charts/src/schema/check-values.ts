import { Ajv, type ErrorObject } from 'ajv';
import type { CodeOptions } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { RE2JS } from 're2js';
import type { Chart } from '../archive/chart.ts';
import { leadsOutside } from '../archive/outline.ts';
import { ChartError } from '../chart-error.ts';
import { isMap, type Values } from '../values/values.ts';
import { chartTreeOf, coalesce, isEnabled, type ChartTree } from './chart-tree.ts';

const MOST_LISTED = 5;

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

/**
 * Throws `bad-values` if `values`, laid over the defaults, break the values.schema.json of the chart or of an enabled
 * subchart. The message has paths, and never a value. A schema can make it take any time, so call it
 * in a thread that has a deadline.
 *
 * Whatever cannot be judged here, such as the part of a schema that lies at a URL, is let through.
 */
export async function checkValues({ files }: Pick<Chart, 'files'>, values: Values): Promise<void> {
  const tree = await chartTreeOf(files).catch(() => undefined);
  if (!tree) return;
  const all = coalesce(tree, values);
  const faults = [...new Set(faultsIn(tree, values, { path: [], tags: isMap(all.tags) ? all.tags : {} }))];
  if (faults.length === 0) return;
  const more = faults.length > MOST_LISTED ? `; and ${faults.length - MOST_LISTED} more` : '';
  throw new ChartError(
    'bad-values',
    `the values break the chart's schema: ${faults.slice(0, MOST_LISTED).join('; ')}${more}`,
  );
}

function faultsIn(tree: ChartTree, given: Values, { path, tags }: { path: string[]; tags: Values }): string[] {
  const all = coalesce(tree, given);
  const subcharts = tree.subcharts.filter((subchart) => isEnabled(subchart, all, tags));
  const values = coalesce({ ...tree, subcharts }, given);
  // Imported values may supply what seems to be missing.
  const imports = subcharts.some(({ dependency }) => dependency['import-values']);
  // Whether a null removes its key depends on where the default came from, so values pass if they do either way.
  const errors = errorsOf(tree.schema, [values, withoutNulls(values)]);
  return [
    ...errors.filter(({ keyword }) => !imports || keyword !== 'required').map((error) => describe(error, path)),
    ...subcharts.flatMap((subchart) =>
      faultsIn(subchart, values[subchart.key] as Values, { path: [...path, subchart.key], tags }),
    ),
  ];
}

/** The errors that all of `readings`, which are variants of the same values, have in common. */
function errorsOf(schema: unknown, readings: readonly Values[]): ErrorObject[] {
  if (!isMap(schema)) return [];
  const Validator = /draft-0\d/.test(String(schema.$schema)) ? Ajv : Ajv2020;
  const ajv = new Validator({
    allErrors: true,
    strict: false,
    validateSchema: false,
    validateFormats: false,
    logger: false,
    code: { optimize: false, regExp: linearPattern },
  });
  try {
    const validate = ajv.compile({ ...(withoutOutsideReferences(schema) as Values), $async: false });
    const [first = [], ...others] = readings.map((values) => (validate(values) ? [] : (validate.errors ?? [])));
    const places = others.map((errors) => new Set(errors.map((error) => placeOf(error).join('.'))));
    return first.filter((error) => places.every((other) => other.has(placeOf(error).join('.'))));
  } catch (error) {
    if (error instanceof ChartError) throw error;
    return [];
  }
}

/** Drops references to other documents, as if they allowed anything, so that the rest of the schema still applies. */
function withoutOutsideReferences(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withoutOutsideReferences);
  if (!isMap(schema)) return schema;
  const kept = Object.entries(schema).flatMap(([keyword, value]) => {
    if (leadsOutside(keyword, value)) return [];
    const inner = withoutOutsideReferences(value);
    // A `oneOf`, `not` or `if` that has lost a reference could reject valid values, so it is dropped whole.
    const blind = ['oneOf', 'not', 'if'].includes(keyword) && JSON.stringify(inner) !== JSON.stringify(value);
    return blind ? [] : [[keyword, inner] as const];
  });
  return Object.fromEntries(kept);
}

function withoutNulls(values: Values): Values {
  const kept = Object.entries(values).filter(([, value]) => value !== null);
  return Object.fromEntries(kept.map(([key, value]) => [key, isMap(value) ? withoutNulls(value) : value]));
}

function placeOf({ instancePath, params }: ErrorObject): string[] {
  const steps = instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const key: unknown = params.missingProperty ?? params.additionalProperty ?? params.unevaluatedProperty;
  return typeof key === 'string' ? [...steps, key] : steps;
}

// Ajv's messages quote the schema, and never the data.
function describe(error: ErrorObject, path: readonly string[]): string {
  const place = [...path, ...placeOf(error)].join('.') || 'the top level';
  if (error.keyword === 'required') return `${place} is required`;
  if (/^(additional|unevaluated)Properties$/.test(error.keyword)) return `${place} is not a key that the chart knows`;
  if (error.keyword === 'enum') return `${place} must be one of ${JSON.stringify(error.params.allowedValues)}`;
  return `${place} ${error.message}`;
}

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
