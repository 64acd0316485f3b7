import { LocalFleet, type Daemon } from '@beachhead/local-fleet';
import { afterAll, expect, test } from '@jest/globals';
import { eventually } from '../harness/index.ts';
import { expectFlat, GAUGED, readApps } from '../soak/fleet/readings.ts';

const local = await LocalFleet.create();
afterAll(() => local.close());

/** Has a process do `work` once for each of the 16 edits of a round, and judges it as the soak would. */
async function judge(work: string): Promise<string[]> {
  const round = `for (let edit = 0; edit < 16; edit++) ${work}; console.log('done')`;
  const script = `kept = []; process.on('SIGHUP', () => { ${round} }); setInterval(() => {}, 1e6); console.log('ready')`;
  const app: Daemon = local.addDaemon({
    name: 'suspect',
    program: process.execPath,
    args: ['--eval', script],
    env: GAUGED,
    isReady: async () => app.log(1) === 'ready',
  });
  await app.start();
  const baseline = await readApps([app]);
  process.kill(app.pid, 'SIGHUP');
  await eventually(() => app.log(1) === 'done');
  return expectFlat(baseline, { timeout: 0 });
}

test.each([
  ['objects', 'kept.push(Array.from({ length: 10_000 }, (_, id) => ({ id })))', 'heap'],
  ['buffers', 'kept.push(Buffer.alloc(250_000))', 'heap'],
  ['timers', 'setInterval(() => {}, 1e6)', 'handles'],
  ['open files', 'fs.openSync(process.execPath)', 'files'],
])("the soak's check finds a leak of %s", async (_, work, measure) => {
  await expect(judge(work)).rejects.toThrow(`suspect leaks: ${measure}`);
});

test("the soak's check does not take garbage for a leak", async () => {
  expect(await judge('Buffer.alloc(1_000_000)')).toHaveLength(1);
});
