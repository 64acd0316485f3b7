export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: readonly Requirement[];
}

interface Requirement {
  key: string;
  operator: string;
  values?: readonly string[];
}

/** Kubernetes's meaning: an empty selector matches everything. An unknown operator throws. */
export function matchesSelector(selector: LabelSelector, labels: Record<string, string> = {}): boolean {
  const valueOf = (key: string): string | undefined => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  const expressions = (selector.matchExpressions ?? []).map((requirement) => meets(requirement, valueOf));
  return (
    expressions.every(Boolean) &&
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => valueOf(key) === value)
  );
}

function meets({ key, operator, values = [] }: Requirement, valueOf: (key: string) => string | undefined): boolean {
  const value = valueOf(key);
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    default:
      throw new Error(`"${operator}" is not a selector operator. Use In, NotIn, Exists or DoesNotExist.`);
  }
}

/** Splitting a selector takes quadratic time. */
const LONGEST_SELECTOR = 16_384;

/** Reads kubectl's syntax: `env=prod,tier!=db,zone in (a,b),!legacy`. */
export function parseSelector(text: string): LabelSelector {
  if (text.length > LONGEST_SELECTOR) throw new Error(`it is over ${LONGEST_SELECTOR} characters. Shorten it.`);
  const terms = text.trim() ? text.split(/,(?![^(]*\))/) : [];
  return { matchExpressions: terms.map((term) => parseTerm(term.trim())) };
}

function parseTerm(term: string): Requirement {
  const [, not, key, rest = ''] = /^(!?)\s*([\w./-]+)\s*(.*)$/.exec(term) ?? [];
  if (key && !rest) return { key, operator: not ? 'DoesNotExist' : 'Exists' };
  const [, sign, values = ''] =
    /^(==?|!=)\s*([\w.-]*)$/.exec(rest) ?? /^(in|notin)\s*\(([\w.,\s-]*)\)$/.exec(rest) ?? [];
  if (!key || not || !sign) {
    throw new Error(`"${term}" is not a label selector. Write key=value, key!=value, key in (a,b), key or !key.`);
  }
  const operator = sign === '!=' || sign === 'notin' ? 'NotIn' : 'In';
  return { key, operator, values: values.split(',').map((value) => value.trim()) };
}
