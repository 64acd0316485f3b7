import { partsOf, tokensOf } from './template-tokens.ts';

export const MISSING_KEY: RegExp = /beachhead-missing-key<([^>\s]*) ([^>\s]*) (\d+)>/;

/** Takes a value, the reference as written, its line, and the keys to follow. Structs have no keys to miss. */
export const KEY_CHECK: string = `
{{- define "beachhead.keys" }}
  {{- $value := index . 0 }}
  {{- range $key := slice . 3 }}
    {{- if typeIs "map[string]interface {}" $value }}
      {{- if not (hasKey $value $key) }}
        {{- fail (printf "beachhead-missing-key<%s %s %d>" $key (index $ 1) (index $ 2)) }}
      {{- end }}
      {{- $value = get $value $key }}
    {{- end }}
  {{- end }}
{{- end }}`;

/**
 * `tpl` renders a missing key as nothing. This puts a check before each use of a key, which fails only if that use is
 * reached. Lines keep their numbers.
 */
export function withStrictKeys(template: string): string {
  const pieces: string[] = [];
  const opened: number[] = [];
  let closed = 0;
  let line = 1;
  for (const token of tokensOf(template)) {
    const { kind, text } = token;
    const { start, keys } = partsOf(token);
    // The check prints nothing, so `or` gives its second argument.
    const checked = (value: string, again: string): string =>
      `(or (include "beachhead.keys" (list ${value} "${text}" ${line} "${keys.join('" "')}")) ${again}).${keys.join('.')}`;
    if (kind === 'sign' && text === '(') opened.push(pieces.length);
    if (kind === 'sign' && text === ')') closed = opened.pop() ?? pieces.length;

    if (kind === 'reference' && keys.length > 0) pieces.push(checked(start, start));
    else if (kind === 'fields' && pieces.at(-1) === ')') {
      pieces.push(checked(`($beachhead := ${pieces.splice(closed).join('')})`, '$beachhead'));
    } else pieces.push(text);
    line += text.split('\n').length - 1;
  }
  return pieces.join('');
}

/**
 * `tpl` lets the last key of `.a.b.c` be missing, but fails if an earlier one is. In `((.a).b).c` any may be, as in a
 * plain Go template. Lines keep their numbers.
 */
export function withLenientKeys(template: string): string {
  const pieces: string[] = [];
  const opened: number[] = [];
  let closed = 0;
  for (const token of tokensOf(template)) {
    const { kind, text } = token;
    const { start, keys } = partsOf(token);
    const stepwise = (value: string): string => `${'('.repeat(keys.length - 1)}${value}.${keys.join(').')}`;
    if (kind === 'sign' && text === '(') opened.push(pieces.length);
    if (kind === 'sign' && text === ')') closed = opened.pop() ?? pieces.length;

    if (kind === 'reference' && keys.length > 1) pieces.push(stepwise(start === '.' ? '' : start));
    else if (kind === 'fields' && pieces.at(-1) === ')') pieces.push(stepwise(pieces.splice(closed).join('')));
    else pieces.push(text);
  }
  return pieces.join('');
}
