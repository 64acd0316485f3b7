import type { AgentState, PublishedOrder } from '@beachhead/agents';
import { stall, type ReleasePhase, type ReportedEvent } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { nextReport } from './order-reporter.ts';

const order = (id: string): PublishedOrder => ({
  releases: [],
  removals: [{ id, releaseName: 'a', releaseNamespace: 'shop', owners: 'any', options: {} }],
});
const event = (id: string): ReportedEvent => ({ id, release: 'shop/a', type: 'Normal', reason: 'Seen', message: id });
const findings = (phase: ReleasePhase, fields: Partial<AgentState> = {}): AgentState => ({
  ...{ agentVersion: '1.0.0', observedGeneration: 1, taken: order('one'), statusOf: () => ({ phase }) },
  ...fields,
});
const previous = nextReport(undefined, findings('Done', { events: [event('old')] }));

test('says nothing new after a restart, before the cluster has been asked', () => {
  expect(nextReport(previous, findings('Unchecked'))).toEqual(previous);
});

test.each([
  ['what the cluster now shows', findings('Waiting'), [{ id: 'one', state: 'Waiting' }]],
  ['no old answer to new work', findings('Unchecked', { taken: order('two') }), [{ id: 'two', state: 'Unchecked' }]],
  [
    'the old answers beside a refusal',
    findings('Unchecked', { taken: undefined, failure: stall('InvalidOrder', 'no') }),
    [{ id: 'one', state: 'Done' }],
  ],
  ['no release once it has stopped', findings('Unchecked', { taken: undefined, stopped: true }), []],
])('reports %s', (_, now, releases) => {
  expect(nextReport(previous, now).releases).toMatchObject(releases);
});

test('adds each event once, and keeps the latest twenty', () => {
  const idsAfter = (ids: string[]): string[] =>
    nextReport(previous, findings('Done', { events: ids.map(event) })).events.map(({ id }) => id);
  expect(idsAfter(['old', 'new'])).toEqual(['old', 'new']);
  const many = Array.from({ length: 25 }, (_, index) => `e${index}`);
  expect(idsAfter(many)).toEqual(many.slice(5));
});
