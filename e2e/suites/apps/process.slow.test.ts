import { APP_NAMES, freePort } from '@beachhead/local-fleet';
import { expect, test } from '@jest/globals';
import { beachhead, eventually, useFleet } from '../../harness/index.ts';

// `.ci/run` runs this suite on the images' Node too.
const fleet = useFleet({ apps: ['agent-manager'] });

const linesOf = (app) => app.log().split('\n');
const messagesOf = (app) => linesOf(app).map((line) => JSON.parse(line).msg);

test.concurrent.each(APP_NAMES)('%s logs nothing but JSON, and no warning of Node', async (name) => {
  const { hub, workloads } = fleet;
  const app =
    name === 'agent'
      ? await fleet.addAgent(workloads[1], { name: 'edge', namespace: await hub.freshNamespace() })
      : await fleet.addApp(name, { args: ['--log-level=debug'] });
  await app.start();
  expect(await app.stop()).toEqual({ code: 0, signal: null });
  expect(messagesOf(app)).toEqual(expect.arrayContaining(['Starting', 'Stopped']));
  expect(messagesOf(app)).not.toContain('Node warns');
});

test.concurrent('the command prints no warning of Node', async () => {
  expect(await beachhead(['cluster', 'list', '-o', 'json'], { hub: fleet.hub })).toMatchObject({ code: 0, stderr: '' });
});

test.concurrent('a warning and a crash are logged as JSON too', async () => {
  const code = `process.once('SIGUSR2', () => { process.emitWarning('old'); setTimeout(() => Promise.reject(new Error('bug'))); })`;
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(code)}` };
  const app = await fleet.addApp('template-resolver', { env, args: ['--leader-elect=false'] });
  await app.start();
  process.kill(app.pid, 'SIGUSR2');
  expect(await app.exited).toEqual({ code: 1, signal: null });
  expect(linesOf(app).map((line) => JSON.parse(line))).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ msg: 'Node warns', error: 'old' }),
      expect.objectContaining({ msg: 'Crashed', error: 'bug' }),
    ]),
  );
});

test.concurrent.each([
  ['source-fetcher', 'storage-addr', '/'],
  ['chart-registry', 'registry-addr', '/v2/'],
])('is not ready after SIGTERM in a Pod, but still answers: %s', async (name, flag, path) => {
  const address = `127.0.0.1:${await freePort()}`;
  const args = [`--${flag}=${address}`, '--leader-elect=false', ...(name === 'chart-registry' ? ['--plain-http'] : [])];
  const app = await fleet.addApp(name, { args, env: { KUBERNETES_SERVICE_HOST: '127.0.0.1' } });
  await app.start();
  process.kill(app.pid, 'SIGTERM');
  await eventually(async () => (await fetch(`${app.probesUrl}/readyz`)).status === 503);
  const reply = await fetch(`http://${address}${path}`);
  expect([reply.status, reply.headers.get('connection')]).toEqual([200, 'close']);
  expect(await app.exited).toEqual({ code: 0, signal: null });
});
