import { ReleaseOrder, retry, validate } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { reportOf, statusIn } from '../deprecated.ts';
import { boundReport } from './bound-report.ts';
import { parcelOf } from './parcel.ts';
import { orderReportOf, releaseStatusIn } from './report.ts';
import fc from 'fast-check';

const wire = (value) => JSON.parse(JSON.stringify(value));
const step = (name) => ({
  id: name,
  releaseName: name,
  releaseNamespace: 'shop',
  archive: parcelOf(Buffer.from(name)),
});

function violationsOf(status) {
  const { apiVersion, kind } = ReleaseOrder;
  const object = { apiVersion, kind, metadata: { name: 'releases' }, spec: { format: 1, cluster: 'a/b' }, status };
  return validate(ReleaseOrder, wire(object));
}

test.each([
  { state: 'Failed', failure: retry('UpgradeFailed', 'it broke'), seen: { owner: 'web-1', chartVersion: '1.0.0+a' } },
  { state: 'Waiting', obstacle: 'held', returned: true, seen: { revision: 3, request: 'abc' } },
  { state: 'Done' },
])('a release that is $state reaches the hub as the driver told it', (status) => {
  const report = reportOf({
    taken: { releases: [step('web')], removals: [] },
    statusOf: () => status,
    agentVersion: '1',
  });
  const [read] = boundReport(wire(report)).releases;
  expect(read).toMatchObject({ release: 'shop/web', id: 'web' });
  expect(statusIn(read)).toEqual(status);
  expect(statusIn(read).failure?.reason).toBe(status.failure?.reason);
});

test('a hold with no reason is still a hold', () => {
  expect([{ hold: '' }, {}].map((status) => boundReport(status).hold)).toEqual(['no reason given', undefined]);
});

test('the longest report leaves half of 512 KiB to the order', () => {
  const [message, word] = ['語'.repeat(10_000), 'w'.repeat(63)];
  const failure = retry('Failed', message);
  const report = reportOf({
    taken: { releases: Array.from({ length: 300 }, (_, index) => step(`${word.slice(13)}${index}`)), removals: [] },
    statusOf: () => ({ state: 'Failed', failure, seen: { owner: word, chartVersion: word, request: word } }),
    events: Array.from({ length: 100 }, (_, id) => ({ id: `${id}`, release: word, type: 'Normal', message })),
    ...{ failure, hold: message, agentVersion: word, reachability: { reachable: false, failure } },
  });
  expect(Buffer.byteLength(JSON.stringify(report))).toBeLessThan(270 * 1024);
  expect([report.releases.length, report.events.at(-1).id]).toEqual([250, '99']);
  expect(violationsOf(report)).toEqual([]);
});

test('whatever a site writes comes out valid, printable and settled', () => {
  const junk = fc.oneof(
    fc.jsonValue({ maxDepth: 1 }),
    fc.string({ unit: 'binary' }),
    fc.constant('x\u001b'.repeat(2000)),
  );
  const or = (...sound) => fc.oneof({ weight: 2, arbitrary: fc.constantFrom(...sound) }, junk);
  const some = (fields) => fc.oneof({ weight: 5, arbitrary: fc.record(fields) }, junk);
  const failure = some({ remedy: or('stall'), reason: or('Bad'), message: junk });
  const names = { id: or('a'), release: or('shop/web') };
  const seen = some({ revision: junk, owner: junk });
  const drift = some({ reason: or('DriftContested'), message: junk });
  const release = some({ ...names, state: or('Failed', 'Waiting'), failure, obstacle: junk, seen, drift });
  const events = fc.array(some({ ...names, type: junk, reason: junk, message: junk }));
  const status = some({
    observedGeneration: junk,
    hold: junk,
    parcels: junk,
    failure,
    releases: fc.array(release),
    events,
  });
  const property = fc.property(status, (written) => {
    const report = boundReport(written);
    expect(violationsOf(report)).toEqual([]);
    expect(JSON.stringify(report)).not.toMatch(/(?<!\\)\\u001b/);
    expect(boundReport(wire(report))).toEqual(report);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test.each([
  [
    { phase: 'Waiting', hold: { reason: 'Site', message: 'held' } },
    { phase: 'Waiting', hold: { reason: 'Ordered', message: 'held' } },
  ],
  [
    { phase: 'Working', detail: 'a hook' },
    { phase: 'Working', detail: 'a hook' },
  ],
  [
    { phase: 'Waiting', rolledBack: true },
    { phase: 'Waiting', rolledBack: true },
  ],
])("a driver's %j reaches the hub as %j", (status, read) => {
  const taken = { releases: [], removals: [{ id: 'a', releaseName: 'web', releaseNamespace: 'shop' }] };
  const { releases } = orderReportOf({ taken, statusOf: () => status, agentVersion: '1.0.0' });
  expect(releases.map(releaseStatusIn)).toEqual([read]);
});
