import { expect, test } from '@jest/globals';
import { nextWave, type Member } from './next-wave.ts';
import type { RolloutPolicy } from './rollout-policy.ts';
import type { RolloutRecord } from './rollout-record.ts';
import type { RolloutStatus } from './rollout-status.ts';
import fc from 'fast-check';

const START: RolloutRecord = { input: 'in', id: 'id', phase: 'Progressing', message: '', updating: [], finished: {} };
const STAGED = { stages: [{ name: 'canary', clusterSelector: { matchLabels: { ring: 'canary' } }, soak: '10s' }] };
const ONE = { maxUpdate: 1 };
const UNDO = { maxUpdate: 1, rollbackOnFailure: true };

/** `a:Done* z:Waiting`, where `*` marks an admitted cluster and `z` is the canary. */
function fleet(text: string): Member[] {
  return text.split(' ').map((word) => {
    const [key = '', state] = word.replace('*', '').split(':') as [string, RolloutStatus['state']];
    const labels = { ring: key === 'z' ? 'canary' : 'main' };
    return { key, title: key, labels, state, admitted: word.endsWith('*'), message: 'it broke' };
  });
}

test.each<[string, RolloutPolicy, Partial<RolloutRecord>, string, string, string]>([
  ['admits as many as maxUpdate', { maxUpdate: 2 }, {}, 'c:Waiting b:Waiting a:Waiting', 'Progressing', 'ab'],
  ['rounds a percentage up', { maxUpdate: '34%' }, {}, 'a:Waiting b:Waiting c:Waiting', 'Progressing', 'ab'],
  ['leaves a slot with its holder', ONE, { updating: ['b'] }, 'a:Waiting b:Unknown', 'Progressing', 'b'],
  [
    'keeps the place of one that is not heard of',
    { maxUpdate: 2 },
    {},
    'a:Unknown b:Waiting c:Waiting',
    'Progressing',
    'b',
  ],
  ['frees the slot of one that is done', ONE, { updating: ['a'] }, 'a:Done* b:Waiting', 'Progressing', 'b'],
  ['frees the slot of one that has left', ONE, { updating: ['a'] }, 'b:Waiting', 'Progressing', 'b'],
  ['gives no slot to one that is down', ONE, {}, 'a:Away b:Waiting', 'Progressing', 'b'],
  ['takes the slot back from one that never began', ONE, { updating: ['a'] }, 'a:Away b:Waiting', 'Progressing', 'b'],
  ['halts when one goes down as it changes', ONE, { updating: ['a'] }, 'a:Away* b:Waiting', 'Halted', 'a'],
  ['starts with the first stage', STAGED, {}, 'a:Waiting z:Waiting', 'Progressing', 'z'],
  ['waits to hear of the first stage', STAGED, {}, 'a:Waiting z:Unknown', 'Progressing', ''],
  ['passes over a stage that is down', STAGED, {}, 'a:Waiting z:Away', 'Progressing', 'a'],
  ['does not soak when nothing is left', STAGED, {}, 'a:Done z:Done', 'Complete', ''],
  ['halts on a failure', { maxUpdate: 2 }, { updating: ['a'] }, 'a:Broken* b:Waiting', 'Halted', 'a'],
  [
    'stays halted through a retry',
    { maxUpdate: 2 },
    { updating: ['a'], culprit: 'a' },
    'a:Waiting* b:Waiting',
    'Halted',
    'a',
  ],
  [
    'goes on when the failure is mended',
    ONE,
    { updating: ['a'], culprit: 'a' },
    'a:Done* b:Waiting',
    'Progressing',
    'b',
  ],
  ['ignores a failure whose turn has not come', ONE, {}, 'a:Waiting b:Failed', 'Progressing', 'a'],
  ['rolls back for a bad release', UNDO, { updating: ['a'] }, 'a:Broken* b:Waiting', 'RolledBack', ''],
  ['only halts for other trouble', UNDO, { updating: ['a'] }, 'a:Failed b:Waiting', 'Halted', 'a'],
  ['holds what was rolled back, whatever the policy', ONE, { cause: 'x' }, 'a:Waiting b:Waiting', 'RolledBack', ''],
  ['lets no latecomer undo it', UNDO, { proven: true, updating: ['a'] }, 'a:Broken* b:Waiting', 'Progressing', 'b'],
])('%s', (_, policy, last, members, phase, updating) => {
  const { record } = nextWave(policy, { ...START, ...last }, fleet(members), 0);
  expect([record.phase, record.updating.join('')]).toEqual([phase, updating]);
});

test('soaks from when the stage was first seen to be done', () => {
  const members = fleet('a:Waiting z:Done*');
  const { record } = nextWave(STAGED, START, members, 1000);
  expect(nextWave(STAGED, record, members, 7000)).toMatchObject({ record: { phase: 'Soaking' }, again: 4000 });
  expect(nextWave(STAGED, record, members, 11_000).record.updating).toEqual(['a']);
});

test('halts for a canary that goes down as it soaks, and soaks afresh when it is back', () => {
  const soaking = nextWave(STAGED, START, fleet('a:Waiting z:Done*'), 0).record;
  const halted = nextWave(STAGED, soaking, fleet('a:Waiting z:Away*'), 5000).record;
  expect(nextWave(STAGED, halted, fleet('a:Waiting z:Away*'), 60_000).record.phase).toBe('Halted');
  expect(nextWave(STAGED, halted, fleet('a:Waiting z:Done*'), 60_000).again).toBe(10_000);
});

test('is not proven by a fleet that is all down', () => {
  const { record } = nextWave(STAGED, START, fleet('a:Away z:Away'), 0);
  expect(nextWave(STAGED, record, fleet('a:Waiting z:Done*'), 0).record.phase).toBe('Soaking');
});

test('keeps its record small on a large fleet', () => {
  const members = fleet(Array.from({ length: 5000 }, (_, index) => `cluster-${index}:Waiting`).join(' '));
  expect(nextWave({ maxUpdate: '100%' }, START, members, 0).record.updating).toHaveLength(100);
});

test('never has more slots than maxUpdate or a cluster twice, in whatever order the clusters come', () => {
  const states = ['Unknown', 'Away', 'Exempt', 'Waiting', 'Done', 'Failed', 'Broken'].flatMap((one) => [
    one,
    `${one}*`,
  ]);
  const moment = fc.array(fc.constantFrom(...states), { minLength: 5, maxLength: 5 });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 3 }), fc.array(moment), (maxUpdate, moments) => {
      let last = START;
      for (const [time, one] of moments.entries()) {
        const members = fleet(one.map((state, index) => `${'abcdz'[index]}:${state}`).join(' '));
        const decide = (order: Member[]) => nextWave({ ...STAGED, maxUpdate }, last, order, time * 4000).record;
        const record = decide(members);
        expect(decide(members.toReversed())).toEqual(record);
        expect(new Set(record.updating).size).toBe(record.updating.length);
        expect(record.updating.length).toBeLessThanOrEqual(maxUpdate);
        last = record;
      }
    }),
    { seed: 1 },
  );
});
