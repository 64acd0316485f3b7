import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { intentOf } from '../intent/profile-intent.ts';
import { profileAnnotations, releaseKeyOf } from '../profile/profile-annotations.ts';
import { planCluster } from './plan-cluster.ts';
import { prerequisitesOf } from './prerequisites.ts';

const PROFILES = ['p', 'q', 'r'];
const RELEASES = ['a', 'b', 'c'];

/** A hub and a cluster. A pass plans and records, as the deployer does; the cluster then does any part of the order. */
class World {
  profiles = new Map();
  records = new Map();
  installed = new Map();

  apply(name, shape) {
    const before = this.profiles.get(name);
    if (shape) this.profiles.set(name, profileOf(name, shape));
    else if (before) this.profiles.set(name, { ...before, metadata: { ...before.metadata, deletionTimestamp: 'now' } });
  }

  pass(mayAct = () => true) {
    const all = [...this.profiles.values()];
    const selecting = all.filter(({ spec }) => spec.clusterSelector);
    const find = ({ metadata }) => this.profiles.get(metadata.name);
    const targeted = [...selecting, ...prerequisitesOf(selecting, { metadata: {} }, find)];
    const candidates = all
      .filter((profile) => targeted.includes(profile) || this.records.has(profile.metadata.name))
      .map((profile) => ({
        profile,
        targeted: targeted.includes(profile),
        recorded: this.records.get(profile.metadata.name) ?? [],
      }));
    const holders = new Map([...this.installed].map(([key, { owner }]) => [key, owner]));
    const { order, profiles } = planCluster({ candidates, holders });
    expectSoleOwners(order, profiles);

    const removals = new Map(order.removals.map((removal) => [releaseKeyOf(removal), removal]));
    const releases = new Map(order.releases.map((release) => [releaseKeyOf(release), release]));
    const done = (key) => {
      const [live, release] = [this.installed.get(key), releases.get(key)];
      if (!release) return removals.get(key)?.owners.includes(live?.owner) === false;
      return live?.owner === release.owner && live.version === release.chart.version;
    };
    for (const [key, step] of [...releases, ...removals]) {
      if (done(key) || step.hold || ![step.after ?? [], step.awaits ?? []].flat().every(done) || !mayAct()) continue;
      if (step.owner) this.installed.set(key, { owner: step.owner, version: step.chart.version });
      else this.installed.delete(key);
    }

    for (const { profile, wanted, steps } of profiles) {
      const open = steps.filter((step) => step.record && !(step.action === 'Remove' && done(releaseKeyOf(step))));
      const recorded = open.map(({ releaseName, releaseNamespace, record, action, ties }) => {
        const deployed = action === 'Deploy' && done(`n/${releaseName}`);
        return {
          releaseName,
          releaseNamespace,
          held: record === 'Managing',
          ties: deployed ? { ...ties, displaced: undefined } : ties,
        };
      });
      if (wanted || recorded.length > 0) this.records.set(profile.metadata.name, recorded);
      else this.records.delete(profile.metadata.name);
    }
    for (const [name, { metadata }] of this.profiles) {
      if (metadata.deletionTimestamp && !this.records.has(name)) this.profiles.delete(name);
    }
  }

  settle() {
    for (let passes = 0; passes < 3 * RELEASES.length; passes++) this.pass();
    return this.installed;
  }
}

function profileOf(name, { tier, selects, dependsOn, entries, continueOnError }) {
  const requirements = new Map(
    entries.map(({ release, needs }) => [`n/${release}`, { dependsOn: needs.map((one) => `n/${one}`) }]),
  );
  const helmCharts = entries.map(({ release, version, broken }) => ({
    repositoryURL: 'oci://r/c',
    chartName: 'tiny',
    chartVersion: `${version}.0.0`,
    releaseNamespace: 'n',
    releaseName: release,
    values: broken ? '[' : '',
  }));
  const clusterSelector = selects ? { matchLabels: { env: 'dev' } } : undefined;
  return {
    kind: 'ClusterProfile',
    metadata: { name, annotations: profileAnnotations({ pins: new Map(), requirements }) },
    spec: { tier, clusterSelector, dependsOn, helmCharts, continueOnError, continueOnConflict: true },
  };
}

function expectSoleOwners(order, profiles) {
  const managed = profiles.flatMap(({ steps }) => steps.filter(({ record }) => record === 'Managing'));
  for (const steps of [managed, [...order.releases, ...order.removals]]) {
    const keys = steps.map(releaseKeyOf);
    if (new Set(keys).size < keys.length) throw new Error(`a release has two owners: ${keys.join()}`);
  }
}

// Anything goes on the way: ties, invalid entries, cycles, and dependencies on what does not exist.
const anyShape = fc.record({
  tier: fc.integer({ min: 1, max: 3 }),
  selects: fc.boolean(),
  continueOnError: fc.boolean(),
  dependsOn: fc.subarray(PROFILES, { maxLength: 1 }),
  entries: fc.uniqueArray(
    fc.record({
      release: fc.constantFrom(...RELEASES),
      version: fc.integer({ min: 1, max: 3 }),
      broken: fc.constantFrom(false, false, true),
      needs: fc.subarray(RELEASES, { maxLength: 1 }),
    }),
    { selector: ({ release }) => release, size: 'max', maxLength: RELEASES.length },
  ),
});
const pace = fc.array(fc.array(fc.boolean(), { maxLength: 3 }), { maxLength: 2 });
const detours = fc.array(fc.tuple(fc.constantFrom(...PROFILES), fc.option(anyShape, { freq: 4 }), pace), {
  maxLength: 8,
});
const lastEdits = fc.tuple(fc.shuffledSubarray(PROFILES, { minLength: PROFILES.length }), pace);

/** Tiers differ, since a tie goes to whoever came first, and every dependency can be met. */
function soundShapes(shapes) {
  return shapes.map((shape, index) => {
    if (!shape) return undefined;
    const entries = shape.entries.toSorted((a, b) => a.release.localeCompare(b.release));
    const listedBefore = (release) => (needed) => needed < release && entries.some((entry) => entry.release === needed);
    const earlier = PROFILES.slice(0, index).filter((_, other) => shapes[other]);
    return {
      ...shape,
      tier: index + 1,
      continueOnError: true,
      dependsOn: shape.dependsOn.filter((name) => earlier.includes(name)),
      entries: entries.map((entry) => ({
        ...entry,
        broken: false,
        needs: entry.needs.filter(listedBefore(entry.release)),
      })),
    };
  });
}

function worldAfter(events, [names, lastPace], shapes) {
  const world = new World();
  for (const [name, shape, passes] of [
    ...events,
    ...names.map((one) => [one, shapes[PROFILES.indexOf(one)], lastPace]),
  ]) {
    world.apply(name, shape);
    for (const turns of passes) {
      const left = [...turns];
      world.pass(() => left.pop());
    }
  }
  return world;
}

test('ends the same whatever the order of events, and never gives a release two owners', () => {
  const ends = fc.tuple(...PROFILES.map(() => fc.option(anyShape, { freq: 4 }))).map(soundShapes);
  const property = fc.property(ends, detours, lastEdits, (shapes, events, last) => {
    const direct = worldAfter([], [PROFILES, []], shapes);
    const expected = direct.settle();
    expect(worldAfter(events, last, shapes).settle()).toEqual(expected);
    for (const profile of [...direct.profiles.values()].filter(({ spec }) => spec.clusterSelector)) {
      expect([...expected.keys()]).toEqual(expect.arrayContaining(intentOf(profile).charts.map(releaseKeyOf)));
    }
  });
  fc.assert(property, { seed: 6, numRuns: 150 });
});

test('tears everything down when all profiles are deleted, whatever came before', () => {
  const property = fc.property(detours, lastEdits, (events, last) => {
    const world = worldAfter(events, last, []);
    expect([...world.settle().keys(), ...world.profiles.keys()]).toEqual([]);
  });
  fc.assert(property, { seed: 6, numRuns: 150 });
});
