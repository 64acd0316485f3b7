import { setMaxListeners } from 'node:events';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Daemon, type DaemonSpec } from './daemon.ts';
import { ScratchDirectory } from './guard.ts';

/** Owns the files and the processes of one fleet, so that they can be ended together. */
export class Workspace {
  readonly #scratch: ScratchDirectory;
  readonly #daemons: Daemon[] = [];
  readonly #closing = new AbortController();

  private constructor(scratch: ScratchDirectory) {
    this.#scratch = scratch;
    setMaxListeners(0, this.signal);
  }

  static async create(): Promise<Workspace> {
    return new Workspace(await ScratchDirectory.create());
  }

  get path(): string {
    return this.#scratch.path;
  }

  /** Aborts when the workspace closes. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  get daemons(): readonly Daemon[] {
    return this.#daemons;
  }

  /** A new directory, called `name` if that is still free. */
  directory(name: string): string {
    this.signal.throwIfAborted();
    const path = join(this.path, name);
    return mkdirSync(path, { recursive: true }) ? path : mkdtempSync(`${path}-`);
  }

  daemon(spec: DaemonSpec): Daemon {
    const daemon = new Daemon(spec, this.signal);
    this.#daemons.push(daemon);
    return daemon;
  }

  /** Nothing here is worth a graceful stop, since all state goes with the directory. */
  async close(): Promise<void> {
    this.#closing.abort(new Error('the fleet is closed'));
    await Promise.all(this.#daemons.map((daemon) => daemon.kill()));
    await this.#scratch.remove();
  }
}
