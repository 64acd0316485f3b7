import { characterClass, matchesWildcard, STAR, type Wildcard } from '@beachhead/charts';
import { setImmediate as nextTurn } from 'node:timers/promises';

export const LARGEST_IGNORE_RULES: number = 64 * 1024;
/** Milliseconds of matching before the event loop gets a turn. */
const LONGEST_TURN = 10;

/** Patterns written like a .gitignore. */
export interface IgnoreFile {
  text: string;
  /** The folder that they apply below; the root by default. */
  folder?: string;
}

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
    return rules.findLast(({ pattern }) => matchesWildcard(pattern, parts))?.excludes ?? false;
  };
}

/**
 * Many rules over many paths take long enough to starve the probes and other sources, so this yields to the event loop.
 */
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
  if (!anchored) pattern.push(STAR);
  pattern.push(...partsOf(glob).map((part) => (part === '**' ? STAR : nameMatcher(part))));
  if (foldersOnly) pattern.push(() => true);
  return { excludes, pattern: [...pattern, STAR] };
}

function partsOf(path: string): string[] {
  return path.split('/').filter((part) => part !== '');
}

function nameMatcher(glob: string): (name: string) => boolean {
  if (!/[*?[\\]/.test(glob)) return (name) => name === glob;
  const pattern: Wildcard = (glob.match(/\\.|\[[^[\]]+\]|./gsu) ?? []).map((token) => {
    if (token === '*') return STAR;
    if (token === '?') return () => true;
    if (token.startsWith('[') && token.length > 1) return characterClass(token.slice(1, -1), '!^');
    const literal = token.replace(/^\\(?=.)/s, '');
    return (character) => character === literal;
  });
  return (name) => matchesWildcard(pattern, [...name]);
}
