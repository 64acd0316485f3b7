import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { run } from '../processes/run.ts';
import type { Download, Program } from './catalog.ts';
import { executablesOn } from './search-path.ts';

let turn: Promise<unknown> = Promise.resolve();

/** Downloads a program into `scratch`, checks it against its makers' checksum, and returns its path there. */
export async function downloadVerified({ url, checksumsUrl, member }: Download, scratch: string): Promise<string> {
  const expected = checksumOf(posix.basename(url), await (await get(checksumsUrl)).text());
  if (!expected) throw new Error(`${checksumsUrl} has no checksum for ${posix.basename(url)}`);

  const file = join(scratch, 'download');
  const hash = createHash('sha256');
  const { body } = await get(url);
  await pipeline(async function* () {
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      hash.update(chunk);
      yield chunk;
    }
  }, createWriteStream(file));
  const actual = hash.digest('hex');
  if (actual !== expected) throw new Error(`${url} has the SHA-256 ${actual}, but its makers published ${expected}`);

  if (!member) return file;
  await run('tar', ['-xzf', file, '-C', scratch, member]);
  return join(scratch, member);
}

/** Reads `sha256sum` output, or a file that holds one bare checksum. */
function checksumOf(fileName: string, checksums: string): string | undefined {
  const lines = checksums.split('\n').map((line) => line.trim().split(/\s+\*?/));
  return lines.find(([sum = '', name = fileName]) => /^[0-9a-f]{64}$/.test(sum) && name === fileName)?.[0];
}

async function get(url: string): Promise<Response> {
  const response = await fetch(url, { signal: AbortSignal.timeout(900_000) }).catch((error: Error) => {
    throw new Error(`cannot reach ${url}: ${((error.cause ?? error) as Error).message}`);
  });
  if (!response.ok) throw new Error(`${url} answered with HTTP ${response.status}`);
  return response;
}

export function findConda(searchPath: string): string | undefined {
  return ['micromamba', 'mamba', 'conda'].flatMap((name) => executablesOn(searchPath, name))[0];
}

/** Installs a program's conda-forge package under `scratch`, and returns the program's path there. */
export async function installWithConda(conda: string, program: Program, scratch: string): Promise<string> {
  const prefix = join(scratch, 'environment');
  const args = ['create', '--quiet', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  // Installs share conda's package cache, which it does not guard well against itself.
  const install = turn.then(() =>
    run(conda, [...args, `${program.condaPackage}=${program.version}`], { timeoutMs: 900_000 }),
  );
  turn = install.catch(() => undefined);
  await install;
  return join(prefix, 'bin', program.name);
}
