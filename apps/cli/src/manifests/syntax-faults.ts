import { isNode, isScalar, visit, type Document, type ErrorCode } from 'yaml';

interface SyntaxFault {
  offset: number;
  message: string;
}

// The parser's own messages can quote the text, which may be a Secret's.
const ADVICE: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'this line is indented with a tab. Use spaces.',
  BAD_INDENT: 'this does not line up with the lines above. Mend the indentation, or close the bracket before it.',
  BLOCK_AS_IMPLICIT_KEY: 'a map starts inside a value. Mend the indentation, or quote a value that holds ": ".',
  MULTILINE_IMPLICIT_KEY: 'a key runs over several lines. Put ": " after it, or mend the indentation.',
  MISSING_CHAR: 'something is left open. Look for a missing quote, bracket, dash or ": ".',
  BAD_SCALAR_START: 'this value starts with a character that YAML reserves. Quote it.',
  BAD_DQ_ESCAPE: 'this backslash starts no known escape. Double it, or use single quotes.',
};

/** What text copied from a web page or a chat brings with it. */
const PASTED: [RegExp, string][] = [
  [/^```/m, 'this is a Markdown code fence. Remove the line.'],
  [/\u00a0(?<=^(?: *|[ \w-]+:)\u00a0)/m, 'this is a no-break space. Type an ordinary one.'],
];

/**
 * The first syntax error, since later ones mostly follow from it. Without one, everything that JSON cannot represent.
 */
export function syntaxFaultsOf(document: Document.Parsed, text: string): SyntaxFault[] {
  const error = document.errors.find(({ code }) => code === 'TAB_AS_INDENT') ?? document.errors[0];
  if (error) {
    const [start, , end] = document.range;
    for (const [pattern, message] of PASTED) {
      const index = text.slice(start, end).search(pattern);
      if (index >= 0 && start + index <= error.pos[1]) return [{ offset: start + index, message }];
    }
    const message =
      ADVICE[error.code] ?? 'this is not valid YAML. Check the indentation, and quote values such as ">=1".';
    return [{ offset: error.pos[0], message }];
  }
  const faults: SyntaxFault[] = [];
  const refuse = (node: unknown, message: string): void =>
    void faults.push({ offset: (isNode(node) ? node.range?.[0] : undefined) ?? document.range[0], message });
  visit(document, {
    Map(_, map) {
      const seen = new Set<string>();
      for (const { key } of map.items) {
        const scalar = isNode(key) && 'resolve' in key ? key.resolve(document) : key;
        if (!isScalar(scalar) || scalar.value === null) {
          refuse(key, 'this key is empty, a map or a list. Quote a value that starts with "{{".');
        } else if (scalar.source !== '<<') {
          const name = JSON.stringify(scalar.value).replace(/^"|"$/g, '');
          if (seen.has(name)) refuse(key, 'this key is set twice. Remove one, or put "---" between two objects.');
          seen.add(name);
        }
      }
    },
    Alias(_, alias) {
      if (!alias.resolve(document)) refuse(alias, 'this alias has no anchor. Quote a value that starts with "*".');
    },
    Scalar(_, scalar) {
      if (Number.isNaN(scalar.value)) refuse(scalar, 'Kubernetes has no .inf or .nan. Quote it.');
      // The decoder puts this character in the place of bytes that it cannot read.
      const written = text.slice(scalar.range?.[0], scalar.range?.[1]);
      if (written.includes('\ufffd')) refuse(scalar, 'this text is not UTF-8. Save the file as UTF-8.');
    },
  });
  return faults;
}
