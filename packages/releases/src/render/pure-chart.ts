import { ChartError, mapTemplates } from '@beachhead/charts';
import { offThread } from '@beachhead/core';
import { tokensOf, type Token } from '../templates/template-tokens.ts';

/**
 * The functions that read the cluster, the network, the clock or a source of randomness. `date` reads the clock if it
 * is given no time.
 */
const IMPURE = [
  String.raw`lookup|getHostByName`,
  String.raw`now|ago|date|dateInZone|date_in_zone|htmlDate|htmlDateInZone|durationRound`,
  String.raw`rand[A-Z]\w*|gen[A-Z]\w*|uuidv\d|shuffle|bcrypt|htpasswd|encryptAES`,
].join('|');
const IMPURE_NAME = new RegExp(`^(${IMPURE})$`);
const MAY_NEED_CHANGE = new RegExp(String.raw`\b(tpl|${IMPURE})\b`);

/**
 * `tpl` runs text that may come from values or files, or be pieced together, so helm itself looks at that text. It is
 * refused if such a name, or another `tpl`, appears anywhere after its first `{{`, other than as a field or a variable.
 */
const TPL_GUARD = {
  open: ` (regexReplaceAllLiteral \`${String.raw`(?s)^.*\{\{(.*[^\w.$])?(tpl|${IMPURE})\b.*`}\``,
  close: ' `{{ fail "impure" }}`)',
};

/** Unpacked bytes, up to which the work is less than that of starting a thread. */
const SMALL = 256 * 1024;

const rewriteOffThread = offThread('pure-chart', (archive: Uint8Array) => mapTemplates(archive, pureTemplateOf));

/** A copy of a chart that renders as the original does, but fails where that would call an impure function. */
export function pureChartOf(archive: Uint8Array): Promise<Uint8Array> {
  return mapTemplates(archive, pureTemplateOf, SMALL).catch((error: unknown) => {
    if (error instanceof ChartError && error.code === 'too-large') return rewriteOffThread(archive);
    throw error;
  });
}

/** A template cannot catch an error, so `fail` in a function's place ends the render, whatever its arguments are. */
export function pureTemplateOf(template: string): string {
  if (!MAY_NEED_CHANGE.test(template)) return template;
  /** The first arguments of `tpl` that are being read, by their depth of brackets. */
  const guarded: { depth: number; begun: boolean }[] = [];
  let depth = 0;
  const rewritten = (token: Token): string => {
    const { kind, text } = token;
    const argument = guarded.at(-1)?.depth === depth ? guarded.at(-1) : undefined;
    const closing = argument && endsArgument(token) && (argument.begun || kind !== 'space') && guarded.pop();
    if (argument) argument.begun ||= kind !== 'space';
    if (kind === 'sign') depth += text === '(' ? 1 : text === ')' ? -1 : 0;
    if (closing) return TPL_GUARD.close + text;
    if (kind !== 'word') return text;
    if (text !== 'tpl') return IMPURE_NAME.test(text) ? 'fail' : text;
    guarded.push({ depth, begun: false });
    return text + TPL_GUARD.open;
  };
  return tokensOf(template).map(rewritten).join('');
}

function endsArgument({ kind, text }: Token): boolean {
  return kind === 'space' || kind === 'close' || (kind === 'sign' && (text === '|' || text === ')'));
}
