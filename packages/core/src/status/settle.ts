import { type Condition, type Fact, findCondition, stampConditions } from '../api/condition.ts';
import { isOrdinaryWait } from '../api/failure.ts';
import type { Kind } from '../api/kind.ts';
import type { KubeObject } from '../api/object.ts';
import type { EventReport, Outcome } from '../api/outcome.ts';
import { inputDigestOf, type StateAnnotation, stateOf, type WithStatus } from './state.ts';

/** The status, state annotation and event that an outcome writes for its object. */
export interface Settlement {
  status: Record<string, unknown>;
  annotation?: string;
  event?: EventReport;
}

const STANDARD = ['Ready', 'Reconciling', 'Stalled'];

/** The one place where Ready, Reconciling and Stalled are derived. */
export function settle<T extends KubeObject>(kind: Kind<T>, object: T, outcome: Outcome<T>): Settlement {
  const before = stateOf(kind, object);
  const { generation } = object.metadata;
  const others = outcome.conditions ?? before.conditions.filter(({ type }) => !STANDARD.includes(type));
  const { offersArtifact = false } = kind;
  const conditions = stampConditions(
    [...standardFacts(outcome, offersArtifact), ...others],
    before.conditions,
    generation,
  );

  const unsettled = offersArtifact && outcome.failure && outcome.failure.remedy !== 'stall';
  const status = { ...(unsettled ? {} : { observedGeneration: generation }), ...outcome.status, conditions };

  const details = 'details' in outcome ? outcome.details : before.details;
  const state: StateAnnotation = { digest: inputDigestOf(object), conditions, details };
  return {
    status,
    annotation: kind.state === 'annotation' ? JSON.stringify(state) : undefined,
    event: eventFor(outcome, object, before.ready, findCondition(conditions, 'Ready')),
  };
}

function standardFacts<T>({ failure, ready }: Outcome<T>, offersArtifact: boolean): Fact[] {
  if (!failure) {
    return [{ type: 'Ready', status: 'True', reason: ready?.reason ?? 'Succeeded', message: ready?.message ?? '' }];
  }
  const { reason, message, remedy } = failure;
  const progress = remedy === 'retry' ? 'ProgressingWithRetry' : 'Progressing';
  return [
    { type: 'Ready', status: offersArtifact && failure.progressing ? 'Unknown' : 'False', reason, message },
    remedy === 'stall'
      ? { type: 'Stalled', status: 'True', reason, message }
      : { type: 'Reconciling', status: 'True', reason: progress, message },
  ];
}

function eventFor<T>(
  outcome: Outcome<T>,
  object: WithStatus,
  was?: Condition,
  now?: Condition,
): EventReport | undefined {
  if (!now || outcome.failure?.progressing) return undefined;
  if (was?.status === now.status && was.reason === now.reason && was.message === now.message) return undefined;
  // Under a CRD that prunes conditions, every pass would look like a change of Ready.
  const pruned = !was && object.status?.observedGeneration === object.metadata.generation;
  if (pruned && !outcome.failure) return undefined;
  const wrong = outcome.failure && !isOrdinaryWait(outcome.failure.reason);
  return { type: wrong ? 'Warning' : 'Normal', reason: now.reason, message: now.message || 'Ready' };
}
