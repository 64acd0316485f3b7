import { Option } from 'commander';
import { Document, Scalar, visit } from 'yaml';

export interface OutputOptions {
  output?: 'json' | 'yaml';
}

export function outputOption(): Option {
  return new Option('-o, --output <format>', 'print for a program to read').choices(['json', 'yaml']);
}

/** Prints `data` in the format that was asked for, and otherwise the lines that are meant for people. */
export function print({ output }: OutputOptions, data: unknown, lines: () => string[]): void {
  if (output === 'json') console.log(escaped(JSON.stringify(data, null, 2)));
  else if (output === 'yaml') process.stdout.write(yamlOf(data));
  else for (const line of lines()) console.log(line);
}

/** Control characters that a terminal acts on, and that JSON and YAML do not escape. */
const BARE_CONTROLS = /[\u007f-\u009f\p{Bidi_Control}]/gu;

/** Escapes `BARE_CONTROLS`. They occur only within double quotes, where a parser reads the escape as the character. */
function escaped(text: string): string {
  return text.replace(BARE_CONTROLS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function yamlOf(data: unknown): string {
  // Kubernetes's tools read YAML 1.1, where an unquoted "yes" is no string.
  const document = new Document(data, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, scalar) {
      if (String(scalar.value).search(BARE_CONTROLS) >= 0) scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return escaped(document.toString());
}
