import { expect, test } from '@jest/globals';
import { APPLIED_LABEL, secretsOf, storedRenderOf, type Entry } from './render-secrets.ts';
import { garbageIn, GRACE } from './render-store.ts';

/** The tail and the head of one save. */
function saved(input: string, applied = false): Entry[] {
  const subject = { uid: 'u', namespace: 'shop', name: 'app', input };
  const { head, tails } = secretsOf('operators', subject, { mac: '', chunks: [Buffer.of(1), Buffer.of(2)] });
  if (applied) head.metadata.labels = { ...head.metadata.labels, [APPLIED_LABEL]: 'true' };
  return [...tails, head].map(storedRenderOf);
}

const lostRace = saved('a').slice(0, 1);

test.each<[string, Entry[], string | undefined, number, string[]]>([
  ['keeps the render of the present input', saved('a'), 'a', GRACE, []],
  ['keeps the applied render when the input has moved on', saved('a', true), 'b', GRACE, []],
  ['keeps a render whose request may still be under way', saved('a'), undefined, 0, []],
  ['keeps the tails of a save that is under way', lostRace, 'a', 0, []],
  [
    'removes, head first, the render of a create that was never stored',
    saved('a'),
    undefined,
    GRACE,
    ['head a', 'tail a'],
  ],
  [
    'removes the render of an update that was never stored',
    [...saved('a'), ...saved('b')],
    'a',
    GRACE,
    ['head b', 'tail b'],
  ],
  ['removes the applied render of a HelmChart that is gone', saved('a', true), undefined, GRACE, ['head a', 'tail a']],
  ['removes the tails of a save that lost a race', [...saved('a'), ...lostRace], 'a', GRACE, ['tail a']],
])('collection %s', (_, entries, current, age, expected) => {
  const times = entries.map(({ savedAt }) => savedAt);
  const garbage = garbageIn(entries, current, age + (age ? Math.max(...times) : Math.min(...times)));
  expect(garbage.map(({ isHead, subject }) => `${isHead ? 'head' : 'tail'} ${subject.input}`)).toEqual(expected);
});
