import { mergeValues, type Values } from '@beachhead/charts';
import { isRecord, stall, type Steps } from '@beachhead/core';

const PART = /^((?:\\.|[^.[\]\\])+)((?:\[\d{1,4}\])*)(?:\.(?!$)|$)/;
const DEEPEST = 30;

/** Reads a path as `helm --set` writes it, such as `ingress.hosts[0].name` or `labels.example\.org/team`. */
export function stepsOfTargetPath(path: string, field: string): Steps {
  const steps: (string | number)[] = [];
  for (let rest = path; rest || steps.length === 0;) {
    const [whole, key = '', indexes = ''] = PART.exec(rest) ?? [];
    if (!whole || steps.length > DEEPEST) {
      throw stall('InvalidValuesSource', `${field}.targetPath is no path. Write one such as auth.users[0].password.`);
    }
    steps.push(key.replace(/\\(.)/g, '$1'), ...(indexes.match(/\d+/g) ?? []).map(Number));
    rest = rest.slice(whole.length);
  }
  return steps;
}

/**
 * A values layer that sets `text` at a path. Merging replaces lists, so the layer copies each list of `below` that is
 * on the path.
 */
export function withValueAt(steps: Steps, text: string, below: Values): Values {
  const build = ([step, ...rest]: Steps, present: unknown, inList: boolean): unknown => {
    if (step === undefined) return typed(text);
    if (typeof step === 'string') {
      const map = isRecord(present) ? present : {};
      const layer = Object.fromEntries([[step, build(rest, map[step], inList)]]);
      return inList ? mergeValues(map, layer) : layer;
    }
    const items: unknown[] = Array.isArray(present) ? present : [];
    const length = Math.max(items.length, step + 1);
    return Array.from({ length }, (_, at) => (at === step ? build(rest, items[at], true) : (items[at] ?? null)));
  };
  return build(steps, below, false) as Values;
}

/**
 * Converts text as Flux does: quotes keep it a string, and `{a,b}` is a list. Other commas and backslashes are literal.
 */
function typed(text: string): unknown {
  if (/^(".*"|'.*')$/s.test(text)) return text.slice(1, -1);
  if (/^\{[^{}":]*\}$/.test(text)) return text.slice(1, -1).split(',').map(typed);
  if (/^(true|false|null)$/i.test(text)) return JSON.parse(text.toLowerCase());
  return /^(0|-?[1-9]\d*)$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : text;
}
