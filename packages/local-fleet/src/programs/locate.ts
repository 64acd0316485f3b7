import { chmod, copyFile, mkdir, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { ScratchDirectory } from '../processes/guard.ts';
import { run } from '../processes/run.ts';
import { catalog, versionFits, type Program, type ProgramName } from './catalog.ts';
import { downloadVerified, findConda, installWithConda } from './install.ts';
import { executablesOn, isExecutable } from './search-path.ts';

export interface Places {
  searchPath: string;
  cache: string;
  onInstall?: (message: string) => void;
}

const located = new Map<ProgramName, Promise<string>>();

/** The path of a program, which is installed for this user if need be. `onInstall` hears of that slow case. */
export function locateProgram(name: ProgramName, onInstall?: (message: string) => void): Promise<string> {
  const cache = resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'beachhead');
  const path = located.get(name) ?? locateIn({ searchPath: process.env.PATH ?? '', cache, onInstall }, catalog[name]);
  located.set(name, path);
  return path;
}

export async function locateIn(places: Places, program: Program): Promise<string> {
  for (const candidate of executablesOn(places.searchPath, program.name)) {
    const output = await run(candidate, program.versionArgs).catch(() => '');
    if (versionFits(output, program.oldest)) return candidate;
  }
  const cached = join(places.cache, `${program.condaPackage}-${program.version}`, 'bin', program.name);
  if (!isExecutable(cached)) await install(places, program, cached);
  return cached;
}

async function install(places: Places, program: Program, destination: string): Promise<void> {
  const title = `${program.name} ${program.version}`;
  const failures: string[] = [];
  await mkdir(dirname(destination), { recursive: true });
  for (const [origin, fetchInto] of originsOf(program, places)) {
    places.onInstall?.(`Installing ${title} from ${origin} into ${places.cache}`);
    const scratch = await ScratchDirectory.create(join(places.cache, 'partial-'));
    try {
      // Only a whole program is renamed into place, so callers need no lock: at worst two do the same work.
      const whole = join(scratch.path, 'whole');
      await copyFile(await fetchInto(scratch.path), whole);
      await chmod(whole, 0o755);
      return await rename(whole, destination);
    } catch (error) {
      failures.push(`  ${origin}: ${(error as Error).message}`);
    } finally {
      await scratch.remove();
    }
  }
  if (failures.length === 0) failures.push(`  its makers publish no build for ${process.platform} that can be checked`);
  const fix = `Put ${title} on PATH, or make sure that micromamba is installed and can reach conda-forge.`;
  throw new Error([`cannot install ${title}:`, ...failures, fix].join('\n'));
}

function* originsOf(program: Program, places: Places): Iterable<[string, (scratch: string) => Promise<string>]> {
  const conda = findConda(places.searchPath);
  if (conda) yield ['conda-forge', (scratch) => installWithConda(conda, program, scratch)];
  const download = program.download({ os: process.platform, arch: process.arch === 'x64' ? 'amd64' : process.arch });
  if (download) yield [new URL(download.url).host, (scratch) => downloadVerified(download, scratch)];
}
