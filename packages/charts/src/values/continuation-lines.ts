import { visit, type Document, type Node } from 'yaml';

const PIECE = /"(?:[^"\\]|\\[^])*"|'(?:[^']|'')*'|#.*|[[\]{},:?\s]|(?:[^[\]{},:\n#]|:(?=[^\s[\]{},])|(?<=\S)#)+/y;

/** A bracket far to the right, over many lines, would otherwise make a text of gigabytes. */
const MOST_ADDED_SPACES = 4_000_000;

/**
 * Helm lets a bracket or a quote run on over lines that are not indented, which YAML forbids. If that is the cause of
 * a document's first error, this gives the text with those lines indented, which does not change their meaning.
 */
export function withIndentedContinuation(text: string, document: Document.Parsed): string | undefined {
  const at = document.errors[0]?.pos[0] ?? 0;
  let start: number | undefined;
  const note = (node: Node): symbol => {
    if (node.range && node.range[0] <= at) start = node.range[0];
    return visit.SKIP;
  };
  visit(document, {
    Collection: (_, node) => (node.flow ? note(node) : undefined),
    Scalar: (_, node) => (node.type?.startsWith('QUOTE') ? note(node) : undefined),
  });
  if (start === undefined) return undefined;
  const end = endOf(text, start);
  const span = text.slice(start, end);
  if (end === undefined || end <= at || /\n(---|\.\.\.)\s/.test(span)) return undefined;
  const indent = ' '.repeat(start - text.lastIndexOf('\n', start));
  const lines = span.split('\n');
  if (lines.length * indent.length > MOST_ADDED_SPACES) return undefined;
  const indented = lines
    .map((line, index) => (index === 0 || line.startsWith(indent) ? line : indent + line))
    .join('\n');
  return indented === span ? undefined : text.slice(0, start) + indented + text.slice(end);
}

function endOf(text: string, start: number): number | undefined {
  let depth = 0;
  PIECE.lastIndex = start;
  for (let piece = PIECE.exec(text)?.[0]; piece; piece = PIECE.exec(text)?.[0]) {
    if (piece === '[' || piece === '{') depth++;
    if (piece === ']' || piece === '}') depth--;
    if (depth === 0) return PIECE.lastIndex;
  }
  return undefined;
}
