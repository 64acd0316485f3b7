import { expect, test } from '@jest/globals';
import { EventRelay } from './event-relay.ts';

const report = (from, to) => ({ events: Array.from({ length: to - from }, (_, index) => ({ id: `${from + index}` })) });

test('passes on each event once, and none that was there at the start', () => {
  const relay = new EventRelay(report(0, 2));
  const news = [report(0, 3), undefined, report(1, 4)].map((one) => relay.newsIn(one).map(({ id }) => id));
  expect(news).toEqual([['2'], [], ['3']]);
});

test('passes on at most a hundred a minute', () => {
  const relay = new EventRelay(undefined);
  const flood = Array.from({ length: 10 }, (_, index) => relay.newsIn(report(index * 20, index * 20 + 20), 0));
  expect(flood.flat()).toHaveLength(100);
  expect(relay.newsIn(report(500, 501), 61_000)).toHaveLength(1);
});
