import { KubeClient, LocalChart, ManagedCluster, Namespace, Secret, secretData } from '@beachhead/core';
import { afterEach, expect, test } from '@jest/globals';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually, ROOT } from '../../harness/index.ts';

const cleanUps = [];
afterEach(() => cleanUps.splice(0).forEach((cleanUp) => cleanUp()));

function liveProcesses() {
  const lines = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,stat='], { encoding: 'utf8' }).trim().split('\n');
  const rows = lines.map((line) => line.trim().split(/\s+/)).filter(([, , state]) => !state.startsWith('Z'));
  return rows.map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

function startDemo(...args) {
  const temporary = mkdtempSync(join(tmpdir(), 'demo test '));
  const child = spawn(process.execPath, [join(ROOT, 'dist/beachhead.js'), 'demo', ...args], {
    cwd: temporary,
    env: { ...process.env, TMPDIR: temporary },
  });
  cleanUps.push(() => {
    child.kill('SIGKILL');
    rmSync(temporary, { recursive: true, force: true, maxRetries: 3 });
  });
  const children = new Set();
  const demo = {
    child,
    output: '',
    exitCode: once(child, 'close').then(([code]) => code),
    async waitForOutput(text) {
      await eventually(() => expect(demo.output).toContain(text), { timeout: 100_000 });
      for (const { pid, parent } of liveProcesses()) if (parent === child.pid) children.add(pid);
    },
    async expectNothingLeft() {
      expect(children.size).toBeGreaterThan(0);
      expect(readdirSync(temporary)).toEqual([]);
      await eventually(() => expect(liveProcesses().filter(({ pid }) => children.has(pid))).toEqual([]));
    },
  };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (demo.output += chunk));
  return demo;
}

test('deploys the examples to both clusters, cleans up and exits 0', async () => {
  const demo = startDemo();
  await demo.waitForOutput('Applying examples/');

  expect([await demo.exitCode, demo.output]).toEqual([0, expect.stringContaining('Stopped the fleet')]);
  expect(demo.output).toContain('prod joined in pull mode');
  expect(demo.output).not.toMatch(/✗|Warning/);
  expect(demo.output).toMatch(/dev +hello +hello +1 +deployed +hello-1\.0\.0/);
  expect(demo.output).toMatch(/prod +storefront +web +1 +deployed +hello-1\.0\.0/);
  expect(demo.output).toMatch(/prod +storefront-budget +web +1 +deployed +configmap-storefront-budget/);
  await demo.expectNothingLeft();
});

test('with --keep, prints kubeconfigs and a dashboard that work, outlives an app, and runs until Ctrl-C', async () => {
  const demo = startDemo('--keep');
  await demo.waitForOutput('until you press Ctrl-C');
  const [hub, prod] = ['hub', 'prod'].map((name) => {
    const [, path] = new RegExp(`^ +${name} +(/.*)$`, 'm').exec(demo.output);
    const client = KubeClient.fromKubeconfig(readFileSync(path, 'utf8'));
    cleanUps.push(() => client.close());
    return client;
  });
  const secrets = JSON.stringify((await hub.list(Secret)).map(secretData));
  expect(secrets).toContain(/cluster dev at (\S+)/.exec(demo.output)[1]);
  expect(secrets).not.toContain(prod.server);

  expect(await hub.get(Namespace, { name: 'beachhead-system' })).toBeDefined();
  expect(await hub.locate(LocalChart)).toBeUndefined();

  const [, origin, token] = /(http:\S+)\/#token=(\S+)/.exec(demo.output);
  await eventually(async () => {
    const answer = await fetch(`${origin}/api/fleet`, { headers: { authorization: `Bearer ${token}` } });
    expect((await answer.json()).overview.attention).toMatchObject([
      { kind: 'Broken', place: { cluster: 'default/dev', service: 'status-page' } },
      { kind: 'Decision', action: { verb: 'promote', title: 'MultiClusterService gateway' } },
    ]);
  });

  process.kill(Number(/template-resolver (\d+)/.exec(demo.output)[1]));
  await demo.waitForOutput('template-resolver has ended with code 0, and the rest runs on');

  const deployments = await prod.discover('apps/v1', 'Deployment');
  const storefront = () => prod.get(deployments, { namespace: 'web', name: 'storefront' });
  await eventually(async () => expect((await storefront()).status.readyReplicas).toBe(3));

  await hub.patch(ManagedCluster, { namespace: 'default', name: 'prod' }, { spec: { services: [] } });
  await eventually(async () => expect(await storefront()).toBeUndefined());

  demo.child.kill('SIGINT');
  expect(await demo.exitCode).toBe(0);
  await demo.expectNothingLeft();
});

test('leaves nothing behind when Ctrl-C interrupts its start-up', async () => {
  const demo = startDemo();
  await demo.waitForOutput('registry at');

  demo.child.kill('SIGINT');
  expect(await demo.exitCode).toBe(130);
  expect(demo.output).not.toContain('error');
  await demo.expectNothingLeft();
});
