import { withDeadline, type GitRepository } from '@beachhead/core';
import { timeoutOf, type RemoteFiles, type SourceReader } from '../remote-files.ts';
import { secretIn } from '../secrets/named-secret.ts';
import { packTarball } from '../tarball/tarball.ts';
import { gitEnvironment } from './access.ts';
import { repositoryAddress } from './address.ts';
import { Clone } from './clone.ts';
import { commitFiles } from './commit-files.ts';
import { gitFailure } from './git-error.ts';
import { GitHome } from './git-home.ts';
import { gitRevisionOf, resolveRef } from './reference.ts';

/** In bytes, of a download and again of the files that are kept from it. */
export const DEFAULT_GIT_SIZE: number = 500 * 2 ** 20;

/** Removes the clones that killed processes left. Call it before the first read. */
export function sweepGitWork(): void {
  GitHome.sweep();
}

/** Passes the commit that `spec.ref` names to `use`, which must end within `spec.timeout`. */
export async function readGitRepository<T>(
  repository: GitRepository,
  { hub, signal, ca, maxSize }: SourceReader & { maxSize: number },
  use: (files: RemoteFiles) => Promise<T>,
): Promise<T> {
  const { spec } = repository;
  const fail = (error: unknown): never => {
    throw gitFailure(error, repository);
  };

  async function filesIn(clone: Clone, timed: AbortSignal): Promise<RemoteFiles> {
    const target = await resolveRef(spec.ref ?? {}, clone);
    const save: RemoteFiles['save'] = async (write) => {
      const commit = await target.download();
      return write(packTarball(await commitFiles(clone, commit, spec, timed)), gitRevisionOf(target.label, commit));
    };
    return { revision: gitRevisionOf(target.label, target.commit), save: (write) => save(write).catch(fail) };
  }

  try {
    const url = repositoryAddress(spec.url);
    const secret = (await secretIn('secretRef', repository, hub))?.data;
    const proxy = await secretIn('proxySecretRef', repository, hub);
    const access = ca ? { ...secret, 'ca.crt': `${secret?.['ca.crt'] || secret?.caFile || ''}\n${ca}` } : secret;
    return await withDeadline(timeoutOf(spec), signal, (timed) =>
      GitHome.use(timed, async (home) => {
        const env = await gitEnvironment(home, url, access, proxy?.data);
        return use(await filesIn(new Clone(url, { home, env, maxSize }), timed));
      }),
    );
  } catch (error) {
    return fail(error);
  }
}
