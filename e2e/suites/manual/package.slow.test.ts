import { expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../../harness/index.ts';

test('the npm package holds every file that its pages link to', async () => {
  const { stdout } = await promisify(execFile)('npm', ['pack', '--dry-run', '--ignore-scripts', '--json'], {
    cwd: ROOT,
  });
  const paths = JSON.parse(stdout)[0].files.map(({ path }) => path);
  const targets = paths
    .filter((path) => path.endsWith('.md') && !path.startsWith('scripts/'))
    .flatMap((page) => {
      const links = readFileSync(join(ROOT, page), 'utf8').matchAll(/\]\(([\w./-]+)[#)]/g);
      return [...links].map(([, link]) => join(dirname(page), link));
    });

  expect(targets).toContain('docs/getting-started.md');
  const isPacked = (target) => paths.some((path) => path === target || path.startsWith(join(target, '/')));
  expect(targets.filter((target) => !isPacked(target))).toEqual([]);
  expect(paths.filter((path) => path.includes('node_modules'))).toEqual([]);
});
