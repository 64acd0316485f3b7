import { clip, listSome, LONGEST_LISTED_MESSAGE } from '@beachhead/core';
import { nonEmpty } from '../non-empty.ts';
import type { RolloutRecord } from './rollout-record.ts';
import { isWaitingMember, type RolloutCluster, type Steering, type Wave, type WaveStage } from './wave.ts';

export function halt(
  record: RolloutRecord,
  stage: WaveStage,
  failures: readonly RolloutCluster[],
  last: RolloutRecord,
): Wave {
  const culprit = failures.find((one) => !isWaitingMember(one)) ?? failures[0];
  const others =
    stage.maxFailures > 0 ? `${failures.length} clusters, where maxFailures is ${stage.maxFailures}, such as ` : '';
  const cause =
    culprit?.state === 'Away'
      ? `cluster ${culprit.title}, which went down after it was changed.`
      : culprit && haltCauseOf(culprit);
  const next = 'It goes on when that cluster recovers. To go on without it, pause the cluster.';
  const message =
    culprit && isWaitingMember(culprit) ? last.message : `the rollout is halted by ${others}${cause} ${next}`;
  // The stage has to pass afresh once it has recovered.
  const { [stage.name]: _finished, ...finished } = record.finished;
  const passed = nonEmpty(record.passed?.filter((name) => name !== stage.name));
  return {
    record: { ...record, finished, passed, phase: 'Halted', stage: stage.name, culprit: culprit?.key, message },
  };
}

export function rollbackStateOf(
  cause: string,
  members: readonly RolloutCluster[],
  steering: Steering,
): Pick<RolloutRecord, 'phase' | 'message'> {
  const titles = members.filter(({ owesReturn }) => owesReturn).map(({ title }) => title);
  const why = `and is held until its chart, values or options change, or you run ${steering.commandTo('retry')}. It failed on ${cause}`;
  if (titles.length === 0) return { phase: 'RolledBack', message: `the rollout was rolled back, ${why}` };
  return { phase: 'RollingBack', message: `the rollout is being rolled back on ${listSome(titles, 1)}, ${why}` };
}

export function haltCauseOf({ title, message }: RolloutCluster): string {
  return clip(`cluster ${title}: ${message}`, LONGEST_LISTED_MESSAGE);
}
