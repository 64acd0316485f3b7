import { Cursor } from './cursor.ts';

const NAME = /^(?:[\p{L}\p{N}_/:-]|\\.)+/u;
const QUOTED = /^(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")/;
const ONE_PATH = 'Write one path, such as .status.phase, with no text, range or function around it.';

export type Literal = string | number | boolean;

export type Operator = '==' | '!=' | '<' | '<=' | '>' | '>=';

/** Takes some of a value's children. */
export type Selector =
  | { type: 'name'; name: string }
  | { type: 'index'; index: number }
  | { type: 'slice'; start?: number; end?: number; stride: number }
  | { type: 'all' }
  | Filter;

/** Takes the items of a list in which `path` finds something, or something that passes `test`. */
export interface Filter {
  type: 'filter';
  path: JsonPath;
  test?: { operator: Operator; literal: Literal };
}

export interface PathStep {
  selectors: Selector[];
  /** Written `..`: the selectors apply at every depth. */
  deep: boolean;
}

export type JsonPath = PathStep[];

/**
 * Reads one path of kubectl's dialect, with or without its braces, or throws a JsonPathError.
 *
 * The JSONPath libraries either run filters as script, or follow RFC 9535, which has regular expressions and lacks
 * kubectl's `\.` and its names with `-` and `/`.
 */
export function parseJsonPath(text: string): JsonPath {
  const cursor = new Cursor(text);
  cursor.skipSpaces();
  const braced = cursor.skip('{');
  cursor.skipSpaces();
  // kubectl's custom columns take a path without its first dot too.
  const first = cursor.skip('$') ? undefined : takeName(cursor);
  const path = [...(first ? [{ selectors: [first], deep: false }] : []), ...takeSteps(cursor, false)];
  if (path.length === 0) cursor.refuse(ONE_PATH);
  cursor.skipSpaces();
  if (braced && !cursor.skip('}')) cursor.refuse(cursor.ended ? 'Close the path with }.' : ONE_PATH);
  cursor.skipSpaces();
  if (!cursor.ended) cursor.refuse(ONE_PATH);
  return path;
}

function takeSteps(cursor: Cursor, inFilter: boolean): PathStep[] {
  const steps: PathStep[] = [];
  for (;;) {
    const deep = cursor.skip('..');
    const dotted = deep || cursor.skip('.');
    if (cursor.skip('[')) steps.push({ selectors: takeBracket(cursor, inFilter), deep });
    else if (dotted) steps.push({ selectors: [takeChild(cursor)], deep });
    else return steps;
  }
}

function takeChild(cursor: Cursor): Selector {
  if (cursor.skip('*')) return { type: 'all' };
  return takeName(cursor) ?? cursor.refuse("After a dot write a field's name or *. Write an odd name as ['a name'].");
}

function takeName(cursor: Cursor): Selector | undefined {
  const name = cursor.take(NAME);
  return name === undefined ? undefined : { type: 'name', name: unescaped(name) };
}

function takeBracket(cursor: Cursor, inFilter: boolean): Selector[] {
  const selectors: Selector[] = [];
  do {
    cursor.skipSpaces();
    selectors.push(!inFilter && cursor.skip('?(') ? takeFilter(cursor) : takeSubscript(cursor));
    cursor.skipSpaces();
  } while (cursor.skip(','));
  return cursor.skip(']') ? selectors : cursor.refuse('Close the bracket with ].');
}

function takeSubscript(cursor: Cursor): Selector {
  if (cursor.skip('*')) return { type: 'all' };
  const name = takeQuoted(cursor);
  if (name !== undefined) return { type: 'name', name };
  const start = takeInteger(cursor);
  if (!cursor.skip(':')) {
    if (start !== undefined) return { type: 'index', index: start };
    cursor.refuse(`In brackets write 0, 1:3, *, a 'name' or, outside a filter, ?(@.type=="Ready").`);
  }
  const end = takeInteger(cursor);
  const stride = cursor.skip(':') ? cursor.take(/^[1-9]\d{0,8}/) : '1';
  return { type: 'slice', start, end, stride: Number(stride ?? cursor.refuse('Give the slice a step of 1 or more.')) };
}

function takeFilter(cursor: Cursor): Filter {
  cursor.skipSpaces();
  if (!cursor.skip('@')) cursor.refuse('Start the filter with @, as in ?(@.type=="Ready").');
  const path = takeSteps(cursor, true);
  cursor.skipSpaces();
  const operator = cursor.take(/^(?:[=!<>]=|[<>])/) as Operator | undefined;
  cursor.skipSpaces();
  const test = operator && { operator, literal: takeLiteral(cursor) };
  cursor.skipSpaces();
  if (!cursor.skip(')')) {
    cursor.refuse('A filter is one comparison with ==, !=, <, <=, > or >=, then ). It has no && and no patterns.');
  }
  return { type: 'filter', path, test };
}

function takeLiteral(cursor: Cursor): Literal {
  const plain = cursor.take(/^(?:true|false|-?\d+(?:\.\d+)?)/);
  if (plain !== undefined) return plain === 'true' || (plain !== 'false' && Number(plain));
  return takeQuoted(cursor) ?? cursor.refuse('Compare with "quoted text", a number, true or false.');
}

function takeQuoted(cursor: Cursor): string | undefined {
  const quoted = cursor.take(QUOTED);
  return quoted && unescaped(quoted.slice(1, -1));
}

function takeInteger(cursor: Cursor): number | undefined {
  const digits = cursor.take(/^-?\d{1,9}/);
  return digits === undefined ? undefined : Number(digits);
}

function unescaped(text: string): string {
  return text.replace(/\\(.)/gu, '$1');
}
