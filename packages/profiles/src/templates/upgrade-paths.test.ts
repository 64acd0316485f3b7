import { expect, test } from '@jest/globals';
import { chainFailureOf, moveFailureOf, upgradesFrom } from './upgrade-paths.ts';

const chain = (links) => ({
  kind: 'ServiceTemplateChain',
  metadata: { namespace: 'team', name: 'dns' },
  spec: {
    supportedTemplates: Object.entries(links).map(([name, to]) => ({
      name,
      availableUpgrades: to.map((next) => ({ name: next })),
    })),
  },
});
const chains = [chain({ v1: ['v2', 'v2-fixed'], v2: ['v3'], 'v2-fixed': [], v3: [] })];
const on = (template, deployed = template) => ({ template, deployed });

test.each([
  ['a new release starts anywhere', undefined, 'v3', undefined],
  ['one that never ran moves anywhere', { template: 'v1' }, 'v3', undefined],
  ['a listed upgrade is allowed', on('v1'), 'v2', undefined],
  ['a template that no chain lists is free', on('other'), 'v3', undefined],
  ['a jump is forbidden', on('v1'), 'v3', 'UpgradeForbidden'],
  ['so is a downgrade', on('v2'), 'v1', 'UpgradeForbidden'],
  ['so is leaving the chain', on('v3'), 'other', 'UpgradeForbidden'],
  ['an unfinished upgrade can be taken back', on('v2', 'v1'), 'v1', undefined],
  ['or swapped for another', on('v2', 'v1'), 'v2-fixed', undefined],
  ['but the next step waits for it', on('v2', 'v1'), 'v3', 'UpgradeUnderWay'],
])('%s', (_, use, to, reason) => {
  expect(moveFailureOf(use, to, chains)?.reason).toBe(reason);
});

test('allows what any chain allows', () => {
  expect(upgradesFrom('v1', [...chains, chain({ v1: ['v2', 'v3'] })])).toEqual(['v2', 'v2-fixed', 'v3']);
});

test('names an upgrade that the chain does not list', () => {
  expect(chainFailureOf(chains[0])).toBeUndefined();
  expect(chainFailureOf(chain({ v1: ['v2'] })).message).toMatch(/supportedTemplates\[0\]\.availableUpgrades has "v2"/);
});
