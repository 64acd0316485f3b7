import { setImmediate as nextTurn } from 'node:timers/promises';

export const LARGEST_IGNORE_RULES: number = 64 * 1024;
/** Milliseconds. */
const LONGEST_TURN = 10;

/** Patterns written like a .gitignore. */
export interface IgnoreFile {
  text: string;
  /** The folder that they apply below; the root by default. */
  folder?: string;
}

/** A pattern for a sequence: `ANY` stands for any run of items, and a function for one item. */
const ANY = Symbol('any');
type Wildcard = (typeof ANY | ((item: string) => boolean))[];

interface Rule {
  excludes: boolean;
  /** Over the parts of a file's path. */
  pattern: Wildcard;
}

/**
 * Says whether a file is left out. The last rule that matches it, or a folder above it, decides.
 * So `!/charts/web` after `/*` brings that folder back, as with Flux; Git, and the libraries that copy it, would not.
 */
export function ignoreRules(files: readonly IgnoreFile[]): (path: string) => boolean {
  const rules = files.flatMap(({ text, folder }) => patternsIn(text).map((line) => ruleOf(line, folder)));
  return (path) => {
    const parts = path.split('/');
    return rules.findLast(({ pattern }) => matches(pattern, parts))?.excludes ?? false;
  };
}

/** Many rules over many paths take long enough to starve the probes and other sources, so this takes turns. */
export async function withoutIgnored<T>(
  items: Iterable<T>,
  pathOf: (item: T) => string,
  rules: readonly IgnoreFile[],
  signal: AbortSignal,
): Promise<T[]> {
  const isIgnored = ignoreRules(rules);
  const kept: T[] = [];
  let since = performance.now();
  for (const item of items) {
    signal.throwIfAborted();
    if (!isIgnored(pathOf(item))) kept.push(item);
    if (performance.now() - since < LONGEST_TURN) continue;
    await nextTurn();
    since = performance.now();
  }
  return kept;
}

export function patternsIn(text: string): string[] {
  return text
    .split('\n')
    .map((line) => (line.endsWith('\\ ') ? line : line.trimEnd()))
    .filter((line) => line !== '' && !line.startsWith('#'));
}

function ruleOf(line: string, folder = ''): Rule {
  const excludes = !line.startsWith('!');
  const glob = excludes ? line : line.slice(1);
  const anchored = glob.slice(0, -1).includes('/');
  const foldersOnly = glob.endsWith('/') || glob.endsWith('/**');
  const pattern: Wildcard = partsOf(folder).map((name) => (part) => part === name);
  if (!anchored) pattern.push(ANY);
  pattern.push(...partsOf(glob).map((part) => (part === '**' ? ANY : nameMatcher(part))));
  if (foldersOnly) pattern.push(() => true);
  return { excludes, pattern: [...pattern, ANY] };
}

function partsOf(path: string): string[] {
  return path.split('/').filter((part) => part !== '');
}

function nameMatcher(glob: string): (name: string) => boolean {
  if (!/[*?[\\]/.test(glob)) return (name) => name === glob;
  const pattern: Wildcard = (glob.match(/\\.|\[[^[\]]+\]|./gsu) ?? []).map((token) => {
    if (token === '*') return ANY;
    if (token === '?') return () => true;
    if (token.startsWith('[') && token.length > 1) return classMatcher(token.slice(1, -1));
    const literal = token.replace(/^\\(?=.)/s, '');
    return (character) => character === literal;
  });
  return (name) => matches(pattern, [...name]);
}

function classMatcher(members: string): (character: string) => boolean {
  const negated = /^[!^]/.test(members);
  const ranges = [...members.slice(negated ? 1 : 0).matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return (character) => ranges.some(([, low = '', high = low]) => low <= character && character <= high) !== negated;
}

/** It goes back only to the latest `ANY`. A regular expression would take exponential time over `*a*a*a*b`. */
function matches(pattern: Wildcard, items: readonly string[]): boolean {
  let [step, position] = [0, 0];
  let retry: [step: number, position: number] | undefined;
  for (let item = items[0]; item !== undefined; item = items[position]) {
    const test = pattern[step];
    if (test === ANY) retry = [++step, position];
    else if (test?.(item)) [step, position] = [step + 1, position + 1];
    else if (retry) [step, position] = [retry[0], ++retry[1]];
    else return false;
  }
  return pattern.slice(step).every((test) => test === ANY);
}
