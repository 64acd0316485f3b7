import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { RolloutPolicy } from '../profile/rollout-policy.ts';
import { nextWave } from './next-wave.ts';
import type { RolloutRecord } from './rollout-record.ts';
import type { RolloutStatus } from './rollout-status.ts';
import type { RolloutCluster } from './wave.ts';

const START: RolloutRecord = { input: 'in', id: 'id', phase: 'Progressing', message: '', updating: [], finished: {} };
const STAGED = { stages: [{ name: 'canary', clusterSelector: { matchLabels: { ring: 'canary' } }, soak: '10s' }] };
const canary = (more) => ({ stages: [{ ...STAGED.stages[0], ...more }] });
const ONE = { maxUpdate: 1 };
const UNDO = { maxUpdate: 1, rollbackOnFailure: true };

/** `a:Done* z:Waiting`, where `*` marks an admitted cluster and `z` is the canary. */
function fleet(text: string): RolloutCluster[] {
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
  ['waits for a report from the first stage', STAGED, {}, 'a:Waiting z:Unknown', 'Progressing', ''],
  ['is blocked by a stage that is down', STAGED, {}, 'a:Waiting z:Away', 'Blocked', ''],
  ['is blocked by a stage that is paused', STAGED, { culprit: 'z' }, 'a:Waiting z:Exempt*', 'Blocked', ''],
  ['is blocked by a stage that is empty', STAGED, {}, 'a:Waiting', 'Blocked', ''],
  ['guards a latecomer too', STAGED, { proven: true }, 'a:Waiting', 'Blocked', ''],
  ['passes over an optional stage', canary({ optional: true }), {}, 'a:Waiting z:Away', 'Progressing', 'a'],
  ['soaks for a cluster that is down', STAGED, {}, 'a:Away z:Done*', 'Soaking', ''],
  ['waits for approval', canary({ approval: true }), {}, 'a:Waiting z:Waiting', 'AwaitingApproval', ''],
  ['asks no approval for nothing', canary({ approval: true }), {}, 'a:Done z:Done', 'Complete', ''],
  ['bears a failure', { ...UNDO, maxFailures: 1 }, { updating: ['a'] }, 'a:Broken* b:Waiting', 'Progressing', 'b'],
  [
    'bears one that went down',
    { ...ONE, maxFailures: 1 },
    { updating: ['a'] },
    'a:Away* b:Waiting',
    'Progressing',
    'b',
  ],
  ['bears no more', { ...ONE, maxFailures: '50%' }, { failed: ['a'] }, 'a:Away* b:Broken* c:Waiting', 'Halted', ''],
  ['rolls back past the limit', { ...UNDO, maxFailures: 1 }, {}, 'a:Broken* b:Broken* c:Waiting', 'RolledBack', ''],
  ['takes no borne failure for proof', canary({ maxFailures: 1 }), {}, 'a:Waiting z:Broken*', 'Blocked', ''],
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

/** A cluster with the releases `web` and `logs`, of which the second runs and is of no concern unless it is given. */
function cluster(word: string, web: object | undefined, more: object = {}): RolloutCluster {
  const releases = new Map(
    Object.entries({ logs: { step: 'Running', since: -1e6 }, ...(web && { web }), ...more.releases }),
  );
  return { ...fleet(word)[0], ...more, releases };
}

const BEHIND = cluster('a:Waiting', { step: 'Changing' });
const DEGRADED = { step: 'Running', sickness: { message: 'no Pod', failed: true } };
const healthy = (since: number, more?: object) => cluster('z:Done*', { step: 'Running', admitted: true, since }, more);

test.each<[string, RolloutPolicy, RolloutCluster[], string, RegExp]>([
  ['soaks from the last recovery', STAGED, [BEHIND, healthy(95_000)], 'Soaking', /until 1970-01-01T00:01:45/],
  ['asks once more at the end of a soak', STAGED, [BEHIND, healthy(0)], 'Soaking', /when z confirms/],
  [
    'halts for a canary that degrades',
    STAGED,
    [BEHIND, cluster('z:Done*', { ...DEGRADED, admitted: true })],
    'Halted',
    /become unhealthy: no Pod/,
  ],
  [
    'rolls it back',
    { ...STAGED, ...UNDO },
    [BEHIND, cluster('z:Done*', { ...DEGRADED, admitted: true })],
    'RolledBack',
    /no Pod/,
  ],
  [
    'halts for what an earlier rollout left degraded',
    { ...STAGED, ...UNDO },
    [BEHIND, cluster('z:Done', DEGRADED)],
    'Halted',
    /no Pod/,
  ],
  [
    'minds no other sickness',
    canary({ soak: '0s' }),
    [BEHIND, healthy(0, { releases: { logs: DEGRADED } })],
    'Progressing',
    /changing a/,
  ],
  [
    'wants proof of each release',
    STAGED,
    [BEHIND, cluster('z:Done', undefined)],
    'Blocked',
    /no cluster that runs release web/,
  ],
  [
    'lets a first install pass an empty stage',
    STAGED,
    [cluster('a:Waiting', { step: 'Installing' })],
    'Progressing',
    /changing a/,
  ],
  [
    'waits for a closed canary',
    STAGED,
    [BEHIND, cluster('z:Waiting', { step: 'Changing' }, { closed: true, opens: 3_600_000 })],
    'Progressing',
    /window of z, which opens at 1970-01-01T01:00:00Z/,
  ],
  [
    'gives no slot to a closed cluster',
    ONE,
    [{ ...BEHIND, closed: true }, cluster('b:Waiting', { step: 'Changing' })],
    'Progressing',
    /changing b/,
  ],
])('%s', (_, policy, members, phase, message) => {
  expect(nextWave(policy, START, members, 100_000).record).toMatchObject({
    phase,
    message: expect.stringMatching(message),
  });
});

test('passes a soak only on the answer to its own question', () => {
  const { record } = nextWave(STAGED, START, [BEHIND, healthy(0)], 20_000);
  expect(nextWave(STAGED, record, [BEHIND, healthy(0, { confirmed: 'earlier' })], 21_000).record.updating).toEqual([]);
  expect(nextWave(STAGED, record, [BEHIND, healthy(0, { confirmed: record.confirm })], 21_000).record.updating).toEqual(
    ['a'],
  );
});

test('takes an approval for the round that was waiting, and for no other', () => {
  const [policy, members] = [canary({ approval: true }), fleet('a:Waiting z:Waiting')];
  const { record } = nextWave(policy, START, members, 0);
  const approving = (last) =>
    nextWave(policy, last, members, 0, { approval: record.ticket, commandTo: () => '' }).record.phase;
  expect([record, { ...START, id: 'next' }, { ...START, round: 'next' }].map(approving)).toEqual([
    'Progressing',
    'AwaitingApproval',
    'AwaitingApproval',
  ]);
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
        const decide = (order: RolloutCluster[]) => nextWave({ ...STAGED, maxUpdate }, last, order, time * 4000).record;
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

test.each([
  ['is changing', 'a:Waiting z:Waiting', { updating: ['z'], installsOnly: undefined }],
  ['soaks', 'a:Waiting z:Done*', { phase: 'Soaking', updating: ['a'], installsOnly: true }],
])('a slot that was given for installs covers no upgrade while an earlier stage %s', (_, members, record) => {
  const last = { ...START, updating: ['a'], installsOnly: true } as const;
  expect(nextWave(STAGED, last, fleet(members), 0).record).toMatchObject(record);
});
