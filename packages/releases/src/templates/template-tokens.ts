/** A piece of a Go template. Joined, the pieces give its text back. */
export interface Token {
  /** A `reference` is `.`, `$x`, `.a.b` or `$x.a`. `fields` are the `.a.b` after a bracket or a function's name. */
  kind: 'text' | 'open' | 'close' | 'space' | 'string' | 'reference' | 'fields' | 'word' | 'sign';
  text: string;
}

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_]*`;
const IN_ACTION: [Token['kind'], RegExp][] = [
  ['close', /(\s-)?\}\}/y],
  ['space', /\s|\/\*[^]*?(\*\/|$)/y],
  ['string', /"([^"\\\n]|\\.)*"|`[^`]*`|'([^'\\\n]|\\.)*'/y],
  ['word', new RegExp(String.raw`[-+]?\.?\d[\w.]*|${NAME}`, 'uy')],
  ['fields', new RegExp(String.raw`(?<=[)\p{L}\p{N}])(?<!\b(?:if|with|range))(\.${NAME})+`, 'uy')],
  ['reference', new RegExp(String.raw`\$[\p{L}\p{N}_]*(\.${NAME})*|(\.${NAME})+|\.`, 'uy')],
  ['sign', /:=|[^]/y],
];
const IN_TEXT: typeof IN_ACTION = [
  ['open', /\{\{(-\s)?/y],
  ['text', /[^]+?(?=\{\{|$)/y],
];

export type Path = readonly string[];

/** A part of its data that a template may depend on: all of it, whether it is empty, or whether it is there. */
export interface DataRead {
  path: Path;
  extent: 'whole' | 'truth' | 'presence';
}

/** Takes any text. Whether it is a sound template is for helm to say. */
export function tokensOf(template: string): Token[] {
  const tokens: Token[] = [];
  let rules = IN_TEXT;
  for (let offset = 0; offset < template.length; ) {
    for (const [kind, pattern] of rules) {
      pattern.lastIndex = offset;
      const text = pattern.exec(template)?.[0];
      if (!text) continue;
      tokens.push({ kind, text });
      offset += text.length;
      if (kind === 'open') rules = IN_ACTION;
      if (kind === 'close') rules = IN_TEXT;
      break;
    }
  }
  return tokens;
}

/** `$x.a.b` starts at `$x`, and `.a.b` at `.`. */
export function partsOf({ text }: Token): { start: string; keys: string[] } {
  const [start, ...keys] = text.split('.');
  return { start: start || '.', keys: keys.filter(Boolean) };
}
