import { expect, test } from '@jest/globals';
import { helmOptionsFor } from '../../templates/k0rdent-options.ts';
import { nextTemplate } from './chain-steps.ts';

/** From `{1: [2, 3]}`: template v1 leads to v2 and v3. */
function chainOf(links, versioned = true) {
  const step = (major) => ({ name: `v${major}`, ...(versioned && { version: `${major}.0.0` }) });
  const supportedTemplates = Object.entries(links).map(([from, to]) => ({
    name: `v${from}`,
    availableUpgrades: to.map(step),
  }));
  return { spec: { supportedTemplates } };
}

const line = { 1: [2], 2: [3], 3: [4], 4: [] };
const at = (major, template = major) => ({ template: `v${template}`, deployed: `v${major}` });

test.each([
  ['installs the goal where nothing runs', chainOf(line), { template: 'v1' }, 4, 4],
  ['takes one step', chainOf(line), at(1), 4, 2],
  ['finishes a step first', chainOf({ 1: [2, 3], 2: [4], 3: [4] }), at(1, 3), 4, 3],
  ['takes back a step that is under way', chainOf(line), at(1, 2), 1, 1],
  ['gives up a step that leads elsewhere', chainOf({ 1: [2, 3], 2: [], 3: [4] }), at(1, 2), 4, 3],
  ['takes the lowest version, by number', chainOf({ 1: [11, 10, 9], 9: [11], 10: [11] }), at(1), 11, 9],
  ['takes no dead end', chainOf({ 1: [2, 3], 2: [], 3: [4] }), at(1), 4, 3],
  ['never goes down on the way up', chainOf({ 1: [2, 3], 2: [1, 3] }), at(2), 3, 3],
  ['never passes the goal', chainOf({ 1: [5, 2], 5: [2] }), at(1), 2, 2],
  ['lets a downgrade through', chainOf(line), at(3), 1, 1],
  ['moves directly from a template that it does not list', chainOf(line), at(7), 3, 3],
  ['takes the shortest path without versions', chainOf({ 1: [2, 3], 2: [3], 3: [4] }, false), at(1), 4, 3],
])('%s', (_, chain, use, goal, next) => {
  expect(nextTemplate(chain, use, `v${goal}`)).toBe(`v${next}`);
});

test.each([
  [{}, {}, { atomic: true, wait: false }],
  [{ atomic: false }, { wait: true }, { atomic: false, wait: true }],
  [{}, { atomic: false, timeout: '1m' }, { atomic: false, timeout: '1m' }],
  [{ labels: { a: 'own' } }, { labels: { a: 'x', b: 'y' } }, { labels: { a: 'own', b: 'y' } }],
  [
    { installOptions: { createNamespace: true } },
    { createNamespace: false },
    { installOptions: { createNamespace: false } },
  ],
])("lays the options %j over a template's %j", (own, inherited, expected) => {
  expect(helmOptionsFor(own, inherited)).toMatchObject(expected);
});
