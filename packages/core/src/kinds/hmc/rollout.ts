import { boolean, described, integerOrString, keyedList, object, optional, string } from '../../schema/field.ts';
import type { Field, ValueOf } from '../../schema/field.ts';
import { labelSelector } from '../references.ts';

const maxUpdate = integerOrString('How many clusters may be changing at once, as a number or a percentage.', {
  pattern: '^((100|[0-9]{1,2})%|[0-9]+)$',
});
const maxFailures = integerOrString(
  'How many clusters of a stage may fail without halting the rollout, as a number or a percentage; by default none.',
  { pattern: '^((100|[0-9]{1,2})%|[0-9]+)$' },
);
const soak = string('How long the clusters of a stage must stay healthy before the next stage starts, such as 10m.');

const stage = object('Some of the selected clusters. A cluster is in the first stage that selects it.', {
  name: string('What the status calls this stage.', { minLength: 1, maxLength: 63 }),
  clusterSelector: optional(
    described('Selects its clusters by label. Left out, the stage takes all that remain.', labelSelector),
  ),
  maxUpdate: optional(described("In place of the rollout's. A percentage is of this stage's clusters.", maxUpdate)),
  soak: optional(described("In place of the rollout's.", soak)),
  maxFailures: optional(described("In place of the rollout's.", maxFailures)),
  optional: optional(boolean('Go on without this stage if it has no cluster, or none that can take the change.')),
  approval: optional(boolean('Wait for "beachhead promote" before this stage begins.')),
});

const policy = object('How a change spreads. By default it goes to every cluster at once.', {
  maxUpdate: optional(maxUpdate),
  soak: optional(soak),
  maxFailures: optional(maxFailures),
  stages: optional(keyedList('The stages, in order. Clusters that are in none go last.', 'name', stage)),
  rollbackOnFailure: optional(
    boolean('When a failure halts the rollout, return the clusters already changed to their last good version.'),
  ),
});

const progress = object('How far the latest change has come.', {
  phase: optional(
    string('Progressing, Soaking, AwaitingApproval, Blocked, Halted, RollingBack, RolledBack or Complete.'),
  ),
  stage: optional(string('The stage that it has reached.')),
  message: optional(string('What it is waiting for, or why it halted.')),
  ticket: optional(string('The value of the annotation beachhead.dev/promote that approves the waiting stage.')),
});

export const rollout: Field<ValueOf<typeof policy>> = policy;
export const rolloutStatus: Field<ValueOf<typeof progress>> = progress;
