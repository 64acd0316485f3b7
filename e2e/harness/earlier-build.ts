import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import type { AppName } from '@beachhead/local-fleet';
import { ROOT } from './root.ts';

const run = promisify(execFile);

/** Bundles apps as a commit had them, once for each user. Returns a folder for the `build` option of an app. */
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
    await linkModules(source);
    for (const app of apps) {
      await run(process.execPath, [join(source, 'scripts', 'bundle.js')], { cwd: join(source, 'apps', app) });
    }
    // package.json is what makes Node read the bundles as modules.
    for (const part of ['dist', 'deploy', 'package.json']) await rename(join(source, part), join(result, part));
    await rename(result, folder);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** Node looks upwards, so the commit's own packages are found before the checkout's, which lie one folder higher. */
async function linkModules(source: string): Promise<void> {
  await symlink(`${ROOT}node_modules`, join(source, '..', 'node_modules'));
  const scope = join(source, 'node_modules', '@beachhead');
  await mkdir(scope, { recursive: true });
  for (const name of await readdir(join(source, 'packages'))) {
    await symlink(join(source, 'packages', name), join(scope, name));
    // npm keeps a library here when a tool needs another version of it at the root.
    const nested = join('packages', name, 'node_modules');
    if (existsSync(ROOT + nested)) await symlink(ROOT + nested, join(source, nested));
  }
}
