import {
  boolean,
  choice,
  list,
  object,
  optional,
  string,
  stringMap,
  strings,
  type Field,
  type ValueOf,
} from '../schema/field.ts';

export function localReference(description: string): Field<{ name: string }> {
  return object(description, { name: string('The name of the object, which is in this namespace.') });
}

export interface SecretReference {
  name?: string;
  namespace?: string;
}

export function secretReference(description: string): Field<SecretReference> {
  return object(description, {
    name: optional(string('The name of the Secret.')),
    namespace: optional(string('The namespace of the Secret; by default that of the cluster.')),
  });
}

const sourceFields = {
  kind: choice(
    'The kind of the object. A Secret needs the label beachhead.dev/values: "true", or the type ' +
      'addons.projectsveltos.io/cluster-profile.',
    ['ConfigMap', 'Secret'],
  ),
  name: string('The name of the object, which may be a template.', { minLength: 1 }),
  namespace: optional(string('Its namespace, which may be a template; by default that of the cluster.')),
  optional: optional(boolean('Go on without it if the object does not exist.', { default: false })),
};

export const textSourceFields: typeof sourceFields = sourceFields;

export interface TextSource {
  kind: 'ConfigMap' | 'Secret';
  name: string;
  namespace?: string;
  optional?: boolean;
}

/** `content` is what each key holds. */
export function textSource(content: string): Field<TextSource> {
  return object(`A ConfigMap or Secret, each of whose keys holds ${content}.`, sourceFields);
}

const reference = object('Names one object.', {
  apiVersion: optional(string('The group and version of the object.')),
  kind: optional(string('The kind of the object.')),
  namespace: optional(string('The namespace of the object.')),
  name: optional(string('The name of the object.')),
  uid: optional(string('The UID that the object had when it was named here.')),
  resourceVersion: optional(string('Part of every Kubernetes object reference; it plays no part in the lookup.')),
  fieldPath: optional(string('Part of every Kubernetes object reference; it plays no part in the lookup.')),
});

export type ObjectReference = ValueOf<typeof reference>;
export const objectReference: Field<ObjectReference> = reference;

const selector = object('Selects objects by their labels.', {
  matchLabels: optional(stringMap('Labels that must all be present, with these values.')),
  matchExpressions: optional(
    list(
      'Tests that must all hold.',
      object('A test of one label.', {
        key: string('The label to test.'),
        operator: choice('How the label is compared with `values`.', ['In', 'NotIn', 'Exists', 'DoesNotExist']),
        values: optional(strings('The values for In and NotIn. Leave it out for the other operators.')),
      }),
    ),
  ),
});

export const labelSelector: Field<ValueOf<typeof selector>> = selector;
