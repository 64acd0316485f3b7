import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import { RE2JS } from 're2js';

export type Rule = (resource: unknown) => unknown;

/**
 * MiB of strings and lists that one run of a rule may build. The thread's heap limit is not enough: a rule can double
 * a string thirty times, and V8 ends the whole process when one value overshoots.
 */
const BUDGET = 16;
const LONGEST_PATTERN = 4096;

let spent = 0;
let lastPattern: { source: string; compiled: RE2JS } | undefined;

// cel-js lets no built-in function be replaced, so a rule is rewritten to call these.
const environment = new Environment({ homogeneousAggregateLiterals: false, limits: { maxDepth: 500 } })
  .registerVariable('resource', 'dyn')
  .registerFunction('counted(dyn): dyn', counted)
  .registerFunction('string.matchesRE2(string): bool', matches)
  .registerFunction('matchesRE2(string, string): bool', matches)
  .registerFunction('list.joinCounted(): string', (items: unknown[]) => join(items, ''))
  .registerFunction('list.joinCounted(string): string', join);

const REPLACED = new Map([
  ['matches', 'matchesRE2'],
  ['join', 'joinCounted'],
]);

/** A rule over `resource`, with Kubernetes' regular expressions and a limit on memory. Throws if it does not parse. */
export function compileRule(source: string): Rule {
  const run = environment.parse(rewritten(environment.parse(source).ast));
  return (resource) => {
    spent = 0;
    return run({ resource }) as unknown;
  };
}

// The library's own `serialize` drops brackets that matter, as in `a - (b - c)`, and rounds doubles.
function rewritten(node: ASTNode): string {
  const listed = (nodes: ASTNode[]): string => nodes.map(rewritten).join(', ');
  const called = (name: string, args: ASTNode[]): string => `${REPLACED.get(name) ?? name}(${listed(args)})`;
  switch (node.op) {
    case 'id':
      return node.args;
    case 'value':
      return `(${node.input.slice(node.start, node.end)})`;
    case 'list':
      return `[${listed(node.args)}]`;
    case 'map':
      return `{${node.args.map((entry) => entry.map(rewritten).join(': ')).join(', ')}}`;
    case '.':
    case '.?':
      return `${rewritten(node.args[0])}${node.op}${node.args[1]}`;
    case '[]':
    case '[?]':
      return `${rewritten(node.args[0])}${node.op.slice(0, -1)}${rewritten(node.args[1])}]`;
    case 'call':
      return `counted(${called(...node.args)})`;
    case 'rcall':
      // An addition of cel-js, whose result is too costly to count.
      if (node.args[0] === 'json') throw new Error('json() is not part of CEL');
      return `counted(${rewritten(node.args[1])}.${called(node.args[0], node.args[2])})`;
    case '!_':
    case '-_':
      return `(${node.op.slice(0, 1)}${rewritten(node.args)})`;
    case '?:':
      return `(${rewritten(node.args[0])} ? ${rewritten(node.args[1])} : ${rewritten(node.args[2])})`;
    case '+':
      return `counted(${node.args.map(rewritten).join(' + ')})`;
    default:
      return `(${node.args.map(rewritten).join(` ${node.op} `)})`;
  }
}

function spend(bytes: number): void {
  spent += bytes;
  if (spent > BUDGET * 2 ** 20) throw new Error(`it takes more than ${BUDGET} MiB`);
}

function counted(value: unknown): unknown {
  if (typeof value === 'string' || ArrayBuffer.isView(value)) spend((value as string | Uint8Array).length);
  if (Array.isArray(value)) spend(8 * value.length);
  return value;
}

function join(items: unknown[], separator: string): string {
  for (const item of items) {
    if (typeof item !== 'string') throw new Error('join() takes a list of strings');
    spend(item.length + separator.length);
  }
  return items.join(separator);
}

function matches(text: string, source: string): boolean {
  if (source.length > LONGEST_PATTERN) throw new Error(`its pattern has more than ${LONGEST_PATTERN} characters`);
  if (lastPattern?.source !== source) lastPattern = { source, compiled: RE2JS.compile(source) };
  return lastPattern.compiled.test(text);
}
