import { Composer, Lexer, LineCounter, Parser, type CST, type Document } from 'yaml';
import type { ScalarTag, Tags } from 'yaml';
import { ChartError } from '../chart-error.ts';
import { DEEPEST_NESTING } from './values-size.ts';

export interface ParsedText {
  text: string;
  documents: Document.Parsed[];
  lineCounter: LineCounter;
}

/** Adds up what a text has cost, whether or not it could be read. */
export interface Meter {
  tokens: number;
}

const MOST_DOCUMENTS = 100;

const core = 'tag:yaml.org,2002:';
const keptTags = new Set(['map', 'seq', 'str', 'null', 'bool', 'merge'].map((name) => core + name));

const wholeNumber = /^([-+]?)(0x[0-9a-f]+|0b[01]+|0o?[0-7]+)$/i;
const decimal = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

const numeric = /^[-+.0-9][-+.0-9a-fA-FxXoO_]*$/;

const helmTags: ScalarTag[] = [
  { tag: `${core}int`, default: true, test: numeric, resolve: readNumber },
  { tag: `${core}float`, default: true, test: numeric, resolve: readNumber },
  { tag: `${core}float`, default: true, test: /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/, resolve: () => NaN },
  { tag: `${core}binary`, resolve: (text) => Buffer.from(text, 'base64').toString() },
];

/** Like `parseAllDocuments`, but it throws `bad-values` as soon as the text passes a limit. */
export function parseDocuments(text: string, mostTokens: number, meter: Meter): ParsedText {
  const lineCounter = new LineCounter();
  const parser = new Parser(lineCounter.addNewLine);
  const allowed = meter.tokens + mostTokens;
  const refuse = (cause: string): never => {
    throw new ChartError('bad-values', `line ${lineCounter.linePos(parser.offset).line}: ${cause}`);
  };

  function* tokens(): Generator<CST.Token> {
    let documents = 0;
    lineCounter.addNewLine(0);
    for (const lexeme of new Lexer().lex(text)) {
      meter.tokens += 1 + breaksIn(lexeme);
      if (meter.tokens > allowed) {
        refuse(`the text is larger than the limit of ${mostTokens.toLocaleString('en-US')} YAML tokens`);
      }
      for (const token of parser.next(lexeme)) {
        if (token.type === 'document' && ++documents >= MOST_DOCUMENTS) {
          refuse(`the text has more than the limit of ${MOST_DOCUMENTS} documents`);
        }
        yield token;
      }
      // The stack also holds the document and the current scalar.
      if (parser.stack.length > DEEPEST_NESTING + 2) {
        refuse(`the text is nested deeper than the limit of ${DEEPEST_NESTING} levels`);
      }
    }
    yield* parser.end();
  }

  const composer = new Composer({
    version: '1.1',
    schema: 'yaml-1.1',
    customTags: withHelmScalars,
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'silent',
  });
  // Every token can be an error, and an error's stack trace costs several times what the token does.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return { text, documents: [...composer.compose(tokens())], lineCounter };
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** A scalar is split into its lines, so each of those costs as much as a token. */
function breaksIn(lexeme: string): number {
  let breaks = 0;
  for (let at = lexeme.indexOf('\n', 2); at >= 0; at = lexeme.indexOf('\n', at + 1)) breaks++;
  return breaks;
}

function readNumber(text: string): number | string {
  if (text.startsWith('._')) return text;
  const digits = text.replaceAll('_', '');
  const [, sign, whole] = wholeNumber.exec(digits) ?? [];
  const size = Number(whole?.replace(/^0(?=\d)/, '0o'));
  // Helm keeps a longer hexadecimal number, such as a hash, as text.
  if (size <= 2 ** 64) return sign === '-' ? -size : size;
  return decimal.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : text;
}

/** Helm reads YAML 1.1 and then turns it into JSON, so it has no dates, sets or base-60 numbers. */
export function withHelmScalars(tags: Tags): Tags {
  return [...tags.filter((tag) => typeof tag !== 'string' && keptTags.has(tag.tag)), ...helmTags];
}
