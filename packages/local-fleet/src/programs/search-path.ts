import { resolve } from 'node:path';
import which from 'which';

/** Every executable of that name on a search path, in order. */
export function executablesOn(searchPath: string, name: string): string[] {
  // Given an empty path, `which` would search the process's own.
  const found = searchPath ? which.sync(name, { path: searchPath, all: true, nothrow: true }) : undefined;
  // It takes an empty entry for the working directory, from which nothing should be run unasked.
  return (found ?? []).filter((path) => path !== name).map((path) => resolve(path));
}

export function isExecutable(path: string): boolean {
  return which.sync(resolve(path), { nothrow: true }) !== null;
}
