import type { Values } from '@beachhead/charts';
import { isRecord, type AnyObject } from '@beachhead/core';
import { isSecret } from '@beachhead/objects';

/** Values in two parts, which merge to the whole. */
export interface SplitValues {
  open: Values;
  secret: Values;
  /** The keys that lead to each value of `secret`. */
  paths: string[][];
}

/** What the keys above a value suggest about whether it is secret. */
type Naming = 'secret' | 'harmless' | 'plain';

const SECRET_NAME = /pass(?!through)|pwd|secret|token|key(?!cloak)|credential|dsn|connection.?string|webhook.?url/i;
/** Keys that hold no secret, even with such words in or below them: Kubernetes's own fields, and names of Secrets. */
const HARMLESS_NAME =
  /^(tolerations|affinity|topologySpreadConstraints|nodeSelector|(image)?pullSecrets|existing\w*Secret|\w*secretName|\w*secret(Key)?Ref|configMapKeyRef)$/i;
const SECRET_TEXTS = [
  /-----BEGIN [A-Z ]{0,30}PRIVATE KEY/,
  // A login in a URL, and a line of a configuration file or a flag.
  /:\/\/[^\s/@:]{0,256}:[^\s/@]{1,256}@/,
  /(password|passwd|passphrase|secret|token|(api|access|secret|private)[-_]?key)["']? {0,8}[:=] {0,8}[^\s{]/i,
  /\b(Bearer|Basic) [\w+/.=~-]{12}|\beyJ[\w-]{10}|\b(AKIA[A-Z0-9]{16}|gh[pousr]_\w{20}|glpat-|xox[abp]-)|hooks\.slack\.com\//,
];
/** A shorter text would be found in many Secrets by chance. */
const SHORTEST_MATCH = 6;

/**
 * Sets apart what looks secret: by its name, by its form, or because the chart has put it in one of the Secrets among
 * `objects`. A list goes as a whole, since lists do not merge.
 */
export function splitSecrets(values: Values, objects: readonly AnyObject[] = []): SplitValues {
  const stored = objects.filter(isSecret).flatMap(textsOfSecret);
  const holdsSecret = (value: unknown, named: Naming): boolean => {
    if (Array.isArray(value)) return value.some((item) => holdsSecret(item, named));
    if (isRecord(value)) {
      return Object.entries(value).some(([key, inner]) => holdsSecret(inner, namingOf(key, value, named)));
    }
    if ((typeof value !== 'string' && typeof value !== 'number') || value === '') return false;
    const text = String(value);
    const isStored = text.length >= SHORTEST_MATCH && stored.some((one) => one.includes(text));
    return named === 'secret' || isStored || SECRET_TEXTS.some((form) => form.test(text));
  };
  const split = (map: Values, within: Naming): SplitValues => {
    const [open, secret, paths]: [[string, unknown][], [string, unknown][], string[][]] = [[], [], []];
    for (const [key, value] of Object.entries(map)) {
      const named = namingOf(key, map, within);
      if (!holdsSecret(value, named)) {
        open.push([key, value]);
        continue;
      }
      const inner = isRecord(value) ? split(value, named) : undefined;
      if (inner && Object.keys(inner.open).length > 0) open.push([key, inner.open]);
      secret.push([key, inner ? inner.secret : value]);
      paths.push(...(inner?.paths ?? [[]]).map((path) => [key, ...path]));
    }
    return { open: Object.fromEntries(open), secret: Object.fromEntries(secret), paths };
  };
  return split(values, 'plain');
}

function namingOf(key: string, parent: Values, within: Naming): Naming {
  if (HARMLESS_NAME.test(key) || (within === 'harmless' && /key$/i.test(key))) return 'harmless';
  // In a list of variables, the name says what the value is.
  const name = key === 'value' && typeof parent.name === 'string' ? parent.name : key;
  return SECRET_NAME.test(name) ? 'secret' : within;
}

/** A chart may take a value that is in base64 already. */
function textsOfSecret({ data, stringData }: AnyObject): string[] {
  const textsIn = (map: unknown): string[] => Object.values(isRecord(map) ? map : {}).map(String);
  const encoded = textsIn(data);
  return [...textsIn(stringData), ...encoded, ...encoded.map((text) => Buffer.from(text, 'base64').toString())];
}
