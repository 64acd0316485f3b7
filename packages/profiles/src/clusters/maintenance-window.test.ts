import { expect, test } from '@jest/globals';
import { windowFaultOf, windowStateOf } from './maintenance-window.ts';

function cluster(annotation, activeWindow?) {
  const text = typeof annotation === 'object' ? JSON.stringify(annotation) : annotation;
  const metadata = {
    name: 'dev',
    namespace: 'shop',
    annotations: text === undefined ? {} : { 'beachhead.dev/window': text },
  };
  return { apiVersion: 'v1', kind: 'SveltosCluster', metadata, spec: { activeWindow } };
}

const NIGHTS = { from: '0 22 * * *', to: '0 4 * * *' };
const BERLIN = { ...NIGHTS, timeZone: 'Europe/Berlin' };
const WEEKEND = { from: '0 20 * * FRI', to: '0 7 * * 1' };

test.each([
  ['before it opens', NIGHTS, '2030-01-01T21:59:59.999Z', false, '2030-01-01T22:00'],
  ['as it opens', NIGHTS, '2030-01-01T22:00:00Z', true, '2030-01-02T22:00'],
  ['a moment later', NIGHTS, '2030-01-01T22:00:00.400Z', true, '2030-01-02T22:00'],
  ['past midnight', NIGHTS, '2030-01-02T03:59:59Z', true, '2030-01-02T22:00'],
  ['as it closes', NIGHTS, '2030-01-02T04:00:00Z', false, '2030-01-02T22:00'],
  ['in winter time', BERLIN, '2030-01-01T21:30:00Z', true, '2030-01-02T21:00'],
  ['in summer time', BERLIN, '2030-07-01T02:30:00Z', false, '2030-07-01T20:00'],
  ['on a Sunday', WEEKEND, '2030-01-06T12:00:00Z', true, '2030-01-11T20:00'],
  ['on a Tuesday', WEEKEND, '2030-01-08T12:00:00Z', false, '2030-01-11T20:00'],
  ['at the end of a month', { from: '0 0 31 * *', to: '0 0 1 * *' }, '2030-02-15T00:00:00Z', false, '2030-03-31T00:00'],
  [
    'with a step from a start',
    { from: '0/20 * * * *', to: '10/20 * * * *' },
    '2030-01-01T00:45:00Z',
    true,
    '2030-01-01T01:00',
  ],
  [
    'with a day or a weekday',
    { from: '0 0 15 * 1', to: '0 6 * * *' },
    '2030-01-07T01:00:00Z',
    true,
    '2030-01-14T00:00',
  ],
  ['by a name', { from: '@daily', to: '0 1 * * *' }, '2030-01-01T00:30:00Z', true, '2030-01-02T00:00'],
  [
    'after an hour that was skipped',
    { ...BERLIN, from: '30 2 * * *', to: '0 6 * * *' },
    '2030-03-31T02:00:00Z',
    true,
    '2030-04-01T00:30',
  ],
  ['before it', { ...BERLIN, from: '30 2 * * *', to: '0 6 * * *' }, '2030-03-31T00:59:00Z', false, '2030-03-31T01:00'],
  ['after an hour that came twice', { ...BERLIN, to: '30 2 * * *' }, '2030-10-27T02:00:00Z', false, '2030-10-27T21:00'],
])('a window %s', (_, window, now, open, opens) => {
  expect(windowStateOf(cluster(window), Date.parse(now))).toMatchObject({ open, opens: Date.parse(`${opens}Z`) });
});

test('what lies ahead is never in the past, and is right on both sides, through both changes of the clocks', () => {
  for (const times of [
    { from: '30 2 * * *', to: '0 6 * * *' },
    { from: '0 22 * * *', to: '30 2 * * *' },
  ]) {
    const one = cluster({ ...BERLIN, ...times });
    for (const day of ['2030-03-30T22:00Z', '2030-10-26T22:00Z']) {
      for (let now = Date.parse(day); now < Date.parse(day) + 6 * 3_600_000; now += 1_200_000) {
        const { opens, closes } = windowStateOf(one, now)!;
        expect([new Date(now), opens > now, closes > now]).toEqual([new Date(now), true, true]);
        expect([windowStateOf(one, opens)?.open, windowStateOf(one, closes)?.open]).toEqual([true, false]);
      }
    }
  }
});

test('activeWindow is in UTC, unless the annotation gives a time zone', () => {
  const now = Date.parse('2030-01-01T21:30:00Z');
  expect(windowStateOf(cluster(undefined, NIGHTS), now)?.open).toBe(false);
  expect(windowStateOf(cluster({ timeZone: 'Europe/Berlin' }, NIGHTS), now)?.open).toBe(true);
  expect(windowStateOf(cluster(undefined), now)).toBeUndefined();
});

test.each([
  ['22:00-04:00', undefined, 'is no JSON object'],
  [{ ...NIGHTS, timezone: 'UTC' }, undefined, 'has the unknown key "timezone"'],
  [{ ...NIGHTS, timeZone: 'Berlin' }, undefined, 'has an unknown timeZone'],
  [{ from: NIGHTS.from }, undefined, '"to" in annotation beachhead.dev/window of SveltosCluster shop/dev is no cron'],
  [NIGHTS, NIGHTS, 'and so does spec.activeWindow'],
  [undefined, { ...NIGHTS, from: '0 0 22 * * *' }, 'spec.activeWindow.from of SveltosCluster shop/dev is no cron'],
  [undefined, { ...NIGHTS, to: '0 25 * * *' }, 'spec.activeWindow.to of SveltosCluster shop/dev cannot be read'],
  [undefined, { ...NIGHTS, from: '0 0 30 2 *' }, 'names a day that never comes'],
  [undefined, { ...NIGHTS, to: NIGHTS.from }, 'closes whenever it opens'],
])('%j with %j is refused: %s', (annotation, activeWindow, message) => {
  expect(windowFaultOf(cluster(annotation, activeWindow))).toMatchObject({
    reason: 'InvalidWindow',
    message: expect.stringContaining(message),
  });
});
