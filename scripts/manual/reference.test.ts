import { expect, test } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../../', import.meta.url));
const commands = readFileSync(`${root}docs/reference/commands.md`, 'utf8');

test('the generated files are current, wherever they are generated from; if not, run `npm run generate`', () => {
  const env = { HOME: `${homedir()}/elsewhere`, LANG: 'tr_TR.UTF-8' };
  const { status, stderr } = spawnSync(process.execPath, [`${root}scripts/generate.js`, '--check'], {
    cwd: tmpdir(),
    env,
    encoding: 'utf8',
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});

test('the reference has a section for every app, and no path of this checkout', () => {
  for (const app of readdirSync(`${root}apps`)) {
    const command = { cli: 'beachhead validate', dashboard: 'beachhead dashboard' }[app] ?? `beachhead-${app}`;
    expect(commands).toContain(`### ${command}\n`);
  }
  expect(commands).not.toContain(`\`${root}`);
});
