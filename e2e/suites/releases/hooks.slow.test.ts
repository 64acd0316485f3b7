import { ConfigMap, Deployment } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { configMap, deployment, hook, Job } from '../../fixtures/objects.ts';
import { ScriptedTenant, WHOLE_HISTORY } from '../../fixtures/scripted-tenant.ts';
import { AuditLog, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const [, workload] = fleet.workloads;

const FINALIZER = 'example.com/clean-up';
const ONCE = { policy: 'hook-succeeded' };

/** A tenant, and a way to ask which Jobs have been created for it so far, in order. */
async function audited() {
  const tenant = await ScriptedTenant.on(fleet);
  const [log, names] = [new AuditLog(workload.auditLogPath), []];
  async function jobsRun() {
    for (const { objectRef, responseStatus } of await log.take(tenant.namespace)) {
      if (objectRef?.resource === 'jobs' && responseStatus?.code === 201) names.push(objectRef.name);
    }
    return names;
  }
  return { tenant, jobsRun };
}

/** The Job's image follows the message, and a Job's image cannot be changed. */
const migration = (message, outcome) => ({
  message,
  objects: [hook('migrate', 'pre-upgrade', outcome, { ...ONCE, tag: message })],
  options: WHOLE_HISTORY,
});

async function migrating() {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.deploy('a', migration('first', 'ready'));
  await tenant.order('a', migration('second', 'pending'));
  await tenant.waitsFor('a', /Job.*migrate/);
  return tenant;
}

async function expectThirdEdit(tenant) {
  await tenant.settled('a');
  expect(await tenant.history('a')).toEqual(['1 superseded', '2 failed', '3 deployed']);
  expect([(await tenant.installed('a')).data.message, await tenant.live(Job, 'migrate')]).toEqual(['third', undefined]);
}

/** The release "service" depends on "operator", and is being removed, but has an object with a finalizer. */
async function finalizing() {
  const tenant = await ScriptedTenant.on(fleet);
  const { namespace } = tenant;
  const objects = [configMap('database', {}, { finalizers: [FINALIZER] })];
  const helmCharts = [tenant.entryFor('operator', {}), tenant.entryFor('service', { objects })];
  const requirements = { [`${namespace}/service`]: { dependsOn: [`${namespace}/operator`] } };
  const annotations = { 'beachhead.dev/requirements': JSON.stringify(requirements) };
  await tenant.profile('both', { helmCharts, continueOnError: true }, annotations);
  await tenant.settled('both');
  await tenant.withdraw('both');
  await tenant.waitsFor('service', new RegExp(`ConfigMap.*database.*${FINALIZER}`), 'both');
  return tenant;
}

async function expectOperatorToGoLast(tenant) {
  await tenant.waitsFor('operator', /service/, 'both');
  expect([await tenant.history('operator'), await tenant.history('service')]).toEqual([
    ['1 deployed'],
    ['1 uninstalling'],
  ]);
  await workload.client.patch(ConfigMap, tenant.named('database'), { metadata: { finalizers: null } });
  await tenant.deleteProfile('both');
  expect([await tenant.installed('operator'), await tenant.history('service')]).toEqual([undefined, []]);
}

test.concurrent('delivers an edit that comes while the hook of the last one runs', async () => {
  const tenant = await migrating();
  await tenant.order('a', migration('third', 'ready'));
  await expectThirdEdit(tenant);
});

test.concurrent('delivers an edit although the failed hook of the last one is still there', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.deploy('a', migration('first', 'ready'));
  await tenant.order('a', { ...migration('second', 'failed'), spec: { maxConsecutiveFailures: 1 } });
  await tenant.settled('a', 'UpgradeFailed', /Job.*migrate/);
  expect(await tenant.live(Job, 'migrate')).toBeDefined();
  await tenant.order('a', migration('third', 'ready'));
  await expectThirdEdit(tenant);
});

test.concurrent('runs hooks one by one, by weight and then name, and deletes those that ask for it', async () => {
  const { tenant, jobsRun } = await audited();
  const objects = [
    hook('a-heavy', 'pre-install', 'ready', { weight: 10 }),
    hook('c-slow', 'pre-install', 'pending', { weight: 9 }),
    hook('b-quick', 'pre-install', 'ready', { weight: 9, ...ONCE }),
    hook('d-light', 'pre-install', 'ready', { weight: -1 }),
  ];
  await tenant.order('a', { objects });
  await tenant.waitsFor('a', /Job.*c-slow/);
  expect([await tenant.live(Job, 'a-heavy'), await tenant.installed('a')]).toEqual([undefined, undefined]);
  await tenant.finish(Job, 'c-slow');
  await tenant.settled('a');
  expect(await jobsRun()).toEqual(['d-light', 'b-quick', 'c-slow', 'a-heavy']);
  const left = await workload.client.list(Job, { namespace: tenant.namespace });
  expect(left.map(({ metadata }) => metadata.name)).toEqual(['a-heavy', 'c-slow', 'd-light']);
});

test.concurrent('fails a hook that outlasts the timeout, by name', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const objects = [hook('endless', 'pre-install', 'pending')];
  await tenant.order('a', { objects, options: { timeout: '1s' }, spec: { maxConsecutiveFailures: 1 } });
  await tenant.settled('a', 'InstallFailed', /Job.*endless/);
  expect([await tenant.history('a'), await tenant.installed('a')]).toEqual([['1 failed'], undefined]);
});

test.concurrent.each(['wait', 'atomic'])(
  'runs post hooks only once the workloads are ready, with %s',
  async (option) => {
    const { tenant, jobsRun } = await audited();
    const hooks = [hook('installed', 'post-install'), hook('upgraded', 'post-upgrade')];
    for (const [name, before] of [
      ['first', []],
      ['second', ['installed']],
    ]) {
      await tenant.order('a', { objects: [deployment(name, 'pending'), ...hooks], options: { [option]: true } });
      await tenant.waitsFor('a', new RegExp(`Deployment.*${name}`));
      expect(await jobsRun()).toEqual(before);
      await tenant.finish(Deployment, name);
      await tenant.settled('a');
    }
    expect(await jobsRun()).toEqual(['installed', 'upgraded']);
  },
);

test.concurrent('runs post hooks at once without wait', async () => {
  const { tenant, jobsRun } = await audited();
  await tenant.deploy('a', { objects: [deployment('web', 'pending'), hook('installed', 'post-install')] });
  expect(await jobsRun()).toEqual(['installed']);
});

test.concurrent('runs the post hook of a revision that turns healthy late, and makes no other', async () => {
  const { tenant, jobsRun } = await audited();
  const objects = [deployment('web', 'failed'), hook('installed', 'post-install')];
  await tenant.order('a', { objects, options: { wait: true } });
  await tenant.settled('a', 'Unhealthy', /Deployment.*web/);
  expect(await jobsRun()).toEqual([]);
  await tenant.finish(Deployment, 'web');
  await tenant.settled('a');
  expect([await jobsRun(), await tenant.history('a')]).toEqual([['installed'], ['1 deployed']]);
});

test.concurrent('runs the rollback hooks of the old revision, and no post hook of the one that failed', async () => {
  const { tenant, jobsRun } = await audited();
  const options = { atomic: true };
  await tenant.deploy('a', { objects: [hook('before', 'pre-rollback'), hook('after', 'post-rollback')], options });
  await tenant.order('a', { objects: [deployment('web', 'failed'), hook('upgraded', 'post-upgrade')], options });
  await tenant.settled('a', 'RolledBack');
  expect(await jobsRun()).toEqual(['before', 'after']);
});

test.concurrent("keeps an operator until its dependant's objects are gone, and names the finalizer", async () => {
  await expectOperatorToGoLast(await finalizing());
});

test('goes on after a kill from where each release waited, with no hook run twice', async () => {
  const paused = (events) => [hook('done', events, 'ready', { ...ONCE, weight: -1 }), hook('slow', events, 'pending')];
  const [inHook, inHealth, inRemoval, edited, finalized] = await Promise.all([
    audited().then(async (subject) => {
      await subject.tenant.order('a', { objects: paused('pre-install') });
      await subject.tenant.waitsFor('a', /Job.*slow/);
      return subject;
    }),
    audited().then(async (subject) => {
      const objects = [
        hook('done', 'pre-upgrade', 'ready', ONCE),
        deployment('web', 'pending'),
        hook('last', 'post-upgrade'),
      ];
      await subject.tenant.deploy('a');
      await subject.tenant.order('a', { objects, options: { atomic: true } });
      await subject.tenant.waitsFor('a', /Deployment.*web/);
      return subject;
    }),
    audited().then(async (subject) => {
      await subject.tenant.deploy('a', { objects: paused('pre-delete') });
      await subject.tenant.withdraw('a');
      await subject.tenant.waitsFor('a', /Job.*slow/);
      return subject;
    }),
    migrating(),
    finalizing(),
  ]);

  await fleet.app('profile-deployer').kill();
  await edited.order('a', migration('third', 'ready'));
  await inRemoval.tenant.finish(Job, 'slow');
  await fleet.app('profile-deployer').start();
  await expectThirdEdit(edited);

  await Promise.all([inHook.tenant.finish(Job, 'slow'), inHealth.tenant.finish(Deployment, 'web')]);
  await Promise.all([inHook.tenant.settled('a'), inHealth.tenant.settled('a'), inRemoval.tenant.deleteProfile('a')]);
  const outcomeOf = async ({ tenant, jobsRun }) => ({ jobs: await jobsRun(), history: await tenant.history('a') });
  expect(await Promise.all([inHook, inHealth, inRemoval].map(outcomeOf))).toEqual([
    { jobs: ['done', 'slow'], history: ['1 deployed'] },
    { jobs: ['done', 'last'], history: ['1 superseded', '2 deployed'] },
    { jobs: ['done', 'slow'], history: [] },
  ]);
  await expectOperatorToGoLast(finalized);
});
