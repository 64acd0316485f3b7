import { boolean, described, keyedList, object, optional, string, strings } from '../../schema/field.ts';
import type { Field, ValueOf } from '../../schema/field.ts';
import { objectReference } from '../references.ts';

const off = { default: false };

const reference = object('One object of the hub.', {
  identifier: string('What templates call it, as in getResource "IDENTIFIER".'),
  resource: described(
    "Its apiVersion, kind, name and namespace, by default the cluster's. The last two may be templates.",
    objectReference,
  ),
  optional: optional(boolean('If it does not exist, templates see an empty map.', off)),
  ignoreStatusChanges: optional(boolean('Keep its status from templates.', off)),
  watchFields: optional(strings('Show templates these fields alone, as dotted paths such as spec.replicas.')),
});

export type TemplateResourceRef = ValueOf<typeof reference>;
export const templateResourceRefs: Field<TemplateResourceRef[]> = keyedList(
  'Objects of the hub that templates may read.',
  'identifier',
  reference,
);
