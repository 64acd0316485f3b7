import { stepsIn } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { nextOrder } from './next-order.ts';

const named = (releaseName) => ({ releaseName, releaseNamespace: 'shop', options: {} });
const release = (name, more = {}) => ({
  ...named(name),
  chart: {},
  digest: 'one',
  owner: 'p',
  rivals: [],
  values: {},
  ...more,
});
const PARCELS = { archive: { digest: 'sha256:a', size: 1 }, archiveVersion: '1.0.0' };
const NOTHING = { releases: [], removals: [] };

function publish(previous, releases, { lacking = [], troubled = [], asksForVerification = false, removals = [] } = {}) {
  const packed = releases.filter(({ releaseName }) => !lacking.includes(releaseName));
  const parcels = new Map(packed.map(({ releaseName }) => [`shop/${releaseName}`, PARCELS]));
  const failing = new Map(troubled.map((key) => [key, { asksForVerification }]));
  return nextOrder({ steps: stepsIn({ releases, removals }), packed: parcels, failing, previous });
}

const first = publish(NOTHING, [release('db'), release('web')]);

test('a step keeps its id through a hold, and never gets an earlier one back', () => {
  const held = publish(first, [release('db', { hold: 'wait' })]);
  const back = publish(publish(held, [release('db', { digest: 'two' })]), [release('db')]);
  expect(held.releases[0]).toEqual({ ...first.releases[0], hold: 'wait' });
  expect(back.releases[0].id).not.toBe(first.releases[0].id);
});

test('a troubled release stays as published, and one that is merely unlisted goes with no removal', () => {
  expect(publish(first, [], { troubled: ['shop/db', 'shop/new'] })).toEqual({
    ...NOTHING,
    releases: [first.releases[0]],
  });
});

test('a release whose chart is missing stays as published, but obeys a hold and a rollback', () => {
  const change = (more) => publish(first, [release('db', { digest: 'two', ...more })], { lacking: ['db'] }).releases;
  expect(change({})).toEqual([first.releases[0]]);
  expect(change({ hold: 'undo', returnTo: 1 })).toMatchObject([{ digest: 'one', hold: 'undo', returnTo: 1 }]);
});

test('what was published under other keys is held until its chart has been verified', () => {
  const held = [{ ...first.releases[0], hold: expect.stringContaining('not been verified') }];
  const signed = (trustDigest, digest = trustDigest) => [release('db', { digest, chart: { trustDigest } })];
  expect(publish(first, [], { troubled: ['shop/db'], asksForVerification: true }).releases).toEqual(held);
  const waiting = publish(first, signed('old'), { lacking: ['db'] });
  expect(waiting.releases).toEqual(held);

  const verified = publish(waiting, signed('old'));
  const holdOf = (releases) => publish(verified, releases, { lacking: ['db'] }).releases[0].hold;
  expect([holdOf(signed('old', 'next')), holdOf(signed('new'))]).toEqual([undefined, held[0].hold]);
});

test.each([
  [{}, undefined],
  [{ after: 'shop/db' }, 'it comes after release shop/db'],
  [{ awaits: ['shop/db'] }, 'it depends on release shop/db, which is not healthy yet'],
])('beside a release that lags, one with %j has the hold %j', (ties, hold) => {
  const releases = [release('db', { digest: 'two' }), release('web', { digest: 'two', ...ties })];
  expect(publish(first, releases, { lacking: ['db'] }).releases[1]).toMatchObject({ digest: 'two', hold });
});

test("the old half of a rename stays until the new half's chart is published", () => {
  const removals = [{ ...named('db'), owners: ['p'] }];
  const holdWhen = (lacking) => publish(first, [release('renamed')], { lacking, removals }).removals[0].hold;
  expect([holdWhen(['renamed']), holdWhen([])]).toEqual([expect.stringContaining('until the chart'), undefined]);
});
