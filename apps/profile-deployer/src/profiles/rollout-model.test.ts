import { ClusterProfile, ClusterSummary, Failure, settle, STATE_ANNOTATION, stateOf, wait } from '@beachhead/core';
import * as profiles from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { summaryFor } from '../summaries/summary-object.ts';
import { confirmationOf, reportSteps, summaryOutcomeOf } from '../summaries/summary-status.ts';
import { withRollout } from './rollout-outcome.ts';

// The controllers' decisions, composed as the apps compose them, over a model of a hub and of its clusters' releases.

const SOAK = 60_000;
const RINGS = { 'canary-1': 0, 'canary-2': 0, middle: 1, prod: 2 };
const NAMES = Object.keys(RINGS);
const SERVICES = ['ingress', 'logs'];
const stage = (ring, more) => ({
  name: `ring-${ring}`,
  clusterSelector: { matchLabels: { ring: `${ring}` } },
  ...more,
});

class World {
  now = Date.parse('2030-01-01');
  uids = 0;
  wanted = { version: 1, config: 1, annotations: {}, rollbackOnFailure: false };
  /** The requests that each ring has proved, and those that a person has approved for the last. */
  proved = [new Set(), new Set()];
  approved = new Set();
  changes = 0;
  /** What a restore has yet to bring back. */
  backup = new Map();
  profile;
  clusters = NAMES.map((name) => ({ name, uid: 'first', up: true, paused: false, releases: {}, ...newProcess() }));

  object({ name, uid, paused }) {
    const metadata = { name, namespace: 'fleet', uid, labels: { env: 'all', ring: `${RINGS[name]}` } };
    return { apiVersion: 'lib.projectsveltos.io/v1beta1', kind: 'SveltosCluster', metadata, spec: { paused } };
  }

  generate() {
    if (this.backup.has('declaration')) return;
    const { version, annotations, rollbackOnFailure } = this.wanted;
    const services = [
      { name: 'ingress', template: `v${version}`, valuesFrom: [{ kind: 'ConfigMap', name: 'settings' }] },
      { name: 'logs', template: 'v0' },
    ];
    const stages = [stage(0, { soak: '1m' }), stage(1, { soak: '1m' }), stage(2, { approval: true })];
    const spec = { clusterSelector: { matchLabels: { env: 'all' } }, services, rollout: { stages, rollbackOnFailure } };
    const source = { kind: 'MultiClusterService', metadata: { name: 'add-ons', annotations }, spec };
    const lookup = ({ kind }, { name }) =>
      kind === 'ClusterProfile'
        ? this.profile
        : this.backup.has(`template ${name === 'v0'}`)
          ? undefined
          : sourceOf(kind, name);
    const { profile } = profiles.generateProfile(source, { systemNamespace: 'system', lookup, chains: [] });
    const state = this.profile?.metadata.annotations[STATE_ANNOTATION];
    const kept = { ...profile.metadata.annotations, ...(state && { [STATE_ANNOTATION]: state }) };
    this.profile = { ...profile, metadata: { ...profile.metadata, uid: 'p', annotations: kept } };
  }

  coordinate() {
    if (!this.profile) return;
    const present = this.clusters.filter(({ name }) => !this.backup.has(`cluster ${name}`));
    const fleet = { clusters: present.map((one) => this.object(one)), now: this.now };
    const summaries = this.clusters.flatMap(({ summary }) => summary ?? []);
    this.profile = report(ClusterProfile, this.profile, withRollout(this.profile, {}, { ...fleet, summaries }));
  }

  pass(cluster) {
    const { profile } = this;
    if (!profile || this.backup.has(`cluster ${cluster.name}`)) return;
    const [object, stored] = [this.object(cluster), cluster.summary];
    const lacking = wait('ValuesSourceNotFound', 'it is not back');
    const config = this.backup.has('config') ? lacking : { values: { config: this.wanted.config } };
    const [planned] = profiles.planCluster({
      candidates: [{ profile, targeted: true, summary: stored, recorded: stored ? profiles.recordedIn(stored) : [] }],
      hold: profiles.holdOfCluster(object),
      values: new Map(profiles.intentOf(profile).charts.map((chart) => [chart, config])),
    }).profiles;
    const sameCluster = stored?.metadata.annotations['beachhead.dev/cluster-uid'] === cluster.uid;
    const statusOf = (key) => cluster.statuses[key] ?? { phase: 'Unchecked' };
    const { plan } = profiles.gateRollout(planned, {
      turn: profiles.turnOf(profile, `SveltosCluster/fleet/${cluster.name}`),
      admissions: profiles.admissionsIn(sameCluster ? stored : undefined),
      statusOf,
    });
    const steps = profiles.amendPlan({ profiles: [plan] }, (_, step) => step).steps;
    const goalIn = (all, key) => all.filter((one) => profiles.releaseKeyOf(one) === key).map(profiles.goalOfStep)[0];
    for (const key in cluster.statuses)
      if (goalIn(steps, key) !== goalIn(cluster.steps, key)) delete cluster.statuses[key];
    cluster.steps = steps;

    const outage = cluster.up ? undefined : { reason: profiles.UNREACHABLE, message: 'down' };
    const failure = outage && new Failure('retry', outage.reason, outage.message);
    const previous = profiles.releaseReportsOf(profile, sameCluster ? stored : undefined);
    const now = new Date(this.now).toISOString();
    const reported = reportSteps(plan, { statusOf, outage: failure, previous, now });
    const confirmed =
      (!failure && confirmationOf(plan, reported, { statusOf })) || (stored && profiles.detailsIn(stored).confirmed);
    const outcome = summaryOutcomeOf(plan, reported, plan.failure ?? failure, { outage, notes: plan.notes, confirmed });
    cluster.summary = report(ClusterSummary, summaryFor(profile, object, undefined), outcome);
    // A sickness that comes and goes with no process to see it is beyond anyone's knowledge.
    for (const { report: one } of reported) {
      const release = cluster.releases[profiles.releaseKeyOf(one)];
      if (release && (one.health === 'Degraded' || one.relapses > (release.told ?? 0)))
        release.since = release.healedAt;
      if (release) release.told = one.relapses;
    }
    this.noteProofs();
  }

  drive(cluster) {
    for (const step of cluster.up ? cluster.steps : []) {
      const key = profiles.releaseKeyOf(step);
      if (step.action === 'Remove') throw new Error(`${key} is removed from ${cluster.name}`);
      const release = (cluster.releases[key] ??= { history: [] });
      const target =
        step.action === 'Rollback' ? release.history[step.revision - 1] : step.hold ? undefined : step.digest;
      if (target && target !== release.history.at(-1)) {
        if (step.action === 'Deploy' && release.history.length > 0) this.checkChange(cluster, target);
        Object.assign(release, {
          history: [...release.history, target],
          since: this.now,
          healedAt: this.now,
          degraded: false,
        });
      }
      const done = release.history.at(-1) === step.digest && step.action === 'Deploy';
      const seen = { revision: release.history.length || undefined, request: release.history.at(-1) };
      const rolledBack = step.action === 'Rollback' || undefined;
      cluster.statuses[key] = { phase: done ? 'Done' : 'Waiting', seen, rolledBack, ...healthOf(cluster, key) };
    }
  }

  checkChange({ name }, request) {
    this.changes++;
    for (let ring = 0; ring < RINGS[name]; ring++) {
      if (!this.proved[ring].has(request))
        throw new Error(`${name} gets ${request}, which ring ${ring} has not proved`);
    }
    if (RINGS[name] === 2 && !this.approved.has(request)) throw new Error(`${name} gets ${request} without approval`);
  }

  noteProofs() {
    for (const { name, releases } of this.clusters) {
      for (const { history, since, degraded } of Object.values(releases)) {
        if (!degraded && history.length > 0 && this.now - since >= SOAK) this.proved[RINGS[name]]?.add(history.at(-1));
      }
    }
  }

  degrade(cluster, service, degraded) {
    const key = `${service}/${service}`;
    const release = cluster.releases[key];
    if (!release?.history.length || release.degraded === degraded) return;
    Object.assign(release, { degraded, healedAt: degraded ? Infinity : this.now });
    if (!degraded && release.since === Infinity) release.since = this.now;
    if (!cluster.statuses[key]) return;
    if (degraded) cluster.relapses[key] = (cluster.relapses[key] ?? 0) + 1;
    Object.assign(cluster.statuses[key], healthOf(cluster, key));
  }

  promote() {
    const { ticket } = (this.profile && profiles.rolloutStateOf(this.profile)) ?? {};
    if (!ticket) return;
    this.wanted.annotations = { ...this.wanted.annotations, 'beachhead.dev/promote': ticket };
    // What waits is what the nearest ring before has, whatever has been edited since.
    const [first, second, middle] = this.clusters;
    for (const { releases } of isReady(middle) ? [middle] : [first, second]) {
      for (const { history } of Object.values(releases)) this.approved.add(history.at(-1));
    }
  }

  /** Empties the hub. Its objects come back one by one, but for those that a controller has made anew meanwhile. */
  restore() {
    if (this.backup.size > 0) return;
    const { profile } = this;
    for (const name of ['declaration', 'config', 'template true', 'template false']) this.backup.set(name, () => {});
    this.backup.set('profile', () => (this.profile ??= profile));
    this.profile = undefined;
    for (const cluster of this.clusters) {
      const { summary } = cluster;
      this.backup.set(`cluster ${cluster.name}`, () => {});
      this.backup.set(`summary ${cluster.name}`, () => (cluster.summary ??= summary));
      Object.assign(cluster, newProcess(), { summary: undefined, uid: `uid-${++this.uids}` });
    }
  }

  bringBack(choice) {
    const name = [...this.backup.keys()][choice % this.backup.size];
    this.backup.get(name)?.();
    this.backup.delete(name);
  }

  round() {
    this.generate();
    for (const cluster of this.clusters) this.pass(cluster);
    for (const cluster of this.clusters) this.drive(cluster);
    this.coordinate();
  }

  tick(milliseconds) {
    this.now += milliseconds;
    this.noteProofs();
  }

  /** Mends everything, and lets time pass with a person at hand. */
  settle() {
    while (this.backup.size > 0) this.bringBack(0);
    for (const cluster of this.clusters) {
      Object.assign(cluster, { up: true, paused: false });
      for (const service of SERVICES) this.degrade(cluster, service, false);
    }
    for (let rounds = 0; rounds < 60; rounds++) {
      this.round();
      this.tick(SOAK / 2);
      this.promote();
      const { phase } = profiles.rolloutStateOf(this.profile) ?? {};
      if (phase === 'RolledBack') this.retry();
      if (rounds > 3 && phase === 'Complete' && this.clusters.every(isReady)) return;
    }
    throw new Error(`the rollout does not end: ${profiles.rolloutStateOf(this.profile)?.message}`);
  }

  retry() {
    this.wanted.annotations = { ...this.wanted.annotations, 'beachhead.dev/retry': `${++this.uids}` };
  }
}

const newProcess = () => ({ steps: [], statuses: {}, relapses: {} });
const isReady = ({ summary }) => summary && stateOf(ClusterSummary, summary).ready.status === 'True';

function healthOf({ releases, relapses }, key) {
  const { degraded, history } = releases[key];
  const health = history.length === 0 ? undefined : degraded ? 'Degraded' : 'Healthy';
  return { health, sickness: degraded ? { message: 'no Pod', failed: true } : undefined, relapses: relapses[key] };
}

function report(kind, object, outcome) {
  const { status, annotation } = settle(kind, object, outcome);
  const annotations = { ...object.metadata.annotations, [STATE_ANNOTATION]: annotation };
  return { ...object, metadata: { ...object.metadata, annotations }, status };
}

function sourceOf(kind, name) {
  const number = name.slice(1);
  const conditions = [{ type: 'Ready', status: 'True', observedGeneration: 1 }];
  const artifact = { revision: `${number}.0.0`, digest: `sha256:${number.padStart(64, '0')}` };
  const spec = { chart: 'add-on', url: 'oci://charts', type: 'oci', sourceRef: { kind: 'HelmRepository', name } };
  const status = { conditions, artifact, valid: true, chartRef: { name } };
  return { kind, metadata: { name, namespace: 'system', generation: 1 }, spec, status };
}

const ACTIONS = {
  round: [40, (world) => world.round()],
  tick: [12, (world, n) => world.tick([1000, SOAK / 2, SOAK][n % 3])],
  generate: [3, (world) => world.generate()],
  coordinate: [6, (world) => world.coordinate()],
  pass: [6, (world, n) => world.pass(world.clusters[n % 4])],
  drive: [6, (world, n) => world.drive(world.clusters[n % 4])],
  editVersion: [2, (world, n) => (world.wanted.version = 1 + (n % 3))],
  editConfig: [2, (world, n) => (world.wanted.config = 1 + (n % 3))],
  pause: [1, (world, n) => (world.clusters[n % 4].paused = true)],
  outage: [1, (world, n) => (world.clusters[n % 4].up = false)],
  mend: [4, (world, n) => Object.assign(world.clusters[n % 4], { up: true, paused: false })],
  degrade: [2, (world, n) => world.degrade(world.clusters[n % 4], SERVICES[n > 90 ? 1 : 0], true)],
  heal: [5, (world, n) => SERVICES.forEach((service) => world.degrade(world.clusters[n % 4], service, false))],
  restart: [2, (world) => world.clusters.forEach((cluster) => Object.assign(cluster, newProcess()))],
  promote: [6, (world) => world.promote()],
  retry: [1, (world) => world.retry()],
  restore: [1, (world, n) => n < 40 && world.restore()],
  bringBack: [14, (world, n) => world.bringBack(n)],
};

const action = fc.tuple(
  fc.oneof(...Object.entries(ACTIONS).map(([name, [weight]]) => ({ weight, arbitrary: fc.constant(name) }))),
  fc.noBias(fc.nat(99)),
);

test('no cluster gets a change that an earlier stage has not proved, and no wanted release is removed', () => {
  let changes = 0;
  const history = fc.array(action, { maxLength: 250, size: 'max' });
  fc.assert(
    fc.property(fc.boolean(), history, (rollbackOnFailure, actions) => {
      const world = new World();
      world.wanted.rollbackOnFailure = rollbackOnFailure;
      world.settle();
      for (const [name, choice] of actions) ACTIONS[name][1](world, choice);
      world.settle();
      const running = world.clusters.map(({ releases }) =>
        SERVICES.map((one) => releases[`${one}/${one}`].history.at(-1)),
      );
      expect(new Set(running.map(String)).size).toBe(1);
      changes += world.changes;
    }),
    {
      seed: Number(process.env.BEACHHEAD_FAULT_SEED ?? 1),
      numRuns: Number(process.env.BEACHHEAD_MODEL_RUNS ?? 40),
      endOnFailure: true,
    },
  );
  expect(changes).toBeGreaterThan(100);
});
