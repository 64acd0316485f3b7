import type { Condition } from '../api/condition.ts';
import type { PrinterColumn } from '../schema/define-kind.ts';
import { choice, integer, keyedList, object, optional, string, time, type Field } from '../schema/field.ts';

export const conditions: Field<Condition[]> = keyedList(
  'What is true of the object. Ready sums it up; Stalled means that only a change of input can help.',
  'type',
  object('One statement about the object.', {
    type: string('What the statement is about, such as Ready.'),
    status: choice('Whether it holds.', ['True', 'False', 'Unknown']),
    reason: string('Why, in one CamelCase word.'),
    message: string('Why, for people. After a failure it gives the cause and the fix.'),
    lastTransitionTime: time('When `status` last changed.'),
    observedGeneration: optional(integer('The generation that the statement is about.', { format: 'int64' })),
  }),
);

export const observedGeneration: Field<number> = integer('The generation that this status describes.', {
  format: 'int64',
});

export const readyColumns: PrinterColumn[] = [
  { name: 'Ready', jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
  { name: 'Status', jsonPath: '.status.conditions[?(@.type=="Ready")].message' },
];

export const healthyColumn: PrinterColumn = {
  name: 'Healthy',
  jsonPath: '.status.conditions[?(@.type=="Healthy")].status',
};
