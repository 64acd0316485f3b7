import { Composer, Lexer, LineCounter, Parser, type CST, type Document } from 'yaml';
import { ChartError } from '../chart-error.ts';
import { withHelmScalars } from './helm-scalars.ts';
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
      // The stack also holds the document and the scalar at hand.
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
