import type { GitRepository } from '@beachhead/core';
import { posix } from 'node:path';
import { withoutSourceIgnored } from '../tarball/source-ignore.ts';
import { sizeOf, staysInRoot, type TarballFile } from '../tarball/tarball.ts';
import { submoduleAddress } from './address.ts';
import { Clone } from './clone.ts';
import { GitError } from './git-error.ts';

type Selection = Pick<GitRepository['spec'], 'ignore' | 'recurseSubmodules' | 'sparseCheckout'>;

const SUBMODULE_MODE = '160000';
const DEEPEST_SUBMODULE = 10;

/** The files of a downloaded commit that belong in its archive. */
export async function commitFiles(
  clone: Clone,
  commit: string,
  selection: Selection,
  signal: AbortSignal,
): Promise<TarballFile[]> {
  const folders = (selection.sparseCheckout ?? []).map((folder) => posix.join('/', folder, '/'));
  const isWanted = (path: string): boolean =>
    folders.length === 0 || folders.some((folder) => `/${path}/`.startsWith(folder));
  const enters = (path: string): boolean =>
    selection.recurseSubmodules === true &&
    (isWanted(path) || folders.some((folder) => folder.startsWith(`/${path}/`)));

  const present = (await filesBelow([], clone, commit, enters)).filter(({ path }) => isWanted(path));
  const missing = folders.findIndex((folder) => !present.some(({ path }) => `/${path}/`.startsWith(folder)));
  if (missing >= 0) {
    const cause = `commit ${commit} has no folder ${JSON.stringify(selection.sparseCheckout?.[missing])}`;
    throw new GitError('failed', cause, `Correct spec.sparseCheckout[${missing}]`);
  }

  const refusal = (cause: string, fix: string): GitError => new GitError('failed', cause, fix);
  const files = await withoutSourceIgnored(present, selection.ignore ?? '', refusal, signal);
  const { maxSize } = clone.session;
  if (sizeOf(files) > maxSize) {
    const fix = "Leave some out with spec.ignore or spec.sparseCheckout, or raise source-fetcher's --git-max-size";
    throw new GitError('failed', `the files of commit ${commit} are larger than the limit of ${maxSize} bytes`, fix);
  }
  return files;
}

/** `parents` are the paths of the submodules that lead to this repository, each within the one before. */
async function filesBelow(
  parents: string[],
  clone: Clone,
  commit: string,
  enters: (path: string) => boolean,
): Promise<TarballFile[]> {
  const tree = await clone.tree(commit);
  const manifest = tree.find(({ path }) => path === '.gitmodules');
  const files: TarballFile[] = [];
  let addresses: Awaited<ReturnType<Clone['submodules']>> | undefined;
  for (const entry of tree) {
    const path = [...parents, entry.path].join('/');
    const refusal = (cause: string): GitError =>
      new GitError('failed', `${JSON.stringify(path)} in commit ${commit} ${cause}`, 'Correct the repository');
    if (!staysInRoot(path)) throw refusal('leaves the root');
    if (entry.mode.startsWith('100')) {
      files.push({ path, size: entry.size, executable: entry.mode === '100755', content: () => clone.read(entry) });
    } else if (entry.mode === SUBMODULE_MODE && enters(path)) {
      if (parents.length >= DEEPEST_SUBMODULE) throw refusal(`is more than ${DEEPEST_SUBMODULE} submodules deep`);
      addresses ??= manifest && (await clone.submodules(manifest));
      const url = submoduleAddress(addresses?.get(entry.path) ?? '', clone.url);
      if (!url) throw refusal('is a submodule with no http, https or ssh address in .gitmodules');
      const submodule = new Clone(url, clone.session);
      await submodule.fetchCommit(entry.hash).catch((error: GitError) => {
        throw new GitError(error.kind, `submodule ${JSON.stringify(path)}: ${error.message}`, error.fix);
      });
      for (const file of await filesBelow([...parents, entry.path], submodule, entry.hash, enters)) files.push(file);
    }
  }
  return files;
}
