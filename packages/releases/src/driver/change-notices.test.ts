import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { ChangeNotices } from './change-notices.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

// Changes come a second apart.
test.each([
  ['the last change at once', [{}], [0]],
  ['a lone wait at once', [{ waiting: true }], [0]],
  ['one busy release after a second', [{ busy: 1 }], [1000]],
  ['many once, though ever fewer are busy', [{ busy: 40 }, { busy: 9 }, { busy: 1 }], [15_000]],
  ['the end of a burst at once', [{ busy: 16 }, {}], [1000]],
  ['trouble within five seconds', [{ busy: 16 }, { busy: 15, failing: true }, { busy: 9, failing: true }], [6000]],
  ['a wait at the end of a burst after a moment', [{ busy: 16 }, { waiting: true }], [1500]],
  ['trouble at the end of a burst at once', [{ busy: 16 }, { waiting: true, failing: true }], [1000]],
])('tells of %s', (_name, changes, expected) => {
  const [began, told] = [Date.now(), []];
  const notices = new ChangeNotices(() => told.push(Date.now() - began));
  for (const change of changes) {
    notices.soon({ busy: 0, waiting: false, failing: false, ...change });
    jest.advanceTimersByTime(1000);
  }
  jest.runAllTimers();
  expect(told).toEqual(expected);
});
