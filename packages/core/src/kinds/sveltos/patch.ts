import { object, optional, string, type Field, type ValueOf } from '../../schema/field.ts';

const target = object('The objects that this is about. The first five fields are regular expressions.', {
  group: optional(string('Their API group.')),
  version: optional(string('Their API version.')),
  kind: optional(string('Their kind.')),
  namespace: optional(string('Their namespace.')),
  name: optional(string('Their name.')),
  labelSelector: optional(string('A selector for their labels, as kubectl takes it.')),
  annotationSelector: optional(string('A selector for their annotations, in the same form.')),
});

export type ObjectTarget = ValueOf<typeof target>;
export const objectTarget: Field<ObjectTarget> = target;

const one = object('A Kustomize patch. With no target, it is for the object that it names.', {
  patch: string('A strategic merge patch, or a list of JSON Patch operations, as YAML. It may be a Go template.'),
  target: optional(target),
});

export type Patch = ValueOf<typeof one>;
export const patch: Field<Patch> = one;
