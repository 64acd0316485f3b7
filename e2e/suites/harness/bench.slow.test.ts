import { afterAll, expect, test } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { plotOf } from '../../bench/plot.ts';
import { foldReports } from '../../bench/report.ts';
import { readProcess } from '../../bench/usage.ts';
import { ROOT } from '../../harness/index.ts';

const scratch = mkdtempSync(join(tmpdir(), 'beachhead-bench-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const reportOf = (part, seconds, more = {}) => ({
  scenario: 'push',
  scale: 1,
  rounds: 1,
  machine: 'a machine',
  parts: {
    [part]: [
      { name: 'ratio', value: seconds, unit: '×', atMost: 1 },
      { name: 'ceiling', value: seconds, unit: 's', atMost: 0.2 },
    ],
  },
  ...more,
});

test('ends a round at the memory cap, and leaves none of its processes and files', () => {
  const args = [`${ROOT}e2e/bench/run.js`, 'latency', '--memory-cap=400'];
  const { status, stderr } = spawnSync(process.execPath, args, { env: { ...process.env, TMPDIR: scratch } });

  expect(String(stderr)).toMatch(/The round was ended, as its processes held \d+ MB and the cap is 400 MB/);
  expect(status).toBe(1);
  expect(readdirSync('/proc').filter((pid) => readProcess(pid, 'cmdline').includes(scratch))).toEqual([]);
  expect(readdirSync(scratch)).toEqual([]);
});

test('folds saved rounds to the median of a ratio and the worst of a ceiling, however they were grouped', () => {
  const [one, two, three] = [0.3, 0.1, 0.2].map((seconds) => reportOf('restart', seconds));
  const folded = foldReports([one, two, three]);

  expect(folded).toMatchObject({ rounds: 3, parts: { restart: [{ value: 0.2 }, { value: 0.3 }] } });
  expect(foldReports([foldReports([one, two]), three])).toEqual(folded);
});

test.each([
  [{ scale: 0.5 }, 'push at scale 0.5 cannot be folded into push at scale 1'],
  [{ parts: { restart: [{ name: 'ratio', value: 1, unit: '×' }] } }, 'The rounds of restart have different figures'],
])('refuses to fold a report with %j', (difference, message) => {
  expect(() => foldReports([reportOf('restart', 1), reportOf('restart', 1, difference)])).toThrow(message);
});

test('plots the parts of several reports under one title, with their fractions of a second', () => {
  const plot = plotOf([reportOf('restart', 0.15), reportOf('install', 0.25)]);

  expect(plot.match(/>push</g)).toHaveLength(1);
  expect(plot).toMatch(/restart: ceiling.+0\.15 s of 0\.2 s<.+install: ceiling.+0\.25 s of 0\.2 s, missed/s);
});
