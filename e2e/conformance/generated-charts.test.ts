import { kindAt } from '@beachhead/core';
import { requestDigestOf } from '@beachhead/profiles';
import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { differences, liveObjectsOfKinds } from '../fixtures/live-objects.ts';
import { AuditLog, eventually, isWrite, packChart, useFleet } from '../harness/index.ts';
import { chartOf, GENERATED_KINDS, HOOK_PREFIX, stories } from './generated-charts.ts';
import { useEngine } from './release-engine.ts';

const fleet = useFleet({ apps: [] });
const [, cluster] = fleet.workloads;
const carryOut = useEngine();
const directory = await mkdtemp(join(tmpdir(), 'generated-charts-'));
afterAll(() => rm(directory, { recursive: true }));

const seed = numberIn('BEACHHEAD_TWIN_SEED') ?? 1771401564;
const cases = fc.sample(stories, { seed, numRuns: numberIn('BEACHHEAD_TWIN_CASES') ?? 10, unbiased: true });
process.stderr.write(`Repeat these charts with BEACHHEAD_TWIN_SEED=${seed} BEACHHEAD_TWIN_CASES=${cases.length}\n`);

const KINDS = GENERATED_KINDS.map((kind) =>
  kindAt({ ...kind, plural: `${kind.kind.toLowerCase()}s`, namespaced: true }),
);
/** Helm's words for a failure that comes when the objects are applied. */
const AFTER_OBJECTS = /failed post-install|post-upgrade hooks failed/;
const [NAME, OWNER] = ['web', 'twin-test'];

test.concurrent.each(cases.map((story, index) => ({ story, number: index + 1 })))(
  'does with a generated chart what plain helm does, in case $number',
  async ({ story: { operations, keepHistory } }) => {
    const twins = await Twins.create();
    for (const [index, { chart, rollBack }] of operations.entries()) {
      const targets = twins.rollbackTargets();
      if (rollBack === null || targets.length === 0) await twins.deploy(chart, index + 1);
      // Helm can do no more with a release that it has left pending.
      else if (!(await twins.rollBack(targets[rollBack % targets.length]))) return;
    }
    await twins.uninstall(keepHistory);
  },
);

/** Ends the hook that helm's last write has left as running. */
function noteFailedHook(helms, ours) {
  for (const [index, hook] of helms.hooks.entries()) {
    if (hook.last_run.phase !== 'Running') continue;
    hook.last_run = { ...hook.last_run, phase: 'Failed', completed_at: ours.info.last_deployed };
    expect(ours.hooks[index].name).toBe(hook.name);
  }
}

/** One release in two namespaces. Each operation is done by our engine in one and by helm in the other, and compared. */
class Twins {
  #log = new AuditLog(cluster.auditLogPath);
  #told = [];
  /** Helm's records, oldest first. */
  #records = [];
  #request;

  static async create() {
    const [ours, helms] = await Promise.all([cluster.freshNamespace('ours'), cluster.freshNamespace('helm')]);
    return Object.assign(new Twins(), { ours, helms });
  }

  /** The good revisions, but for those that run what the release runs now: to return to one is no work for us. */
  rollbackTargets() {
    const latest = this.#records.at(-1);
    const running = latest?.info.status === 'deployed' && latest.chart.metadata.version;
    return this.#records
      .filter((record) => isGood(record) && record.chart.metadata.version !== running)
      .map(({ version }) => version);
  }

  async deploy(plan, major) {
    const { archive, digest, metadata } = await packChart(chartOf(plan, major));
    const { name, version } = metadata;
    const path = join(directory, `${this.ours}-${version}.tgz`);
    await writeFile(path, archive);
    const message = `number-${major}`;
    const request = {
      chart: { repositoryURL: 'oci://example.invalid', name, version },
      values: { message },
      options: { maxHistory: 10 },
    };
    this.#request = {
      ...request,
      digest: requestDigestOf(request),
      owner: OWNER,
      rivals: [],
      once: false,
      maxFailures: 1,
    };
    // Intended: a failed first install is retried as an install.
    const command = this.#records.some(isGood) ? ['upgrade'] : ['install', '--replace'];
    this.#told.push(`${command[0]} ${version} ${JSON.stringify(plan)}`);
    const step = { ...this.#request, action: 'Deploy' };
    this.#expectSame(
      await this.#perform(step, [...command, NAME, path, `--set=message=${message}`], { path, digest, version }),
    );
  }

  /** Returns whether it succeeded. */
  async rollBack(revision) {
    this.#told.push(`rollback ${revision}`);
    const step = { ...this.#request, action: 'Rollback', revision };
    const { ours, helms } = await this.#perform(step, ['rollback', NAME, String(revision)]);
    const [pending, failed] = [helms, ours].map(({ objects }) => recordsIn(objects).at(-1));
    // Intended: when a hook fails, we record that. Helm's last write is the one that says the hook is running.
    if (pending.release.info.status === 'pending-rollback') {
      pending.release.info.status = pending.metadata.labels.status = 'failed';
      pending.release.info.description = `Rollback "${NAME}" failed: a hook`;
      noteFailedHook(pending.release, failed.release);
    }
    this.#expectSame({ ours, helms });
    return helms.succeeded;
  }

  async uninstall(keepHistory) {
    this.#told.push(`uninstall, keepHistory: ${keepHistory}`);
    const step = { action: 'Remove', owners: [OWNER], options: keepHistory ? { keepHistory } : {} };
    const before = this.#records.map(({ version }) => version);
    const lastFailed = !isGood(this.#records.at(-1));
    const { ours, helms } = await this.#perform(step, ['uninstall', NAME, `--keep-history=${keepHistory}`]);
    // Intended: when a post-delete hook fails, we keep the records for a retry.
    if (!helms.succeeded && this.#isUninstalled()) {
      const kept = recordsIn(ours.objects).map(({ release }) => release);
      expect(kept.map(({ version }) => version)).toEqual(before);
      expect(kept.at(-1).info.status).not.toBe('uninstalled');
      for (const { objects } of [ours, helms]) {
        for (const [key, { object }] of objects) if (object.release) objects.delete(key);
      }
    }
    // Intended: we also keep what says so on the cluster alone, as after a revision that was not applied in full.
    for (const [key, { object }] of ours.objects) {
      const kept = object.metadata.annotations?.['helm.sh/resource-policy'] === 'keep';
      if (kept && !helms.objects.has(key) && lastFailed) ours.objects.delete(key);
    }
    // Intended: when a pre-delete hook fails, we record that.
    const [stuck, failed] = [helms, ours].map(({ objects }) => recordsIn(objects).at(-1)?.release);
    if (stuck?.info.status === 'uninstalling') noteFailedHook(stuck, failed);
    this.#expectSame({ ours, helms });
  }

  async #perform(step, args, archive) {
    const before = this.#records;
    const [{ phase, failure }, helmError] = await Promise.all([
      carryOut({ ...step, releaseName: NAME, releaseNamespace: this.ours }, cluster, archive),
      cluster.helm([...args, '--namespace', this.helms, '--timeout=60s']).then(
        () => undefined,
        ({ message }) => message,
      ),
    ]);
    this.#told.push(`  ours: ${failure?.message ?? phase}`, `  helm: ${helmError?.trim() ?? 'Done'}`);
    // A chart that fails for no planned reason would fail on both sides, and test nothing.
    if (helmError) expect(helmError).toMatch(/hook-[abc]|no label value/);
    const [ourObjects, helmObjects] = await Promise.all([objectsIn(this.ours), objectsIn(this.helms)]);
    this.#records = recordsIn(helmObjects).map(({ release }) => release);
    if (
      before.some((record) => !isGood(record)) &&
      (!helmError || AFTER_OBJECTS.test(helmError) || (step.action === 'Remove' && this.#isUninstalled()))
    ) {
      await this.#pruneLeftovers(helmObjects, this.#records.at(-1) ?? before.at(-1));
    }

    const writes = await this.#hookWrites();
    const inNamespace = (namespace) => writes.filter(({ objectRef }) => objectRef.namespace === namespace);
    // Intended: where helm applies a Job or a Pod over what an earlier run left, we delete that first.
    const anew = (write) =>
      /^update (jobs|pods)\//.test(write) ? ['delete', 'create'].map((verb) => write.replace('update', verb)) : write;
    return {
      ours: { succeeded: phase !== 'Failed', objects: ourObjects, hooks: inNamespace(this.ours).map(describeWrite) },
      helms: {
        succeeded: !helmError,
        objects: helmObjects,
        hooks: inNamespace(this.helms).map(describeWrite).flatMap(anew),
      },
    };
  }

  #isUninstalled() {
    return (this.#records.at(-1)?.info.status ?? 'uninstalled') === 'uninstalled';
  }

  /** Intended: we prune what helm loses track of when a revision fails. So that is done by hand for helm. */
  async #pruneLeftovers(objects, { manifest }) {
    for (const [key, { kind, object }] of objects) {
      const { name, annotations = {} } = object.metadata;
      if (annotations['meta.helm.sh/release-name'] !== NAME || annotations['helm.sh/resource-policy']) continue;
      if (manifest.includes(`kind: ${kind.kind}\nmetadata:\n  name: ${name}\n`)) continue;
      await cluster.client.delete(kind, { namespace: this.helms, name });
      objects.delete(key);
    }
  }

  /** The writes to hooks since the last call. A request is logged after its answer, so a later one marks the end. */
  async #hookWrites() {
    const name = `${HOOK_PREFIX}end-${this.#told.length}`;
    await cluster.client.get(KINDS[0], { namespace: this.ours, name });
    const events = [];
    await eventually(async () => {
      events.push(...(await this.#log.take(`"name":"${HOOK_PREFIX}`)));
      return events.some(({ objectRef }) => objectRef.namespace === this.ours && objectRef.name === name);
    });
    return events.filter((event) => isWrite(event) && !event.objectRef.subresource && event.responseStatus.code < 300);
  }

  #expectSame({ ours, helms }) {
    const found = differences(ours.objects, helms.objects);
    if (ours.succeeded !== helms.succeeded) found.unshift(`only ${ours.succeeded ? 'helm' : 'Beachhead'} failed`);
    const [mine, theirs] = [ours.hooks.join(', '), helms.hooks.join(', ')];
    if (mine !== theirs) found.push(`hooks: ${mine}\n  but under helm: ${theirs}`);
    if (found.length > 0) throw new Error([...found, '', `With seed ${seed}, after:`, ...this.#told].join('\n'));
  }
}

/** With the name of the namespace taken out, so that the twins' objects can be equal. */
async function objectsIn(namespace) {
  const anonymous = (value) => JSON.parse(JSON.stringify(value).replaceAll(namespace, 'twin'));
  const live = await liveObjectsOfKinds(cluster.client, KINDS, namespace);
  return new Map([...live].map(([key, { kind, object }]) => [anonymous(key), { kind, object: anonymous(object) }]));
}

function recordsIn(objects) {
  const secrets = [...objects.values()].map(({ object }) => object).filter(({ release }) => release);
  return secrets.sort((a, b) => a.release.version - b.release.version);
}

function isGood({ info }) {
  return info.status === 'deployed' || info.status === 'superseded';
}

function describeWrite({ verb, objectRef, responseStatus }) {
  const effect = verb === 'delete' ? verb : responseStatus.code === 201 ? 'create' : 'update';
  return `${effect} ${objectRef.resource}/${objectRef.name}`;
}

function numberIn(variable) {
  const text = process.env[variable];
  if (text && !/^\d+$/.test(text)) throw new Error(`${variable} is "${text}". Use a whole number.`);
  return text ? Number(text) : undefined;
}
