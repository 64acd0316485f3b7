import { pause, Profile, stateOf } from '@beachhead/core';
import { LocalFleet } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SeededRandom } from '../fixtures/seeded-random.ts';
import { eventually, useFleet } from '../harness/index.ts';
import { ADD_ON } from './add-on-chart.ts';
import { InvariantChecker } from './invariant-checker.ts';

const fleet = useFleet({ apps: [] });
const { hub, registry } = fleet;
const [, workload] = fleet.workloads;
const local = await LocalFleet.create();
afterAll(() => local.close());

const random = new SeededRandom();
process.stderr.write(`To repeat these choices, set BEACHHEAD_FAULT_SEED=${random.seed}\n`);

/** Only an operation that is under way, or was cut short, leaves a record in one of these states. */
const PHASES = { 'pending-install': 'install', 'pending-upgrade': 'upgrade', uninstalling: 'uninstall' };
/** How many writes each operation on the chart takes. They are counted, so that a fault can come at any of them. */
const writesIn = {};
let namespace, checker, deployer, toHub, toWorkload;
let serial = 0;

beforeAll(async () => {
  [namespace, toHub, toWorkload] = await Promise.all([
    hub.freshNamespace(),
    fleet.addProxy(hub),
    fleet.addProxy(workload),
  ]);
  const { username, kubeconfig } = await workload.addAdministrator('deployer');
  const cluster = { kubeconfig: workload.kubeconfigVia(toWorkload.host, kubeconfig) };
  await hub.register(cluster, { name: 'dev', namespace, labels: { env: 'dev' } });
  await registry.push(namespace, ADD_ON);
  checker = new InvariantChecker(workload, namespace, username);

  const hubKubeconfig = join(local.directory, 'hub.kubeconfig');
  await writeFile(hubKubeconfig, hub.kubeconfigVia(toHub.host));
  deployer = await fleet.addApp('profile-deployer', { args: [`--kubeconfig=${hubKubeconfig}`] });
  await deployer.start();
  // It is wanted throughout, and shares its profile with half of the releases that come and go.
  await want('shared-bystander', 'v0');
  await converge();

  for (const [phase, message] of [['install', 'v1'], ['upgrade', 'v2'], ['uninstall']]) {
    const before = checker.writes;
    await want('own-rehearsal', message);
    await converge();
    writesIn[phase] = checker.writes - before;
  }
  process.stderr.write(`writes: ${JSON.stringify(writesIn)}\n`);
});

test(`converges after kills in the midst of 10 or more installs, upgrades and uninstalls each (seed ${random.seed})`, async () => {
  await torment('kills', 10, async (release, changeOfMind) => {
    await deployer.kill();
    const phase = PHASES[(await checker.statuses()).get(release)];
    await changeOfMind();
    await deployer.start();
    return phase;
  });
});

test(`converges after cut connections in the midst of 3 or more of each (seed ${random.seed})`, async () => {
  await torment('cuts', 3, async (release) => {
    const proxies = random.oneIn(3) ? [toWorkload, toHub] : [toWorkload];
    for (const proxy of proxies) proxy.cut();
    // The length of the outage.
    await pause(50 + random.below(1000));
    const phase = PHASES[(await checker.statuses()).get(release)];
    for (const proxy of proxies) proxy.resume();
    return phase;
  });
});

/** Takes releases through their lives, with a fault in each step, until enough have landed in every phase. */
async function torment(faults, enough, strike) {
  const landed = { install: 0, upgrade: 0, uninstall: 0, missed: 0 };
  const step = async (phase, release, message, otherwise) => {
    // Thrown whether used or not, so that a miss does not shift the choices after it.
    const [moment, delay, fickle] = [1 + random.below(writesIn[phase]), random.below(10), random.oneIn(3)];
    const before = checker.writes;
    await want(release, message);
    if (landed[phase] < enough) {
      await reach(before + moment);
      await pause(delay);
      const hit = await strike(release, () => (fickle ? want(release, otherwise) : checker.expectNothingLost()));
      landed[hit === phase ? phase : 'missed']++;
    }
    await converge();
  };
  try {
    for (let life = 0; Math.min(landed.install, landed.upgrade, landed.uninstall) < enough; life++) {
      if (life > 4 * enough) throw new Error(`Too few ${faults} land in the midst of an operation.`);
      const release = `${random.oneIn(2) ? 'shared' : 'own'}-${++serial}`;
      await step('install', release, 'v1', undefined);
      if (!checker.wanted.has(release)) continue;
      await step('upgrade', release, 'v2', 'v3');
      await step('uninstall', release, undefined, release.startsWith('shared') ? 'v4' : undefined);
      await want(release, undefined);
      await converge();
    }
  } finally {
    process.stderr.write(`${faults}: ${JSON.stringify(landed)}\n`);
  }
}

/** Returns at that write, or once the operation has ended short of it. `eventually` looks too seldom to stop between two. */
async function reach(write) {
  const [before, deadline] = [checker.writes, Date.now() + 60_000];
  for (let looks = 1; checker.writes < write; looks++) {
    if (Date.now() > deadline) throw new Error(`The deployer does not act. Its log ends:\n${deployer.log(20)}`);
    await pause(3);
    await checker.readAuditLog();
    const begun = checker.writes > before;
    if (begun && looks % 100 === 0 && ![...(await checker.statuses()).values()].some((word) => PHASES[word])) return;
  }
}

/** A release leaves the shared profile by an edit, and one of its own by that profile's deletion. */
async function want(release, message) {
  await checker.want(release, message);
  const name = profileOf(release);
  const helmCharts = [...checker.wanted]
    .filter(([other]) => profileOf(other) === name)
    .map(([releaseName, text]) => ({
      repositoryURL: registry.url(namespace),
      repositoryName: 'faults',
      chartName: ADD_ON.name,
      chartVersion: '1.0.0',
      releaseName,
      releaseNamespace: namespace,
      registryCredentialsConfig: { plainHTTP: true },
      values: `message: ${text}`,
      options: { wait: true, timeout: '20s' },
    }));
  if (helmCharts.length === 0) return hub.client.delete(Profile, { namespace, name });
  const spec = {
    clusterSelector: { matchLabels: { env: 'dev' } },
    syncMode: 'ContinuousWithDriftDetection',
    helmCharts,
  };
  return hub.apply({ apiVersion: Profile.apiVersion, kind: 'Profile', metadata: { namespace, name }, spec });
}

function profileOf(release) {
  return release.startsWith('shared') ? 'shared' : release;
}

async function converge() {
  await eventually(
    async () => {
      const profiles = await hub.client.list(Profile, { namespace });
      expect(new Set(profiles.map(({ metadata }) => metadata.name))).toEqual(
        new Set([...checker.wanted.keys()].map(profileOf)),
      );
      for (const profile of profiles) {
        expect(stateOf(Profile, profile)).toMatchObject({ fresh: true, ready: { status: 'True' } });
      }
      await checker.expectConverged();
    },
    { timeout: 60_000 },
  );
  await checker.expectNothingLost();
}
