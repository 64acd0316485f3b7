import { ChartError } from '../chart-error.ts';
import { characterClass, matchesWildcard, STAR, type Wildcard } from './wildcard.ts';

interface Rule {
  negated: boolean;
  foldersOnly: boolean;
  matches(path: string): boolean;
}

const ALWAYS = 'templates/.?*';

/**
 * Says whether `helm package` leaves a file out. Helm's rules are not Git's: the first rule that excludes a file
 * decides, and `!pattern` excludes everything that it does not match.
 */
export function helmignore(text: string): (path: string) => boolean {
  const lines = text.split('\n').map((line) => line.trim());
  const rules = [...lines.filter((line) => line !== '' && !line.startsWith('#')), ALWAYS].map(ruleOf);
  const ignores = (path: string, isFolder: boolean): boolean =>
    rules.some((rule) => ((isFolder || !rule.foldersOnly) && rule.matches(path)) !== rule.negated);
  return (path) =>
    path.split('/').some((_, index, parts) => ignores(parts.slice(0, index + 1).join('/'), index < parts.length - 1));
}

function ruleOf(line: string): Rule {
  if (line.includes('**')) throw badPattern(line);
  const glob = line.replace(/^!/, '').replace(/\/$/, '');
  const tokens = glob.replace(/^\//, '').match(/\\.|\[(?:\\.|[^\]\\])+\]|./gsu) ?? [];
  const pattern: Wildcard = tokens.map((token) => (token === '*' ? STAR : characterTest(token, line)));
  return {
    negated: line.startsWith('!'),
    foldersOnly: line.endsWith('/'),
    matches: (path) =>
      matchesWildcard(pattern, [...(glob.includes('/') ? path : path.slice(path.lastIndexOf('/') + 1))], '/'),
  };
}

function characterTest(token: string, line: string): (character: string) => boolean {
  if (token === '[' || token === '\\') throw badPattern(line);
  if (token === '?') return (character) => character !== '/';
  if (!token.startsWith('[')) return (character) => character === token.replace(/^\\/, '');
  return characterClass(token.slice(1, -1), '^');
}

function badPattern(line: string): ChartError {
  return new ChartError('bad-archive', `its .helmignore has ${JSON.stringify(line)}, which Helm does not accept`);
}
