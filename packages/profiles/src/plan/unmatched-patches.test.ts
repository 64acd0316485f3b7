import { expect, test } from '@jest/globals';
import { patchWarningsOf, unmatchedBitsOf } from './unmatched-patches.ts';

/** Each release has the patches `one` and `two`, and is given the places of those that matched nothing. */
function warnings(releases) {
  const steps = Object.entries(releases).map(([releaseName, places]) => {
    const chart = places === 'broken' ? { failure: {} } : { request: { digest: 'now' }, patches: ['one', 'two'] };
    return { releaseName, releaseNamespace: 'n', chart };
  });
  const statusOf = (key) => {
    const places = releases[key.slice(2)];
    return {
      seen:
        places === 'behind'
          ? { request: 'before', unmatched: '3' }
          : { request: 'now', unmatched: unmatchedBitsOf(places) },
    };
  };
  return Object.fromEntries(patchWarningsOf(steps, statusOf));
}

test.each([
  [{ a: [] }, {}],
  [{ a: [0], b: [1] }, {}],
  [{ a: [0, 1], b: [1] }, { 'n/a': 'two matches no object. Correct its target.' }],
  [{ a: [0, 1] }, { 'n/a': 'one, two match no object. Correct their targets.' }],
  [{ a: [0, 1], b: 'behind' }, {}],
  [{ a: [0, 1], b: 'broken' }, {}],
])('of %j it says %j', (releases, expected) => expect(warnings(releases)).toEqual(expected));
