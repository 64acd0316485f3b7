import { progressing, wait } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { withRollout } from './rollout-outcome.ts';

const profile = { kind: 'ClusterProfile', metadata: { name: 'web' }, spec: { maxUpdate: 1 } };
const unheard = [{ kind: 'SveltosCluster', metadata: { namespace: 'team', name: 'dev' } }];
const UNDER_WAY = {
  reason: 'Progressing',
  message: expect.stringMatching(/^the tally; .*for a report from team\/dev$/),
};

test.each([
  ['is complete', 'no failure', [], undefined, undefined],
  ['is under way', 'no failure', unheard, undefined, UNDER_WAY],
  ['is under way', 'work to do', unheard, progressing('installing'), UNDER_WAY],
  ['is under way', 'a failure', unheard, wait('Bad', 'Fix it.'), { reason: 'Bad', message: 'Fix it.' }],
])(
  'says why a profile is not Ready when its rollout %s and its clusters have %s',
  (_, __, clusters, failure, expected) => {
    const rolledUp = { failure, ready: { message: 'the tally' } };
    const outcome = withRollout(profile, rolledUp, { clusters, summaries: [], now: 0 });
    expect(outcome.failure).toEqual(expected && expect.objectContaining(expected));
  },
);
