import { type Bundle, BundleError, openBundle } from '@beachhead/charts';
import { codeOf, scratchPrefix, sweepScratch } from '@beachhead/core';
import { randomUUID } from 'node:crypto';
import { constants, copyFile, rm, stat } from 'node:fs/promises';

const PURPOSE = 'bundle-copy';

/** A verified copy of a bundle, unaffected by later changes to the original file. */
export class BundleCopy {
  /** The path of the original file. */
  readonly path: string;
  readonly bundle: Bundle;
  #holders = 1;

  private constructor(path: string, bundle: Bundle) {
    this.path = path;
    this.bundle = bundle;
  }

  /** Removes copies left by processes that were killed before unlinking them. Call it before the first `take`. */
  static sweep(storage: string): void {
    sweepScratch(PURPOSE, storage);
  }

  /** Throws a BundleError if the contents are at fault. The copy is unlinked once open, so it ends with the process. */
  static async take(path: string, storage: string): Promise<BundleCopy> {
    // Copying a pipe would never end.
    if ((await stat(path).catch(() => undefined))?.isFile() === false) {
      throw new BundleError(`${path} is not a file. Put the bundle's tar file there, not its contents.`);
    }
    const copy = `${scratchPrefix(PURPOSE, storage)}${randomUUID()}`;
    try {
      await copyFile(path, copy, constants.COPYFILE_FICLONE).catch((cause: unknown) => {
        const fix = 'Make it a readable file, and give --storage-path room for it.';
        throw new Error(`cannot copy ${path} to ${storage} (${codeOf(cause)}). ${fix}`, { cause });
      });
      return new BundleCopy(path, await openBundle(copy));
    } catch (error) {
      throw error instanceof BundleError ? new BundleError(error.message.replaceAll(copy, path)) : error;
    } finally {
      await rm(copy, { force: true });
    }
  }

  /** Keeps the copy open until a matching `release`, so that a download survives the bundle's replacement. */
  hold(): void {
    this.#holders++;
  }

  async release(): Promise<void> {
    if (--this.#holders === 0) await this.bundle.close();
  }
}
