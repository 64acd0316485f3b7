import { ChartError, chooseVersion } from '@beachhead/charts';
import type { GitRepository } from '@beachhead/core';
import type { Clone } from './clone.ts';
import { GitError } from './git-error.ts';

type Ref = NonNullable<GitRepository['spec']['ref']>;

/** What `spec.ref` means on the server now. */
interface Target {
  /** What the revision starts with. A commit alone has none. */
  label: string | undefined;
  commit: string;
  /** Returns the commit that was downloaded, which is a later one if the reference has just moved. */
  download(): Promise<string>;
}

export function gitRevisionOf(label: string | undefined, commit: string): string {
  return label ? `${label}@sha1:${commit}` : `sha1:${commit}`;
}

export async function resolveRef(ref: Ref, clone: Clone): Promise<Target> {
  if (ref.commit) return pinned(ref.commit.toLowerCase(), ref.branch, clone);
  if (ref.name) return named('name', ref.name, clone);
  if (ref.tag) return named('tag', ref.tag, clone);
  if (ref.semver) return highestTag(ref.semver, clone);
  return named('branch', ref.branch || 'master', clone);
}

async function pinned(commit: string, branch: string | undefined, clone: Clone): Promise<Target> {
  if (!/^[0-9a-f]{40}$/.test(commit)) {
    throw new GitError('bad-spec', 'spec.ref.commit is not a full hash', 'Give all 40 of its digits');
  }
  // A commit never changes, but the server is still asked: Ready also says that the address and the credentials work.
  await (branch ? named('branch', branch, clone) : listed(clone, ['--heads']));
  const download = (): Promise<string> =>
    clone.fetchCommit(commit, branch && `refs/heads/${branch}`).then(() => commit);
  return { label: branch, commit, download };
}

async function named(field: 'name' | 'tag' | 'branch', label: string, clone: Clone): Promise<Target> {
  const name = { name: label.replace(/\^\{\}$/, ''), tag: `refs/tags/${label}`, branch: `refs/heads/${label}` }[field];
  // Most of these characters have a special meaning in a refspec.
  if (!/^(HEAD$|refs\/)/.test(name) || /[\p{Cc} ~^:?*[\\]|\.\./u.test(name)) {
    const fix = field === 'name' ? 'Give a full one, such as refs/heads/main' : 'Correct it';
    throw new GitError('bad-spec', `spec.ref.${field} ${JSON.stringify(label)} is not a valid reference`, fix);
  }
  const references = await listed(clone, field === 'name' ? [] : [field === 'tag' ? '--tags' : '--heads']);
  const commit = references.get(name);
  if (commit) return { label, commit, download: () => clone.fetchTip(name) };
  const some = [...references.keys()].slice(0, 5).join(', ');
  const offer = some && ` (it has ${some}${references.size > 5 ? ' and more' : ''})`;
  throw new GitError('failed', `the repository has no ${name}${offer}`, `Push it, or set spec.ref.${field}`);
}

async function highestTag(range: string, clone: Clone): Promise<Target> {
  const tags = [...(await listed(clone, ['--tags']))].map(([name, commit]) => {
    const label = name.replace('refs/tags/', '');
    return { label, version: label, commit, download: () => clone.fetchTip(`refs/tags/${label}`) };
  });
  let best: (typeof tags)[number];
  try {
    best = chooseVersion(tags, range, 'the repository');
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    if (error.code !== 'bad-range')
      throw new GitError('failed', error.message, 'Push such a tag, or set spec.ref.semver');
    throw new GitError('bad-spec', `spec.ref.semver: ${error.message}`, 'Give a range such as ^1.2.0');
  }
  const bare = ({ version }: typeof best): string => version.replace(/^v|\+.*/g, '');
  for (const equal of tags.filter((tag) => bare(tag) === bare(best))) {
    if (equal.commit !== best.commit && (await timeOf(equal, clone)) > (await timeOf(best, clone))) best = equal;
  }
  return best;
}

/** Cached so that tags of equal version are not downloaded on every pass. A commit's time never changes. */
const commitTimes = new Map<string, number>();

async function timeOf(target: Target, clone: Clone): Promise<number> {
  const known = commitTimes.get(target.commit);
  if (known !== undefined) return known;
  const commit = await target.download();
  const time = await clone.timeOf(commit);
  if (commitTimes.size >= 10_000) commitTimes.clear();
  commitTimes.set(commit, time);
  return time;
}

async function listed(clone: Clone, only: Parameters<Clone['references']>[0]): Promise<Map<string, string>> {
  const references = await clone.references(only);
  if (references.size > 0 || (await clone.references([])).size > 0) return references;
  throw new GitError('empty', 'the repository is empty', 'Push a commit to it');
}
