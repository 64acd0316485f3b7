import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { AppName } from '@beachhead/local-fleet';
import { ROOT } from './root.ts';

const run = promisify(execFile);

/**
 * Bundles apps as a commit had them, with the libraries of its own lock file, once for each user. Returns a folder for
 * the `build` option of an app.
 */
export async function earlierBuild(commit: string, apps: readonly AppName[]): Promise<string> {
  await run('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: ROOT }).catch((cause: unknown) => {
    throw new Error(`git finds no commit ${commit} in ${ROOT}. Get the full history: git fetch --unshallow.`, {
      cause,
    });
  });
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'beachhead');
  const folder = join(cache, ['build', commit, ...apps].join('-'));
  if (!existsSync(folder)) await build(commit, apps, folder);
  return `${folder}/`;
}

async function build(commit: string, apps: readonly AppName[], folder: string): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  const scratch = await mkdtemp(`${folder}.partial-`);
  const [archive, source, result] = [join(scratch, 'source.tar'), join(scratch, 'source'), join(scratch, 'result')];
  try {
    await Promise.all([mkdir(source), mkdir(result)]);
    await run('git', ['archive', `--output=${archive}`, commit], { cwd: ROOT });
    await run('tar', ['-xf', archive, '-C', source]);
    await run('npm', ['ci', '--ignore-scripts', '--include=dev', '--prefer-offline', '--no-audit'], { cwd: source });
    for (const app of apps) {
      await run(process.execPath, [join(source, 'scripts', 'bundle.js')], { cwd: join(source, 'apps', app) });
    }
    // package.json is what makes Node read the bundles as modules.
    const parts = ['dist', 'deploy', 'crds', 'package.json'];
    for (const part of parts) await rename(join(source, part), join(result, part));
    await rename(result, folder);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
