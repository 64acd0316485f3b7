import { packChart } from '@beachhead/charts';
import { afterAll, expect, test } from '@jest/globals';
import { getEventListeners } from 'node:events';
import { existsSync, mkdtempSync, rmSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { ArchiveStore } from './archive-store.ts';

const folder = mkdtempSync(join(tmpdir(), 'beachhead-archives-'));
afterAll(() => rmSync(folder, { recursive: true }));

const newStore = () => new ArchiveStore(mkdtempSync(join(folder, 'store-')));
const age = (path) => utimesSync(path, 0, 0);

async function downloadOf(name) {
  const metadata = Buffer.from(`apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`);
  const archive = await packChart(name, new Map([['Chart.yaml', metadata]]));
  return { grant: name, lifetime: Infinity, fetch: async () => archive };
}

test('a sweep deletes an archive only if it is old and no cluster uses it', async () => {
  const [store, { signal }] = [newStore(), new AbortController()];
  const open = async (name) => (await store.open(await downloadOf(name), signal)).path;
  const [used, recent, unused] = await Promise.all(['used', 'recent', 'unused'].map(open));
  [used, unused].forEach(age);
  store.keep('edge', ['used']);
  await store.sweep();
  expect([used, recent, unused].map(existsSync)).toEqual([true, true, false]);
});

test('a sweep during a download neither fails nor deletes the new archive', async () => {
  const [store, { signal }] = [newStore(), new AbortController()];
  const download = await downloadOf('web');
  for (let round = 0; round < 200; round++) {
    // A new grant for the same bytes, so the download replaces the old file that the sweep is about to delete.
    const grant = `grant-${round}`;
    store.keep('edge', [grant]);
    const opening = store.open({ ...download, grant }, signal);
    for (let turn = 0; turn < round % 40; turn++) await nextTurn();
    const [{ path }] = await Promise.all([opening, store.sweep()]);
    expect(existsSync(path)).toBe(true);
    age(path);
  }
});

test('a signal ends the wait of one caller, and keeps no listener once an archive is open', async () => {
  const [store, leaving, staying] = [newStore(), new AbortController(), new AbortController()];
  const download = await downloadOf('web');
  const [left, stayed] = [leaving, staying].map(({ signal }) => store.open(download, signal));
  leaving.abort(new Error('the cluster is gone'));
  await expect(left).rejects.toThrow('the cluster is gone');
  expect(await stayed).toMatchObject({ version: '1.0.0' });
  await nextTurn();
  expect(getEventListeners(staying.signal, 'abort')).toEqual([]);
});
