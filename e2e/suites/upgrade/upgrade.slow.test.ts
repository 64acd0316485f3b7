import { ConfigMap, isApiError, kindAt } from '@beachhead/core';
import { beforeAll, expect, test } from '@jest/globals';
import { historyOf } from '../../fixtures/history-lines.ts';
import { HOOK, ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { earlierBuild, eventually, useFleet } from '../../harness/index.ts';
import { cosignKey, cosignSign } from '../../harness/signing/cosign.ts';

/** The last build in which helm did the applying. */
const OLD_COMMIT = '9afbeb7';
const HUB_APPS = ['profile-deployer', 'agent-manager'];
const Job = kindAt({ apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true });

// The tests are the stages of one story, in order: the hub is upgraded first, and the agent later.
const fleet = useFleet({ apps: [] });
const [, workload] = fleet.workloads;
let oldHub, oldAgent, push, pull;

/** A cluster with one profile. Its releases are done in order, so a change to the last shows that all were checked. */
class Site {
  /** The fields of each chart entry, by release. */
  releases = {
    plain: {},
    templated: { values: 'message: {{ .Cluster.metadata.name }}-{{ randAlpha 8 }}' },
    tuned: {
      options: { atomic: true, description: 'tuned', labels: { team: 'a' }, upgradeOptions: { maxHistory: 3 } },
    },
    hooked: { values: 'hook: ready', options: { upgradeOptions: { maxHistory: 10 } } },
  };

  constructor(tenant) {
    this.tenant = tenant;
  }

  static async create() {
    const tenant = await ProfileTenant.create(fleet, workload, workload);
    await fleet.registry.push(tenant.namespace, { name: 'tiny', templates: HOOK });
    return new Site(tenant);
  }

  /** A release that is set to undefined is removed. */
  async declare(changes = {}) {
    Object.assign(this.releases, changes);
    const wanted = Object.entries(this.releases).filter(([, fields]) => fields);
    const helmCharts = wanted.map(([name, fields]) => this.tenant.entry(name, fields));
    await this.tenant.profile('add-ons', { helmCharts, syncMode: 'ContinuousWithDriftDetection' });
  }

  async deploy(changes) {
    await this.declare(changes);
    await this.tenant.settled('add-ons');
  }

  /** Each release's revisions, and its object as the server versions it. */
  async stateOf(...releases) {
    const stateOf = async (name) => {
      const { uid, resourceVersion } = (await this.tenant.installed(name))?.metadata ?? {};
      return [name, { history: await this.tenant.history(name), uid, resourceVersion }];
    };
    return Object.fromEntries(await Promise.all(releases.map(stateOf)));
  }

  /** Kills the app, and its helm, while that waits for the hook of an upgrade. */
  async killInUpgrade(app) {
    await this.declare({ hooked: { ...this.releases.hooked, values: '{hook: pending, message: healed}' } });
    const isPending = ({ metadata }) => metadata.annotations['beachhead.dev/stand-in'] === 'pending';
    await workload.waitFor(Job, this.tenant.named('hooked-hook'), isPending);
    await app.kill();
    expect(await this.tenant.history('hooked')).toEqual(['1 deployed', '2 pending-upgrade']);
  }

  /** Lets the hook finish, whether it is the old one or is made anew. */
  async expectHealed() {
    const finish = { metadata: { annotations: { 'beachhead.dev/stand-in': 'ready' } } };
    await eventually(async () => {
      await workload.client.patch(Job, this.tenant.named('hooked-hook'), finish).catch((error) => {
        if (!isApiError(error, 404)) throw error;
      });
      expect((await this.tenant.installed('hooked')).data.message).toBe('healed');
    });
    await this.tenant.settled('add-ons');
    expect([
      ['1 superseded', '2 deployed'],
      ['1 superseded', '2 failed', '3 deployed'],
    ]).toContainEqual(await this.tenant.history('hooked'));
  }
}

beforeAll(async () => {
  const build = await earlierBuild(OLD_COMMIT, [...HUB_APPS, 'agent']);
  oldHub = await Promise.all(HUB_APPS.map((name) => fleet.addApp(name, { build })));
  await Promise.all(oldHub.map((app) => app.start()));
  [push, pull] = await Promise.all([Site.create(), Site.create()]);
  const { namespace } = pull.tenant;
  oldAgent = await fleet.addAgent(workload, { name: 'dev', namespace, labels: { tenant: namespace }, build });
  await Promise.all([push.deploy(), pull.deploy()]);
});

test('takes over from an old deployer, heals the upgrade in which it was killed, and makes no other revision', async () => {
  const before = await push.stateOf('plain', 'templated', 'tuned');
  expect(Object.values(before).map(({ history }) => history)).toEqual(Array(3).fill(['1 deployed']));
  const [deployer, manager] = oldHub;
  await push.killInUpgrade(deployer);
  await manager.stop();
  await Promise.all(HUB_APPS.map(async (name) => (await fleet.addApp(name)).start()));

  await push.expectHealed();
  await push.deploy({ last: {} });
  expect(await push.stateOf('plain', 'templated', 'tuned')).toEqual(before);
});

test('has an old agent install, upgrade and uninstall for the new hub, and make no other revision', async () => {
  await pull.deploy({ added: {} });
  await pull.deploy({ added: { values: 'message: from the new hub' } });
  expect((await pull.tenant.installed('added')).data.message).toBe('from the new hub');
  await pull.deploy({ added: undefined });
  await eventually(async () => expect(await pull.stateOf('added')).toEqual({ added: { history: [] } }));

  const others = await pull.stateOf('plain', 'templated', 'tuned', 'hooked');
  expect(Object.values(others).map(({ history }) => history)).toEqual(Array(4).fill(['1 deployed']));
  expect(await historyOf(fleet.hub, pull.tenant.namespace)).toEqual([
    'added: - > 1.0.0#1, first install, Deployed',
    'added: 1.0.0#1 > 1.0.0#2, values changed, Deployed',
    'added: 1.0.0#2 > -, no longer asked for, Removed',
  ]);
});

test('gives an old agent no chart that the new hub has not verified', async () => {
  const { tenant } = pull;
  const key = await cosignKey();
  await tenant.secret('trust', { 'cosign.pub': key.publicKey });
  const signatureVerification = { provider: 'PublicKey', secretRef: { name: 'trust' } };
  await pull.declare({ signed: { signatureVerification } });
  await tenant.settled('add-ons', 'VerificationFailed');
  expect(await tenant.history('signed')).toEqual([]);

  await cosignSign(3, `${fleet.registry.host}/${tenant.namespace}/tiny:1.0.0`, key);
  await tenant.settled('add-ons');
  expect(await tenant.history('signed')).toEqual(['1 deployed']);
});

test('takes over from an old agent, heals the upgrade in which it was killed, and makes no other revision', async () => {
  const before = await pull.stateOf('plain', 'templated', 'tuned');
  await pull.killInUpgrade(oldAgent);
  await (await fleet.agentIn(workload, oldAgent.namespace)).start();

  await pull.expectHealed();
  await pull.deploy({ last: {} });
  expect(await pull.stateOf('plain', 'templated', 'tuned')).toEqual(before);
});

test('repairs, upgrades and uninstalls what the old build installed, in both modes', async () => {
  const exercise = async (site) => {
    const { tenant } = site;
    const { data } = await tenant.installed('templated');
    await workload.client.delete(ConfigMap, tenant.named('templated'));
    expect((await workload.waitFor(ConfigMap, tenant.named('templated'))).data).toEqual(data);

    const { uid } = (await tenant.installed('tuned')).metadata;
    await site.deploy({ plain: undefined, tuned: { ...site.releases.tuned, values: 'message: new' } });
    expect(await tenant.installed('tuned')).toMatchObject({ metadata: { uid }, data: { message: 'new' } });
    expect(await tenant.history('tuned')).toEqual(['1 superseded', '2 deployed']);
    await eventually(async () => expect(await site.stateOf('plain')).toEqual({ plain: { history: [] } }));
  };
  await Promise.all([push, pull].map(exercise));
});
