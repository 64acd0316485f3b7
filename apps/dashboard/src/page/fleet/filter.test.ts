import { expect, test } from '@jest/globals';
import { filtered, totalOf } from './filter.ts';

const ready = (version) => ({ mark: 'Ready', version });
const ROWS = [
  { key: 'bank/prod', mark: 'Ready', labels: { env: 'production' }, cells: [['dns', ready('1.2.0')]] },
  { key: 'shop/dev', mark: 'Paused', paused: true, labels: { env: 'dev' }, cells: [['dns', ready('1.3.0')]] },
  {
    key: 'shop/prod',
    mark: 'Held',
    labels: { env: 'prod' },
    cells: [
      ['dns', { mark: 'Held', version: '1.2.0', reason: 'AwaitingRollout' }],
      ['web', { mark: 'Degraded', version: '2.0.0' }],
    ],
  },
];

test.each([
  [{}, 'shop/prod bank/prod shop/dev', 'web dns'],
  [{ q: ' PROD  bank ' }, 'bank/prod', 'dns'],
  [{ q: 'env=prod' }, 'shop/prod', 'web dns'],
  [{ q: '1.3' }, 'shop/dev', 'dns'],
  [{ q: 'awaiting' }, 'shop/prod', 'web dns'],
  [{ q: '.*' }, '', ''],
  [{ namespace: 'shop', state: 'paused' }, 'shop/dev', 'dns'],
  [{ namespace: 'sho' }, '', ''],
  [{ addon: 'web' }, 'shop/prod', 'web'],
  [{ addon: 'dns', state: 'broken' }, '', ''],
  [{ addon: 'dns', state: 'changing' }, 'shop/prod', 'dns'],
  [{ addon: 'dns', q: '2.0.0' }, '', ''],
])('%j leaves the clusters "%s" and the add-ons "%s"', (filter, keys, names) => {
  const { rows, addOns } = filtered(ROWS, filter);
  expect([rows.map(({ key }) => key).join(' '), addOns.join(' ')]).toEqual([keys, names]);
});

test('counts a cluster that waits for a rollout as broken if an add-on of it is degraded', () => {
  expect(ROWS.map(totalOf)).toEqual(['ready', 'paused', 'broken']);
});
