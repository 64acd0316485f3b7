import { locateProgram } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { eventually, ROOT } from '../../harness/index.ts';
import { withoutInternet } from '../../harness/servers/no-internet.ts';

// The demo runs no chart-operator, so chart-operator/install.slow.test.ts follows that guide.
const GUIDES = readdirSync(`${ROOT}docs/guides`).filter((name) => name !== 'one-cluster.md');

const scratch = mkdtempSync(join(tmpdir(), 'beachhead-guides-'));
const bin = join(scratch, 'bin');
let demo;
let exportLines = '';

beforeAll(async () => {
  mkdirSync(bin);
  const programs = {
    beachhead: `${ROOT}dist/beachhead.js`,
    node: process.execPath,
    kubectl: await locateProgram('kubectl'),
    cosign: await locateProgram('cosign3'),
  };
  for (const [name, path] of Object.entries(programs)) symlinkSync(path, join(bin, name));

  let output = '';
  demo = spawn(process.execPath, [programs.beachhead, 'demo', '--keep']);
  for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (chunk) => (output += chunk));
  await eventually(() => expect(output).toContain('until you press Ctrl-C'), { timeout: 150_000 });
  exportLines = output.match(/^ *export .*$/gm).join('\n');
});

afterAll(async () => {
  if (demo?.kill('SIGINT')) await once(demo, 'close');
  rmSync(scratch, { recursive: true });
});

/** The code blocks before a page's first section. */
function openingOf(page) {
  const [opening] = readFileSync(`${ROOT}docs/guides/${page}`, 'utf8').split(/^## /m);
  return [...opening.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, text]) => ({ language, text }));
}

/** A line that a guide shows may be part of a longer one. `…` stands for any text, and spaces for any number of them. */
function patternOf(line) {
  const literal = line.trim().replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(literal.replace(/ *… */g, '.*').replace(/ +/g, ' +'));
}

test.each(GUIDES)('the example of %s works on the demo, from an empty folder', async (page) => {
  const cwd = join(scratch, page);
  mkdirSync(cwd);
  const run = (script) =>
    withoutInternet(async (proxies) => {
      const env = { ...proxies, HOME: cwd, PATH: `${bin}:${process.env.PATH}` };
      const shell = promisify(execFile)('bash', ['-eo', 'pipefail', '-c', `${exportLines}\n${script}`], {
        cwd,
        env,
        timeout: 120_000,
      });
      const { stdout } = await shell.catch(({ message, stdout }) => Promise.reject(new Error(message + stdout)));
      return stdout;
    });

  const blocks = openingOf(page);
  expect(blocks.map(({ language }) => language)).toContain('console');
  for (const { language, text } of blocks) {
    if (language === 'yaml') writeFileSync(join(cwd, /^# (\S+\.yaml)\n/.exec(text)[1]), text);
    else if (language === 'sh') await run(text);
    else {
      for (const [command, ...shown] of text
        .split(/^\$ /m)
        .slice(1)
        .map((step) => step.trim().split('\n'))) {
        const printed = await run(command);
        for (const line of shown) expect(printed).toMatch(patternOf(line));
      }
    }
  }
});
