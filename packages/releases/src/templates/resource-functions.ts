import { tokensOf, type DataRead, type Token } from './template-tokens.ts';

// Helm cannot be given functions, so each of Sveltos's is a named template. A named template can only print, so it
// leaves its result in a map that comes first among its arguments, and prints the key.

/** The key of a template's data that holds the objects of `templateResourceRefs`. */
export const RESOURCES = 'MgmtResources';
export const RESOURCES_VARIABLE = '$beachheadResources';

const OBJECT = '{{ $object := get (first .).objects (index . 1) }}';
const CHAINED = '{{ $object := index . 1 }}';
const KEYS = '{{ $keys := splitList "." (index . 2) }}{{ $map := $object }}';
const SET = `${KEYS}{{ range initial $keys }}{{ if not (kindIs "map" (get $map .)) }}{{ $_ := set $map . dict }}{{ end }}{{ $map = get $map . }}{{ end }}{{ $_ := set $map (last $keys) (index . 3) }}`;
const DESCEND = '{{ if kindIs "map" $map }}{{ $map = get $map . }}{{ else }}{{ $map = "" }}{{ end }}';
const REMOVE = `${KEYS}{{ range initial $keys }}${DESCEND}{{ end }}{{ if kindIs "map" $map }}{{ $_ := unset $map (last $keys) }}{{ end }}`;
const asYaml = (change: string): string => `${OBJECT}{{ if $object }}${change}{{ $result = toYaml $object }}{{ end }}`;

const BODIES: Record<string, string> = {
  getResource: `${OBJECT}{{ $result = $object | default dict }}`,
  getField: `${OBJECT}${KEYS}{{ range $keys }}${DESCEND}{{ end }}{{ $result = $map }}`,
  copy: asYaml(''),
  setField: asYaml(SET),
  removeField: asYaml(REMOVE),
  chainSetField: `${CHAINED}${SET}{{ $result = $object }}`,
  chainRemoveField: `${CHAINED}${REMOVE}{{ $result = $object }}`,
};

export const RESOURCE_FUNCTIONS: string = Object.entries(BODIES)
  .map(
    ([name, body]) =>
      `\n{{- define "beachhead.${name}" }}{{ $result := "" }}${body}{{ $_ := set (first .) "result" $result }}result{{ end }}`,
  )
  .join('');

export function isResourceFunction(name: string): boolean {
  return Object.hasOwn(BODIES, name);
}

function isCall({ kind, text }: Token): boolean {
  return kind === 'word' && isResourceFunction(text);
}

/** Turns each `f A B` into a pipeline that ends in the same value. Lines keep their numbers. */
export function withResourceFunctions(template: string): string {
  const tokens = tokensOf(template);
  if (!tokens.some(isCall)) return template;
  /** For each open bracket, what must follow the command that is under way in it. */
  const endings = [''];
  const pieces = tokens.map((token) => {
    const { kind, text } = token;
    if (isCall(token)) {
      endings[endings.length - 1] = ` | include "beachhead.${text}" | get ${RESOURCES_VARIABLE} `;
      return `list ${RESOURCES_VARIABLE}`;
    }
    if (kind === 'sign' && text === '(') endings.push('');
    if (kind !== 'close' && !(kind === 'sign' && '|)'.includes(text))) return text;
    const ending = endings.pop() ?? '';
    if (text !== ')') endings.push('');
    return ending + text;
  });
  return `{{ ${RESOURCES_VARIABLE} := dict "objects" (get . "${RESOURCES}" | default dict) }}${pieces.join('')}`;
}

/** What the calls read: all objects, unless a literal names one, and all of that, unless fields are picked at once. */
export function resourceReadsOf(template: string): DataRead[] {
  const tokens = tokensOf(template).filter(({ kind }) => kind !== 'space');
  const literalAt = (index: number): string | undefined => /^(?:"([^\\]*)"|`([^]*)`)$/.exec(tokens[index]?.text ?? '')?.slice(1).join('');
  return tokens.flatMap((token, index): DataRead[] => {
    if (!isCall(token) || token.text.startsWith('chain')) return [];
    const identifier = literalAt(index + 1);
    if (identifier === undefined) return [{ path: [RESOURCES], extent: 'whole' }];
    const picked = token.text === 'getResource' && tokens[index + 2]?.text === ')' && tokens[index + 3]?.kind === 'fields';
    const fields = picked ? tokens[index + 3]?.text.slice(1) : token.text === 'getField' && literalAt(index + 2);
    return [{ path: [RESOURCES, identifier, ...(fields ? fields.split('.') : [])], extent: 'whole' }];
  });
}
