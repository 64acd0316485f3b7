import * as Type from 'typebox';

/** The part of OpenAPI that a CRD may use, and our own markers. */
export interface Schema {
  type?: 'object' | 'array' | 'string' | 'integer' | 'boolean';
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  additionalProperties?: Schema | false;
  anyOf?: Schema[];
  enum?: string[];
  default?: unknown;
  format?: 'byte' | 'date-time' | 'int32' | 'int64';
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minItems?: number;
  maxItems?: number;
  maxProperties?: number;
  minimum?: number;
  maximum?: number;
  'x-kubernetes-preserve-unknown-fields'?: true;
  'x-kubernetes-int-or-string'?: true;
  'x-kubernetes-list-type'?: 'atomic' | 'map';
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-validations'?: { rule: string; message: string }[];
  'x-beachhead-support'?: 'unsupported' | 'delegated';
}

/** A schema whose values are of type `T`. These builders make only what an API server accepts in a CRD. */
export type Field<T> = Type.TUnsafe<T>;

export type ValueOf<F> = F extends Field<infer T> ? T : never;

export function schemaOf(field: Field<unknown>): Schema {
  return field as Schema;
}

export function optional<T>(field: Field<T>): Type.TOptional<Field<T>> {
  return Type.Optional<Field<T>>(field);
}

export function string(description: string, limits: Schema = {}): Field<string> {
  return Type.Unsafe(Type.String({ description, ...limits }));
}

export function integer(description: string, limits: Schema = {}): Field<number> {
  return Type.Unsafe(Type.Integer({ description, ...limits }));
}

export function boolean(description: string, limits: Schema = {}): Field<boolean> {
  return Type.Unsafe(Type.Boolean({ description, ...limits }));
}

export function choice<const T extends string>(description: string, values: T[], byDefault?: NoInfer<T>): Field<T> {
  return Type.Unsafe(Type.Enum(values, { type: 'string', description, ...(byDefault && { default: byDefault }) }));
}

export function time(description: string): Field<string> {
  return string(description, { format: 'date-time' });
}

export function base64(description: string): Field<string> {
  return string(description, { format: 'byte' });
}

export function object<P extends Type.TProperties>(
  description: string,
  properties: P,
  limits: Schema = {},
): Field<Type.Static<Type.TObject<P>>> {
  return Type.Unsafe(Type.Object(properties, { description, ...limits }));
}

export function list<T>(description: string, item: Field<T>, limits: Schema = {}): Field<T[]> {
  return Type.Unsafe(Type.Array(item, { description, ...limits }));
}

/** A list in which no two items have the same `key`. */
export function keyedList<T>(description: string, key: keyof T & string, item: Field<T>): Field<T[]> {
  return list(description, item, { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': [key] });
}

export function strings(description: string): Field<string[]> {
  return list(description, Type.Unsafe<string>(Type.String()));
}

export function stringMap(description: string, limits: Schema = {}): Field<Record<string, string>> {
  return Type.Unsafe({ type: 'object', description, additionalProperties: Type.String(), ...limits });
}

export function integerOrString(description: string, limits: Schema = {}): Field<number | string> {
  const anyOf = [Type.Integer(), Type.String()];
  return Type.Unsafe({ description, anyOf, 'x-kubernetes-int-or-string': true, ...limits });
}

export function anything(description: string): Field<unknown> {
  return Type.Unsafe({ description, 'x-kubernetes-preserve-unknown-fields': true });
}

/** An object that is stored whole, whatever its fields. */
export function anyObject(description: string): Field<Record<string, unknown>> {
  return Type.Unsafe({ type: 'object', description, 'x-kubernetes-preserve-unknown-fields': true });
}

export function anyObjects(description: string): Field<Record<string, unknown>[]> {
  return list(description, anyObject('One entry, stored as written.'));
}

/** A shared field, with the description that fits this use of it. */
export function described<T>(description: string, field: Field<T>): Field<T> {
  return Type.Unsafe({ ...field, description });
}

/** A field made of another's schema, for values of another type. */
export function derived<T>(field: Field<unknown>, change: (schema: Schema) => Schema): Field<T> {
  return Type.Unsafe<T>(change({ ...schemaOf(field) }));
}

/** An optional upstream field that Beachhead does not implement. An object that uses it is stalled. */
export function unsupported<T>(field: Field<T>): Type.TOptional<Field<T>> {
  const description = `${schemaOf(field).description} Beachhead does not implement this: using it stalls the object.`;
  return optional(Type.Unsafe<T>({ ...field, description, 'x-beachhead-support': 'unsupported' }));
}

/** A copy of another object's spec. Unsupported fields in it stall that object, and not this one. */
export function delegated<T>(field: Field<T>): Field<T> {
  return Type.Unsafe({ ...field, 'x-beachhead-support': 'delegated' });
}
