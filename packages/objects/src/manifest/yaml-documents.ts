import { withIndentedContinuation } from '@beachhead/charts';
import { type Document, Lexer, parseDocument, type ScalarTag, type Tags } from 'yaml';

export interface YamlDocument {
  value: unknown;
  line: number;
}

/** One or more documents of a longer text. */
export interface Excerpt {
  text: string;
  linesBefore: number;
}

/** Kubernetes too cuts at these lines before it parses anything. */
export const BETWEEN_DOCUMENTS: RegExp = /(?<=\n)(?=---(?:\s|$))/;

/** Each bracket or quote that runs on unindented costs another parse of its document. */
const REPARSING_BUDGET = 8_000_000;

/** Tokens, and not bytes, decide what parsing costs. The largest real CRDs have an eighth of the document limit. */
const MOST_TOKENS = { document: 500_000, all: 3_000_000 };

/** A text of up to this many characters cannot exceed `MOST_TOKENS.all`, since a character makes two tokens at most. */
export const WITHIN_TOKEN_LIMIT: number = MOST_TOKENS.all / 2;

const NUMBER = /^(?=[-+.\d])[-+]?(0x[\da-f_]+|0o[0-7_]+|0b[01_]+|(\.\d+|\d[\d_]*(\.[\d_]*)?)(e[-+]?\d+)?)$/i;

// Kubernetes reads 0755 as octal, like YAML 1.1, but leaves dates, "1:30", "." and "e1" as text.
const numberTag: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  test: NUMBER,
  resolve(text) {
    const digits = text.replace(/^[-+]|_/g, '').replace(/^0(?=[0-7]+$)/, '0o');
    const number = (text.startsWith('-') ? -1 : 1) * Number(digits);
    if (Number.isSafeInteger(number) || !/^(0[xob].+|\d+)$/i.test(digits) || Number.isNaN(number)) return number;
    const integer = (number < 0 ? -1n : 1n) * BigInt(digits);
    return BigInt.asIntN(64, integer) === integer ? integer : number;
  },
};

const binaryTag: ScalarTag = {
  tag: 'tag:yaml.org,2002:binary',
  resolve: (text) => Buffer.from(text, 'base64').toString(),
};

/** Each YAML document as Kubernetes reads it, whatever it holds. Call it off the main thread. */
export function documentsIn(text: string): YamlDocument[] {
  return documentsOfEach([{ text, linesBefore: 0 }]).flat();
}

/** The same for several excerpts, which share the limits. */
export function documentsOfEach(excerpts: readonly Excerpt[]): YamlDocument[][] {
  const isLong = excerpts.reduce((sum, { text }) => sum + text.length, 0) > MOST_TOKENS.document / 2;
  let tokens = 0;
  return excerpts.map(({ text, linesBefore }) => {
    const documents: YamlDocument[] = [];
    for (const piece of text.split(BETWEEN_DOCUMENTS)) {
      const count = isLong ? countTokens(piece, MOST_TOKENS.document) : 0;
      if (count > MOST_TOKENS.document || (tokens += count) > MOST_TOKENS.all) {
        const limits = `${MOST_TOKENS.document} YAML tokens in one document, or ${MOST_TOKENS.all} in all`;
        throw new Error(`the document at line ${linesBefore + 1} passes the limit of ${limits}`);
      }
      const { source, document } = readDocument(piece);
      const lineAt = (offset: number): number => linesBefore + source.slice(0, offset).split('\n').length;
      const [error] = document.errors;
      // The parser's own message quotes the text, which may be a Secret's.
      if (error) throw new Error(`line ${lineAt(error.pos[0])} is not valid YAML (${error.code})`);
      const { contents } = document;
      if (contents)
        documents.push({ value: document.toJS({ maxAliasCount: 10_000 }), line: lineAt(contents.range[0]) });
      linesBefore = lineAt(source.length) - 1;
    }
    return documents;
  });
}

// Kubernetes and Helm share a YAML parser, which lets a bracket or a quote run on over lines that are not indented.
function readDocument(text: string): { source: string; document: Document.Parsed } {
  const options = { version: '1.1', customTags, uniqueKeys: false, prettyErrors: false, logLevel: 'silent' } as const;
  for (let source = text, spent = 0; ; spent += source.length) {
    const document = parseDocument(source, options);
    const mendable = document.errors.length > 0 && spent < REPARSING_BUDGET;
    const mended = mendable ? withIndentedContinuation(source, document) : undefined;
    if (mended === undefined) return { source, document };
    source = mended;
  }
}

/** Stops counting once there are more than `enough`. */
function countTokens(text: string, enough: number): number {
  const tokens = new Lexer().lex(text);
  let count = 0;
  while (count <= enough && !tokens.next().done) count++;
  return count;
}

function customTags(tags: Tags): Tags {
  const kept = tags.filter((tag) => typeof tag === 'string' || !/:(int|float|timestamp|binary)$/.test(tag.tag));
  return [...kept, numberTag, binaryTag];
}
