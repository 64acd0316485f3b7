import { isRecord } from '@beachhead/core';
import { resourceReadsOf } from './resource-functions.ts';
import { partsOf, tokensOf, type DataRead, type Path, type Token } from './template-tokens.ts';

/**
 * The data paths that `.` and the variables refer to. A variable with no path holds data already counted as read whole.
 */
type Scope = Map<string, Path | undefined>;

const BLOCKS = ['if', 'with', 'range', 'define', 'block'];

/** A Go template of the user's. */
export interface Template {
  /** Where the text is written, for messages. */
  origin: string;
  text: string;
  /** It is written in a Secret. */
  secret?: boolean;
  reads: DataRead[];
}

/**
 * The parts of its data that a template may read. Errs on the side of more: whatever is handed to a function counts
 * whole, unless literal keys pick from it.
 */
export function readsOf(template: string): DataRead[] {
  const reads: DataRead[] = [];
  const blocks: { outside: Scope; head: Scope }[] = [];
  let scope: Scope = new Map([['.', []], ['$', []]]);
  for (let action of actionsOf(template)) {
    if (action[0]?.text === 'end') scope = blocks.pop()?.outside ?? scope;
    else if (BLOCKS.includes(action[0]?.text ?? '')) blocks.push({ outside: scope, head: (scope = new Map(scope)) });
    else if (action[0]?.text === 'else') [scope, action] = [blocks.at(-1)?.head ?? scope, action.slice(1)];

    const keyword = BLOCKS.find((word) => word === action[0]?.text);
    const path = readAction(keyword ? action.slice(1) : action, keyword, scope, reads);
    if (keyword === 'define' || keyword === 'block') scope = new Map();
    else if (keyword) scope = new Map(scope);
    if (keyword === 'with' || keyword === 'range') scope.set('.', path);
  }
  return [...reads, ...resourceReadsOf(template)];
}

/** What the reads find in `data`. While that stays the same, so does all that the template can see. */
export function readingsOf(reads: readonly DataRead[], data: unknown): unknown[] {
  return reads.map(({ path, extent }) => {
    let value = data;
    for (const key of path) {
      if (!isRecord(value)) return { leaf: value };
      if (!Object.hasOwn(value, key)) return 'missing';
      value = value[key];
    }
    if (extent === 'whole') return { value };
    return extent === 'presence' ? value !== null : isTrue(value);
  });
}

/** Returns the path that the action stands for, if it does no more than name one. */
function readAction(tokens: readonly Token[], keyword: string | undefined, scope: Scope, reads: DataRead[]): Path | undefined {
  const variable = tokens[1]?.text === ':=' ? tokens[0]?.text : undefined;
  const operands = tokens.slice(tokens[1]?.text === ',' ? 4 : variable ? 2 : 0);
  const tested = keyword === 'if' || keyword === 'with';
  const named = operands.length === 1 && (tested || (variable && !keyword)) ? pathOf(operands[0], scope) : undefined;
  if (named) reads.push({ path: named, extent: tested ? 'truth' : 'presence' });
  else reads.push(...operands.flatMap((_, index) => readsAt(operands, index, scope)));
  if (variable) scope.set(variable, named);
  return named;
}

function readsAt(tokens: readonly Token[], index: number, scope: Scope): DataRead[] {
  const path = pathOf(tokens[index], scope);
  if (!path) return [];
  const picked = keysPickedAt(tokens, index);
  return [{ path, extent: 'presence' }, { path: [...path, ...picked], extent: 'whole' }];
}

/** The literal keys in `index MAP "a" "b"`, `get MAP "a"`, `hasKey MAP "a"` and `dig "a" "b" "default" MAP`. */
function keysPickedAt(tokens: readonly Token[], index: number): string[] {
  const literalsFrom = (start: number, step: number): string[] => {
    const found: string[] = [];
    for (let at = start; /^"[^\\]*"$/.test(tokens[at]?.text ?? ''); at += step) found.push(tokens[at]?.text.slice(1, -1) ?? '');
    return found;
  };
  if (['index', 'get', 'hasKey'].includes(tokens[index - 1]?.text ?? '')) return literalsFrom(index + 1, 1);
  const keys = literalsFrom(index - 2, -1).reverse();
  const last = [undefined, ')'].includes(tokens[index + 1]?.text) || (tokens[index + 1]?.text === '|');
  const piped = tokens[index - 3 - keys.length]?.text === '|';
  return last && !piped && tokens[index - 2 - keys.length]?.text === 'dig' && tokens[index - 1]?.kind !== 'sign' ? keys : [];
}

function pathOf(token: Token | undefined, scope: Scope): Path | undefined {
  if (token?.kind !== 'reference') return undefined;
  const { start, keys } = partsOf(token);
  const base = scope.get(start);
  return base && [...base, ...keys];
}

function actionsOf(template: string): Token[][] {
  const actions: Token[][] = [];
  for (const token of tokensOf(template)) {
    if (token.kind === 'open') actions.push([]);
    else if (!['text', 'space', 'close'].includes(token.kind)) actions.at(-1)?.push(token);
  }
  return actions;
}

function isTrue(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}
