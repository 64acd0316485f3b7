import { randomUUID } from 'node:crypto';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { withoutLogin } from './address.ts';
import { GitError } from './git-error.ts';
import { outputOf, type ChildProgram, type GitHome } from './git-home.ts';

interface Session {
  home: GitHome;
  env: NodeJS.ProcessEnv;
  /** The most bytes for all downloads together, and again for all stored files. */
  maxSize: number;
}

interface TreeEntry {
  path: string;
  mode: string;
  hash: string;
  size: number;
}

const SIZE_CHECK_INTERVAL = 100;

/**
 * A bare repository, made at the first download. Files are read from its objects and never checked out,
 * so no link, hook, filter or path in a commit can act on this machine.
 */
export class Clone {
  readonly url: URL;
  readonly session: Session;
  readonly #name = `${randomUUID()}.git`;
  #created: Promise<unknown> | undefined;
  #reader: { program: ChildProgram; chunks: AsyncIterator<Buffer, undefined> } | undefined;

  constructor(url: URL, session: Session) {
    this.url = url;
    this.session = session;
  }

  /** The server's references, each with its commit: an annotated tag is followed. */
  async references(only: ('--heads' | '--tags')[]): Promise<Map<string, string>> {
    const listing = await this.#git('ls-remote', ...only, '--', withoutLogin(this.url));
    const lines = listing.matchAll(/^([0-9a-f]+)\t(.+?)(?:\^\{\})?$/gm);
    return new Map([...lines].map(([, hash = '', name = '']) => [name, hash]));
  }

  /** Downloads what a reference or hash names now, without its history, and returns that commit. */
  async fetchTip(name: string): Promise<string> {
    await this.#fetch(['--depth=1'], [name]);
    return (await this.#git('rev-parse', '--verify', 'FETCH_HEAD^{commit}')).trim();
  }

  /** Downloads a commit. Only history shows that it is on `branch`, and some servers give it in no other way. */
  async fetchCommit(commit: string, branch?: string): Promise<void> {
    if (!branch) {
      const fetched = await this.fetchTip(commit).catch((error: GitError) => {
        if (!/not our ref|unadvertised object|shallow/.test(error.message)) throw error;
      });
      if (fetched) return;
    }
    await this.#fetch([], branch ? [branch] : ['refs/heads/*:refs/heads/*', 'refs/tags/*:refs/tags/*']);
    await this.#git('cat-file', '-e', `${commit}^{commit}`).catch((error: GitError) => {
      if (error.fix) throw error;
      const cause = `${branch ?? withoutLogin(this.url)} has no commit ${commit}`;
      throw new GitError('failed', cause, 'Push that commit, or correct spec.ref');
    });
  }

  async timeOf(commit: string): Promise<number> {
    return Number(await this.#git('log', '-1', '--format=%ct', commit));
  }

  async tree(commit: string): Promise<TreeEntry[]> {
    const listing = await this.#git('ls-tree', '-r', '-l', '-z', commit);
    const entries = listing.matchAll(/(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g);
    return [...entries].map(([, mode = '', hash = '', size, path = '']) => ({ mode, hash, size: Number(size), path }));
  }

  /** The address of each submodule, as written, by path. */
  async submodules({ hash }: TreeEntry): Promise<Map<string | undefined, string | undefined>> {
    const listing = await this.#git('config', '--no-includes', '--blob', hash, '--list', '-z');
    const settings = new Map(
      listing.split('\0').flatMap((setting) => {
        const [, key, value] = /^([^\n]+)\n(.*)$/s.exec(setting) ?? [];
        return key === undefined ? [] : [[key, value] as const];
      }),
    );
    const paths = [...settings].filter(([key]) => /^submodule\..*\.path$/.test(key));
    return new Map(paths.map(([key, path]) => [path, settings.get(key.replace(/path$/, 'url'))]));
  }

  /** One process serves every file, so a read must end before the next begins. */
  async *read({ hash, size }: TreeEntry): AsyncGenerator<Buffer> {
    if (!this.#reader) {
      const program = this.#start('cat-file', '--batch');
      this.#reader = { program, chunks: program.stdout[Symbol.asyncIterator]() };
    }
    const { program, chunks } = this.#reader;
    program.stdin.write(`${hash}\n`);
    // The answer is a header, the content and a line break.
    for (let position = -`${hash} blob ${size}\n`.length; position <= size;) {
      const { value: chunk } = await chunks.next().catch(() => ({ value: undefined }));
      if (!chunk) throw (await program.ended) ?? new GitError('failed', `git did not give the object ${hash}`);
      const content = chunk.subarray(Math.max(-position, 0), size - position);
      position += chunk.length;
      if (content.length > 0) yield content;
    }
  }

  async #fetch(options: string[], refspecs: string[]): Promise<void> {
    const { home, maxSize } = this.session;
    await (this.#created ??= this.#git('init', '--bare', '--quiet', '--template='));
    const fetch = this.#start('fetch', '--quiet', '--no-tags', ...options, '--', withoutLogin(this.url), ...refspecs);
    let exceeded = false;
    const measure = async (): Promise<void> => {
      exceeded ||= (await downloadedSize(home.folder)) > maxSize;
      if (exceeded) fetch.kill();
    };
    const watch = setInterval(() => void measure(), SIZE_CHECK_INTERVAL);
    try {
      await outputOf(fetch);
      await measure();
    } catch (error) {
      if (!exceeded) throw error;
    } finally {
      clearInterval(watch);
    }
    if (exceeded) {
      const cause = `the download is larger than the limit of ${maxSize} bytes`;
      throw new GitError('failed', cause, "Raise source-fetcher's --git-max-size");
    }
  }

  #git(...args: string[]): Promise<string> {
    return outputOf(this.#start(...args));
  }

  #start(...args: string[]): ChildProgram {
    const { home, env } = this.session;
    // Naming the folder also keeps git from looking for a repository above it.
    return home.start('git', args, { ...env, GIT_DIR: join(home.folder, this.#name) });
  }
}

/** git renames files during a download, so a file that has vanished counts as 0 bytes. */
async function downloadedSize(folder: string): Promise<number> {
  const paths = await readdir(folder, { recursive: true }).catch(() => []);
  const objects = paths.filter((path) => path.includes('/objects/'));
  const found = await Promise.all(objects.map((path) => stat(join(folder, path)).catch(() => undefined)));
  return found.reduce((sum, file) => sum + (file?.isFile() ? file.size : 0), 0);
}
