import { described, integer, list, object, optional, string, stringMap } from '../../schema/field.ts';
import type { Field, ValueOf } from '../../schema/field.ts';
import { labelSelector } from '../references.ts';

/** The bounds that the schemas, the agent and the manager agree on. */
export const SYNC_LIMITS: Readonly<Record<'fields' | 'objects' | 'valueBytes' | 'messageLength', number>> = {
  fields: 16,
  objects: 500,
  valueBytes: 512,
  messageLength: 512,
};

/** In lower case, and in any API group. */
export const SECRET_SPELLINGS: readonly string[] = ['secret', 'secrets', 'secretlist'];

const resource = object('Which objects to read in each cluster.', {
  apiVersion: string('The group and version, as in a manifest: v1, or argoproj.io/v1alpha1.', {
    maxLength: 317,
    pattern: '^([a-z0-9][a-z0-9.-]*/)?[a-z0-9]+$',
  }),
  kind: string('The kind, as in a manifest: Workflow. It cannot be Secret.', {
    maxLength: 63,
    pattern: '^[A-Za-z][A-Za-z0-9-]*$',
    'x-kubernetes-validations': [
      {
        rule: `!(self.lowerAscii() in ${JSON.stringify(SECRET_SPELLINGS)})`,
        message: 'Secrets cannot be synced, since a status is not kept secret. Name another kind',
      },
    ],
  }),
  namespace: optional(
    string('The name of the one namespace to look in; by default all of them.', {
      maxLength: 63,
      pattern: '^[a-z0-9]([a-z0-9-]*[a-z0-9])?$',
    }),
  ),
  selector: optional(described('Only the objects with these labels; by default all.', labelSelector)),
});

const fields = list(
  'What to report of each object.',
  object('One value to report.', {
    name: string('What the value is called in reports: a letter, then letters, digits, - and _.', {
      maxLength: 63,
      pattern: '^[A-Za-z][A-Za-z0-9_-]*$',
    }),
    jsonPath: string("Where the value is, in kubectl's JSONPath: .status.phase.", { minLength: 1, maxLength: 256 }),
  }),
  {
    minItems: 1,
    maxItems: SYNC_LIMITS.fields,
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
  },
);

const maxObjects = integer('The most objects that one cluster reports. The newest are kept.', {
  default: 100,
  minimum: 1,
  maximum: SYNC_LIMITS.objects,
});

/** What a user asks of each cluster. */
export interface SyncQuery {
  resource: ValueOf<typeof resource>;
  fields: ValueOf<typeof fields>;
  maxObjects?: number;
}

export const queryFields: {
  resource: Field<SyncQuery['resource']>;
  fields: Field<SyncQuery['fields']>;
  maxObjects: ReturnType<typeof optional<number>>;
} = { resource, fields, maxObjects: optional(maxObjects) };

const synced = object('The fields of one object.', {
  namespace: optional(string('The namespace of the object, if its kind has them.', { maxLength: 63 })),
  name: string('The name of the object.', { maxLength: 253 }),
  values: stringMap('The text of each field, by name. A field that the object lacks is left out.', {
    maxProperties: SYNC_LIMITS.fields,
    additionalProperties: { type: 'string', maxLength: SYNC_LIMITS.valueBytes },
  }),
  truncated: optional(
    list(
      `The fields whose text is not whole: it was over ${SYNC_LIMITS.valueBytes} bytes, or took too many steps to find.`,
      string('The name of a field.', { maxLength: 63 }),
      { maxItems: SYNC_LIMITS.fields },
    ),
  ),
});

export type SyncedObject = ValueOf<typeof synced>;

export const syncedObjects: Field<SyncedObject[]> = list('The matching objects, newest first.', synced, {
  maxItems: SYNC_LIMITS.objects,
});
