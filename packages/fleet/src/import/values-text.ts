import { escapeLiteralValues, type Values } from '@beachhead/charts';
import { isRecord } from '@beachhead/core';
import { Document, Scalar, visit } from 'yaml';

/** Text that is safe unquoted. Helm may read any other as a number, since it accepts more number formats than YAML. */
const PLAIN = /^[A-Za-z/][\w./@:+=, -]*$/;
/** Text that is safe as a block literal: lines of printable ASCII, with no leading space and no line of only spaces. */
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
  // Every unsafe string is double-quoted by now, so it can be escaped.
  return escapeLiteralValues(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }));
}

/**
 * The ways to write a record's values, the likeliest first. `helm --set` keeps an integer, but a values file makes it a
 * float, which a template prints as 1e+06 from a million up. So the second way quotes the large integers that
 * `manifest` has in full.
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
