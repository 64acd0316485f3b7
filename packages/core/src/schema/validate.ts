import { evaluate } from '@marcbachmann/cel-js';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import formats from 'ajv-formats';
import type { KubeObject } from '../api/object.ts';
import { isRecord } from '../values/json.ts';
import { mapSchema } from './crd.ts';
import { manifestSchemaOf, withDefaults } from './defaults.ts';
import type { DefinedKind } from './define-kind.ts';
import { schemaOf, type Field, type Schema } from './field.ts';
import { metadataViolations } from './metadata.ts';
import type { Steps, Violation } from './violation.ts';

const TYPE_NAMES: Record<string, string> = {
  object: 'a map of fields',
  array: 'a list',
  string: 'text',
  integer: 'a whole number',
  boolean: 'true or false',
};

const validators = new WeakMap<object, ValidateFunction>();

/** What an API server with strict field validation would refuse in a new object. */
export function validate(kind: DefinedKind, manifest: Record<string, unknown>): Violation[] {
  const object = withDefaults(kind, manifest);
  const violations = violationsUnder(kind, () => manifestSchemaOf(kind), object)
    // A manifest's status is dropped, but only after its field names have been checked.
    .filter(({ steps, cause }) => steps[0] !== 'status' || cause === 'unknown');

  const isWellFormed = (field: string): boolean =>
    !violations.some(({ steps, cause }) => steps[0] === field && cause !== 'limit');
  const { metadata, spec } = object as Pick<KubeObject, 'metadata'> & { spec: unknown };
  return [
    ...(isWellFormed('metadata') ? metadataViolations(metadata, kind.namespaced) : []),
    ...violations,
    ...(isWellFormed('spec') ? brokenRules(kind.definition.spec, spec, ['spec']) : []),
  ];
}

/** The same for a value that is no object of a kind, such as settings in an annotation. */
export function validateValue(field: Field<unknown>, value: unknown): Violation[] {
  return violationsUnder(field, () => schemaOf(field), value);
}

function violationsUnder(owner: object, schema: () => Schema, value: unknown): Violation[] {
  const validator = validators.get(owner) ?? compile(schema());
  validators.set(owner, validator);
  return (validator(value) ? [] : (validator.errors ?? []))
    .filter(({ schemaPath }) => !schemaPath.includes('/anyOf/'))
    .map((error) => violationOf(error, value));
}

function compile(schema: Schema): ValidateFunction {
  const ajv = new Ajv({ allErrors: true, strict: false, verbose: true });
  formats.default(ajv);
  return ajv.compile(mapSchema(schema, closed));
}

function closed(schema: Schema): Schema {
  const open = !schema.properties || schema['x-kubernetes-preserve-unknown-fields'];
  return open ? schema : { ...schema, additionalProperties: false };
}

function violationOf(error: ErrorObject, object: unknown): Violation {
  const steps = stepsOf(error.instancePath, object);
  const schema = error.parentSchema as Schema;
  const { missingProperty = '', additionalProperty = '' } = error.params as Record<string, string | undefined>;
  switch (error.keyword) {
    case 'required':
      return { steps: [...steps, missingProperty], message: 'is required', cause: 'missing' };
    case 'additionalProperties': {
      const expected = Object.keys(schema.properties ?? {});
      return { steps: [...steps, additionalProperty], message: 'is not a known field', cause: 'unknown', expected };
    }
    case 'enum':
      return { steps, message: `must be one of ${schema.enum?.join(', ')}`, cause: 'choice', expected: schema.enum };
    case 'type':
    case 'anyOf': {
      const expected = (schema.anyOf ?? [schema]).flatMap(({ type }) => type ?? []);
      const message = `must be ${expected.map((type) => TYPE_NAMES[type]).join(' or ')}`;
      return { steps, message, cause: 'type', expected };
    }
    case 'pattern':
      return { steps, message: `has the wrong form. ${schema.description?.replace(/\.$/, '')}`, cause: 'limit' };
    default:
      return {
        steps,
        message: schema.minLength && !error.data ? 'must not be empty' : `${error.message}`,
        cause: 'limit',
      };
  }
}

function stepsOf(pointer: string, object: unknown): Steps {
  let value = object;
  return pointer
    .split('/')
    .slice(1)
    .map((escaped) => {
      const name = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
      const step = Array.isArray(value) ? Number(name) : name;
      value = (value as Record<string, unknown>)[name];
      return step;
    });
}

/** The CEL rules that `value` breaks. It must have the schema's types and required fields. */
export function brokenRules(schema: Schema, value: unknown, steps: Steps = []): Violation[] {
  if (value === undefined) return [];
  const { items, properties = {}, 'x-kubernetes-validations': rules = [] } = schema;
  const own = rules
    // A rule that compares with the stored object does not apply to a new one.
    .filter(({ rule }) => !rule.includes('oldSelf') && evaluate(rule, { self: value }) !== true)
    .map(({ message }): Violation => ({ steps, message: `is not valid: ${message}`, cause: 'rule' }));
  if (items && Array.isArray(value)) {
    return [...own, ...value.flatMap((item, index) => brokenRules(items, item, [...steps, index]))];
  }
  if (!isRecord(value)) return own;
  const inner = Object.entries(properties).flatMap(([name, field]) =>
    brokenRules(field, value[name], [...steps, name]),
  );
  return [...own, ...inner];
}
