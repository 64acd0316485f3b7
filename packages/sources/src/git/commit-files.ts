import type { GitRepository } from '@beachhead/core';
import { posix } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { LARGEST_IGNORE_RULES, patternsIn, withoutIgnored, type IgnoreFile } from '../tarball/ignore-rules.ts';
import { staysInRoot, type TarballFile } from '../tarball/tarball.ts';
import { submoduleAddress } from './address.ts';
import { Clone } from './clone.ts';
import { GitError } from './git-error.ts';

type Selection = Pick<GitRepository['spec'], 'ignore' | 'recurseSubmodules' | 'sparseCheckout'>;

const GIT_FILES = '.git/ .gitignore .gitmodules .gitattributes'.split(' ');

/** Flux's list, which any rule of the user's replaces. */
const DEFAULT_EXCLUSIONS = [
  '*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip',
  '.github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml',
  'codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml',
].flatMap((line) => line.split(' '));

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

  const rules = await ignoreFiles(present, selection.ignore);
  const files = await withoutIgnored(present, ({ path }) => path, rules, signal);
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

/** In rising order of precedence. */
async function ignoreFiles(files: TarballFile[], ignore = ''): Promise<IgnoreFile[]> {
  const found = files.filter(({ path }) => posix.basename(path) === '.sourceignore');
  if (sizeOf(found) > LARGEST_IGNORE_RULES) {
    throw new GitError('failed', 'its .sourceignore files are larger than 64 KiB together', 'Shorten them');
  }
  if (ignore.length > LARGEST_IGNORE_RULES)
    throw new GitError('failed', 'spec.ignore is larger than 64 KiB', 'Shorten it');
  const own: IgnoreFile[] = [];
  for (const file of found.sort((a, b) => a.path.length - b.path.length)) {
    own.push({
      folder: file.path.slice(0, file.path.lastIndexOf('/') + 1),
      text: await text(Readable.from(file.content())),
    });
  }
  own.push({ text: ignore });
  const hasRules = own.some((file) => patternsIn(file.text).length > 0);
  return [{ text: [...GIT_FILES, ...(hasRules ? [] : DEFAULT_EXCLUSIONS)].join('\n') }, ...own];
}

function sizeOf(files: TarballFile[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}
