import { kindAt, type Kind, type KindAddress } from '../api/kind.ts';
import type { KubeObject } from '../api/object.ts';
import { schemaOf, type Field, type Schema } from './field.ts';

/** An object of a kind with this spec and status. */
export interface Resource<Spec, Status> extends KubeObject {
  spec: Spec;
  status?: Status;
}

export interface PrinterColumn {
  name: string;
  jsonPath: string;
  type?: 'string' | 'integer' | 'boolean' | 'date';
  /** 1 shows the column only with `-o wide`. */
  priority?: 1;
}

interface Presentation {
  description: string;
  /** An Age column is added after these. */
  columns: PrinterColumn[];
  shortNames?: string[];
  categories?: string[];
  /** For the CRD itself. */
  labels?: Record<string, string>;
  /** Older versions that the CRD serves too, with the same schema. */
  olderVersions?: string[];
}

/** A kind whose CRD we ship. */
export interface DefinedKind<T extends KubeObject = KubeObject> extends Kind<T> {
  readonly definition: Presentation & { spec: Schema; status: Schema };
}

type Definition<Spec, Status> = KindAddress &
  Pick<Kind, 'state'> &
  Presentation & { spec: Field<Spec>; status: Field<Status> };

export function defineKind<Spec, Status>(definition: Definition<Spec, Status>): DefinedKind<Resource<Spec, Status>> {
  const { apiVersion, kind, plural, namespaced, state = 'conditions', spec, status, ...presentation } = definition;
  return {
    ...kindAt({ apiVersion, kind, plural, namespaced }),
    state,
    emptySpec: zeroValueOf(schemaOf(spec)) as object,
    refusedFields: (object) => refusedFields(schemaOf(spec), object.spec, 'spec'),
    definition: { ...presentation, spec: schemaOf(spec), status: schemaOf(status) },
  };
}

/** The zero value of a schema. An object gets its required fields, and no others. */
function zeroValueOf({ type, enum: choices, properties = {}, required = [] }: Schema): unknown {
  if (choices) return choices[0];
  if (type !== 'object') return type && { array: [], string: '', integer: 0, boolean: false }[type];
  return Object.fromEntries(required.map((name) => [name, zeroValueOf(properties[name] ?? {})]));
}

/** The paths of the unsupported fields that `value` uses, such as `spec.helmCharts[0].signatureVerification`. */
export function refusedFields(schema: Schema, value: unknown, path: string): string[] {
  const { items, properties = {}, 'x-beachhead-support': support } = schema;
  if (support === 'delegated' || isEmpty(value)) return [];
  if (support === 'unsupported') return value === schema.default ? [] : [path];
  if (items && Array.isArray(value)) {
    return value.flatMap((item, index) => refusedFields(items, item, `${path}[${index}]`));
  }
  return Object.entries(properties).flatMap(([name, property]) =>
    refusedFields(property, (value as Record<string, unknown>)[name], `${path}.${name}`),
  );
}

function isEmpty(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length === 0;
  return value === undefined || value === null || value === false || value === '';
}
