import type { AnyObject, HelmDog, LocalChart, ObjectMeta } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { resourcesOutside } from '../helm-dogs.ts';
import { signerFor } from '../render/store/signing-key.ts';
import { canShare, mayClaim, UPSTREAM, type ChartClaimant } from './claim.ts';
import { withOwnerMarks } from './marks.ts';

const MADE = '2026-01-02T00:00:00Z';
const KEEP = { annotations: { 'app.siji.io/keep': '' } };

const thing = (metadata: Partial<ObjectMeta> = {}, kind = 'Thing'): AnyObject => ({
  apiVersion: 'v1',
  kind,
  metadata: { name: 'x', uid: 'live', creationTimestamp: MADE, ...metadata },
});

function claimant(metadata: Partial<ObjectMeta> = {}, listers: string[] = [], key = 'key'): ChartClaimant {
  const chart: LocalChart = {
    ...thing({ name: 'app', namespace: 'team', uid: 'chart', ...metadata }, 'HelmChart'),
    spec: { chart: { path: 'oci://registry.example/app' } },
  };
  const spec = { resources: resourcesOutside('team', [thing()]) };
  const helmDogs = listers.map((namespace): HelmDog => ({ ...thing({ name: 'app', namespace }), spec }) as HelmDog);
  return { chart, sign: signerFor(Buffer.from(key)), helmDogs: () => helmDogs };
}

const markedBy = (owner: ChartClaimant, object = thing()): AnyObject =>
  thing(withOwnerMarks(object, owner).metadata, object.kind);
const upstream = { managedFields: [{ manager: UPSTREAM, operation: 'Apply' }] };
const owned = {
  namespace: 'team',
  ownerReferences: [{ apiVersion: 'v1', kind: 'HelmChart', name: 'app', uid: 'chart' }],
};
const home = thing({ name: 'team' }, 'Namespace');

test.each<[string, AnyObject, ChartClaimant, AnyObject?]>([
  ['an object with its signature', markedBy(claimant()), claimant()],
  ['the very object of its inventory, with the signature gone', thing(), claimant(), thing()],
  ['what an earlier HelmChart of its name kept', markedBy(claimant({ uid: 'earlier' })), claimant()],
  ['its own namespace', home, claimant()],
  ["upstream's object with an owner reference to it", thing({ ...upstream, ...owned }), claimant()],
  ["upstream's object that only its HelmDog lists", thing(upstream), claimant({}, ['team'])],
])('a HelmChart may claim %s', (...[, live, owner, entry]) => {
  expect(mayClaim(live, owner, entry)).toBe(true);
});

test.each<[string, AnyObject, ChartClaimant, AnyObject?]>([
  ["nobody's object", thing(), claimant()],
  ['an object that it only meant to make', thing(), claimant(), thing({ uid: undefined })],
  ['the successor of an object of its inventory', thing(), claimant(), thing({ uid: 'earlier' })],
  ["another HelmChart's object", markedBy(claimant({ namespace: 'other' })), claimant()],
  ['an object signed with another key', markedBy(claimant({}, [], 'guess')), claimant()],
  ['an object with the signature of another', thing({ ...markedBy(claimant()).metadata, name: 'y' }), claimant()],
  ['its own namespace, if another chart made it', markedBy(claimant({ name: 'other' }), home), claimant()],
  ['an object that only has an owner reference to it', thing(owned), claimant()],
  ['an object that is only in its HelmDog', thing(), claimant({}, ['team'])],
  ["upstream's object that no HelmDog lists", thing(upstream), claimant()],
  ["upstream's object that another HelmDog lists too", thing(upstream), claimant({}, ['team', 'other'])],
  ["upstream's object that is older than it", thing(upstream), claimant({ creationTimestamp: '2027' }, ['team'])],
])('a HelmChart may not claim %s', (...[, live, owner, entry]) => {
  expect(mayClaim(live, owner, entry)).toBe(false);
});

test.each<[string, AnyObject, AnyObject, boolean]>([
  ['equal kept objects', { ...thing(KEEP), data: 1 }, { ...thing(KEEP), data: 1 }, true],
  ['kept objects that differ', { ...thing(KEEP), data: 1 }, { ...thing(KEEP), data: 2 }, false],
  ['an object that its owner does not keep', thing(), thing(KEEP), false],
  ['equal kept Secrets', thing(KEEP, 'Secret'), thing(KEEP, 'Secret'), false],
])('sharing, of %s', (_, live, wanted, shared) => {
  expect(canShare(live, wanted)).toBe(shared);
});

test.each<[string, Partial<ObjectMeta>, number]>([
  ['in its namespace', { namespace: 'team' }, 1],
  ['kept in its namespace', { namespace: 'team', ...KEEP }, 0],
  ['in another namespace', { namespace: 'other' }, 0],
  ['in no namespace', {}, 0],
])('owner references of an object %s', (_, metadata, count) => {
  expect(withOwnerMarks(thing(metadata), claimant()).metadata.ownerReferences ?? []).toHaveLength(count);
});
