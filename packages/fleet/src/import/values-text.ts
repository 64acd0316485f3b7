import { escapeLiteralValues, type Values } from '@beachhead/charts';
import { isRecord } from '@beachhead/core';
import { Document, Scalar, visit } from 'yaml';

/** Anything that begins otherwise may be a number to Helm, which has more ways to write one than YAML has. */
const PLAIN = /^[A-Za-z/][\w./@:+=, -]*$/;
/** Lines of printable ASCII that neither begin the text with a space nor are blank but for spaces. */
const BLOCK = /^[!-~][ -~]*(\n( *[!-~][ -~]*)?)+$/;
/**
 * Values as YAML that Helm reads back as they are, and that is no template. Text, unlike an object, also keeps its
 * nulls through a client-side `kubectl apply`.
 */
export function valuesTextOf(values: Values): string {
  const document = new Document(values, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(role, node) {
      if (typeof node.value !== 'string' || PLAIN.test(node.value)) return;
      const isBlock = role !== 'key' && BLOCK.test(node.value) && !/\{\{|\n\n$/.test(node.value);
      node.type = isBlock ? Scalar.BLOCK_LITERAL : Scalar.QUOTE_DOUBLE;
    },
  });
  // All that is unsafe stands in double quotes by now, where it can be escaped.
  return escapeLiteralValues(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }));
}

/**
 * The ways to write a record's values, the likeliest first. `helm --set` keeps an integer, and a values file makes it a
 * float, which a template prints as 1e+06 from a million up. As text, such a number is printed as `manifest` has it.
 */
export function spellingsOf(values: Values, manifest: string): Values[] {
  const isLarge = (number: number | bigint): boolean =>
    (typeof number === 'bigint' || Number.isInteger(number)) && Math.abs(Number(number)) >= 1e6;
  let quoted = false;
  const asText = mapNumbers(values, (number) => {
    if (!isLarge(number) || !manifest.includes(String(number))) return Number(number);
    quoted = true;
    return String(number);
  });
  return [mapNumbers(values, Number), ...(quoted ? [asText] : [])] as Values[];
}

function mapNumbers(value: unknown, change: (number: number | bigint) => unknown): unknown {
  if (typeof value === 'number' || typeof value === 'bigint') return change(value);
  if (Array.isArray(value)) return value.map((item) => mapNumbers(item, change));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mapNumbers(inner, change)]));
}
