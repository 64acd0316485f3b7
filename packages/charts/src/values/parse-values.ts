import type { Document, ErrorCode } from 'yaml';
import { ChartError } from '../chart-error.ts';
import { withIndentedContinuation } from './continuation-lines.ts';
import { documentValue, type Refuse } from './document-value.ts';
import { DEEPEST_NESTING, expandedSizeOf, LARGEST_TEXT, MOST_TOKENS } from './values-size.ts';
import { isMap, mergeValues, type Values } from './values.ts';
import { parseDocuments, type Meter } from './yaml-documents.ts';

// The parser's own messages quote the text, which may be secret.
const syntaxFaults: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a double-quoted string has an unknown escape',
  BAD_INDENT: 'the indentation is wrong, or a bracket is not closed',
  BAD_SCALAR_START: 'a value that starts with a reserved character needs quotes',
  BLOCK_AS_IMPLICIT_KEY: 'the indentation is wrong, or a value that holds ": " needs quotes',
  MISSING_CHAR: 'a quote, bracket, comma, colon or space is missing',
  MULTILINE_IMPLICIT_KEY: 'a key lacks its colon, or the indentation is wrong',
  TAB_AS_INDENT: 'tabs cannot indent YAML',
};

/** Each unindented bracket or quote costs another parse. This many characters are parsed, at most. */
const reparsingBudget = 2_000_000;

/**
 * Reads values as `helm -f` does. An error gives line and column, and never quotes the text. A text at the limits takes
 * a second or two.
 */
export function parseValues(text: string): Values {
  return readValues(text, MOST_TOKENS);
}

export function readValues(text: string, mostTokens: number, meter: Meter = { tokens: 0 }): Values {
  if (text.length > LARGEST_TEXT) throw new ChartError('bad-values', 'the text is larger than the limit of 5 MiB');
  let parsed = parseDocuments(text, mostTokens, meter);
  for (let spent = 0; spent < reparsingBudget && meter.tokens < mostTokens; spent += parsed.text.length) {
    const broken = parsed.documents.find(({ errors }) => errors.length > 0);
    const mended = broken && withIndentedContinuation(parsed.text, broken);
    if (mended === undefined) break;
    parsed = parseDocuments(mended, mostTokens, meter);
  }
  const { documents, lineCounter } = parsed;
  const refuse: Refuse = (offset, cause) => {
    const { line, col } = lineCounter.linePos(offset ?? 0);
    throw new ChartError('bad-values', `line ${line}, column ${col}: ${cause}`);
  };
  let size = 0;
  return documents.reduce<Values>((merged, document) => {
    const values = valuesOf(document, refuse);
    size += expandedSizeOf(values);
    meter.tokens = Math.max(meter.tokens, Math.min(size, mostTokens));
    if (size <= mostTokens) return mergeValues(merged, values);
    const limits = `${mostTokens.toLocaleString('en-US')} YAML tokens and ${DEEPEST_NESTING} levels`;
    const cause = `with their aliases expanded, the values are too large for the limits of ${limits}, or contain themselves`;
    return refuse(document.contents?.range[0], cause);
  }, {});
}

function valuesOf(document: Document.Parsed, refuse: Refuse): Values {
  const [error] = document.errors;
  if (error) refuse(error.pos[0], syntaxFaults[error.code] ?? 'this is not valid YAML');

  const values = documentValue(document, refuse) ?? {};
  if (!isMap(values)) refuse(document.contents?.range[0], 'values must be a map of keys, not a list or a single value');
  return values;
}
