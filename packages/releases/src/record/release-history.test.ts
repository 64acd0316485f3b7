import { expect, test } from '@jest/globals';
import {
  appliedIn,
  awaitsUndo,
  isOwnOperation,
  nextOriginOf,
  resumableIn,
  settledIn,
  surplusOf,
  takenOverIn,
} from './release-history.ts';

/** Oldest first. Each record is its status, then its origin if it is Beachhead's, then its marks. */
const historyOf = (text) =>
  text
    .split(', ')
    .filter(Boolean)
    .map((record, index) => {
      const [status, ...words] = record.split(' ');
      const origin = words.find((word) => ['install', 'adoption', 'upgrade'].includes(word));
      return {
        revision: index + 1,
        status,
        origin,
        stamp: origin && {},
        owner: origin && 'ours',
        marks: new Set(words),
      };
    })
    .reverse();

test.each([
  ['', 'install'],
  ['superseded install accepted, uninstalled upgrade', 'install'],
  ['failed install, pending-install install', 'install'],
  ['superseded install accepted, failed install', 'install'],
  ['failed', 'adoption'],
  ['failed, failed adoption', 'adoption'],
  ['superseded, failed', 'upgrade'],
  ['deployed install, failed upgrade', 'upgrade'],
  ['failed install accepted', 'upgrade'],
  ['failed upgrade', 'upgrade'],
])('after [%s], the next revision is an %s', (text, origin) => {
  expect(nextOriginOf(historyOf(text))).toBe(origin);
});

test.each([
  ['failed install, failed install, failed install', 2, [1]],
  ['failed install, failed install, failed install', 0, []],
  ['superseded install accepted, superseded upgrade, deployed upgrade, failed upgrade, failed upgrade', 1, [4, 2]],
  ['superseded accepted, superseded upgrade accepted, superseded upgrade rejected, failed, deployed', 1, [4, 1]],
])('of [%s] with maxHistory %d, prunes %j', (text, maxHistory, revisions) => {
  expect(surplusOf(historyOf(text), maxHistory).map(({ revision }) => revision)).toEqual(revisions);
});

test.each([
  ['pending-install install', true],
  ['deployed install, pending-upgrade', false],
  ['deployed install, pending-rollback', false],
  ['superseded accepted, deployed upgrade rejected, pending-rollback', true],
  ['superseded accepted, superseded upgrade rejected, deployed, pending-rollback', false],
  ['uninstalling install', false],
  ['uninstalling install removing', true],
])('takes the last operation of [%s] for its own: %s', (text, own) => {
  expect(isOwnOperation(historyOf(text))).toBe(own);
});

test.each([
  ['deployed install', false, 1],
  ['superseded install, deployed', false, undefined],
  ['deployed install, failed upgrade', false, undefined],
  ['superseded accepted, deployed upgrade rejected', true, undefined],
  ['deployed accepted, failed upgrade rejected, failed', true, undefined],
  ['superseded accepted, failed upgrade rejected, deployed', false, 3],
  ['uninstalled install rejected', false, undefined],
])('[%s] awaits an undo: %s, and is settled on revision %s', (text, awaits, revision) => {
  expect([awaitsUndo(historyOf(text)), settledIn(historyOf(text))?.revision]).toEqual([awaits, revision]);
});

test.each([
  ['', []],
  ['superseded install, deployed upgrade', [2]],
  ['superseded install, deployed upgrade, failed upgrade, pending-upgrade upgrade', [4, 3, 2]],
  ['failed install, failed install', [2, 1]],
  ['superseded install, pending-upgrade upgrade', [2, 1]],
  ['superseded upgrade, pending-install install', [2]],
  ['deployed, superseded, failed', [3, 2, 1]],
  ['superseded, uninstalled', []],
])('after "%s" the cluster may hold objects of the revisions %j', (text, revisions) => {
  expect(appliedIn(historyOf(text)).map(({ revision }) => revision)).toEqual(revisions);
});

test.each([
  ['pending-install install', true],
  ['deployed install, pending-upgrade upgrade', true],
  ['deployed install, pending-upgrade', false],
  ['deployed install, failed upgrade', false],
  ['deployed install, pending-upgrade upgrade rejected', false],
])('the last revision of "%s" can be resumed: %s', (text, resumable) => {
  expect(resumableIn(historyOf(text)) !== undefined).toBe(resumable);
});

test('never counts the adopted revision as surplus', () => {
  const history = historyOf('superseded, superseded adopted accepted, superseded upgrade, deployed upgrade accepted');
  expect(surplusOf(history, 1).map(({ revision }) => revision)).toEqual([3, 1]);
});

test('counts what a rollback to the first install leaves', () => {
  const history = historyOf('superseded install, deployed upgrade');
  const rollback = { ...history[1], revision: 3, status: 'pending-rollback', stamp: undefined };
  expect(appliedIn([rollback, ...history]).map(({ revision }) => revision)).toEqual([3, 2]);
});

test.each([
  ['superseded, deployed upgrade', 1],
  ['superseded, failed upgrade, deployed upgrade', 1],
  ['superseded, superseded upgrade, deployed upgrade', undefined],
  ['superseded, deployed install', undefined],
  ['superseded install, deployed', undefined],
  ['deployed, pending-upgrade upgrade', 1],
  ['deployed', undefined],
])('in [%s], the revision that was taken over is %s', (text, revision) => {
  expect(takenOverIn(historyOf(text))?.revision).toBe(revision);
});
