import { isRecord, jsonPointerTo, sameJson, type AnyObject } from '@beachhead/core';
import { controlledFieldsOf, type Exemption } from '../apply/controlled-fields.ts';
import { Ownership } from '../live/field-ownership.ts';
import { isSecret } from '../manifest/kinds.ts';
import type { Marks } from './wanted-object.ts';

interface Place {
  pointer: string;
  /** The same place in the live object, whose lists may have more items. */
  path: string;
  owners: Ownership;
  /** Within a value that another manager replaced as a whole, so that what was added to it is drift too. */
  replaced?: boolean;
  exempt?: boolean;
}

const QUANTITY = /^([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)([KMGTPE]i|[numkMGTPE])?$/;
const QUANTITY_FIELD = /\/((limits|requests|hard|capacity|overhead)\/[^/]+|sizeLimit|divisor|averageValue)$/;
/** What the server fills in within lists that it does not merge. */
const DEFAULTED = new Set(['apiGroup', 'apiVersion', 'kind', 'protocol', 'scope', 'status', 'volumeMode']);

const IGNORE = 'projectsveltos.io/driftDetectionIgnore';

/**
 * Compares an object with its manifest, without asking the server.
 *
 * `keeper` is the field manager that applied the manifest. Whoever changes or removes a field takes it from that
 * manager in the managedFields. So where `keeper` is still the only owner, a difference is the work of the server or of
 * a webhook, and applying the manifest again would change nothing.
 */
export class Comparison {
  /** The fields that differ, as JSON pointers into the manifest. */
  readonly drifted: string[] = [];
  /** The fields that other managers added. They are not drift. */
  readonly foreign: { pointer: string; managers: string[] }[] = [];
  /**
   * The lists and maps in which another manager's entry has replaced one of the manifest's, with their wanted values.
   */
  readonly displaced: { path: string; value: unknown }[] = [];
  /** The manifest, with each exempt field as it is live. */
  readonly repaired: AnyObject;
  readonly #isExempt: Exemption;
  readonly #applied: boolean;

  constructor(wanted: AnyObject, live: AnyObject, isExempt: Exemption, keeper: string) {
    this.#isExempt = isExempt;
    this.#applied = Boolean(
      live.metadata.managedFields?.some(({ manager, operation }) => manager === keeper && operation === 'Apply'),
    );
    this.repaired = this.#compare(wanted, live, {
      pointer: '',
      path: '',
      owners: Ownership.of(live, keeper),
    }) as AnyObject;
  }

  /** Returns the value to apply. */
  #compare(wanted: unknown, live: unknown, from: Place): unknown {
    const { pointer, owners } = from;
    const at = { ...from, exempt: from.exempt || this.#isExempt(pointer, wanted, live) };
    if (at.exempt && (live === undefined || owners.atomic || at.replaced)) return live;
    if (wanted === null) return at.exempt ? live : wanted;
    if (owners.atomic && owners.others.length === 0) {
      return typeof wanted === 'object' && live !== undefined ? this.#untouched(wanted, live, at) : wanted;
    }
    if (owners.atomic) at.replaced = true;
    if (isRecord(wanted) && isRecord(live)) return this.#compareMaps(wanted, live, at);
    if (Array.isArray(wanted) && Array.isArray(live)) return this.#compareLists(wanted, live, at);
    if (at.exempt) return live;
    if (live === undefined || live === null) return this.#compareAbsent(wanted, at);
    if (wanted !== live && !isSameQuantity(pointer, wanted, live)) this.drifted.push(pointer);
    return wanted;
  }

  // An earlier repair may have applied an exempt field's live value, which the next one must not reset.
  #untouched(wanted: unknown, live: unknown, at: Place): unknown {
    const found = this.drifted.length;
    const value = this.#compare(wanted, live, { ...at, owners: Ownership.NONE, replaced: true });
    this.drifted.length = found;
    return value;
  }

  #compareAbsent(wanted: unknown, at: Place): unknown {
    if (isRecord(wanted) && !at.pointer.endsWith('/emptyDir')) return this.#compareMaps(wanted, {}, at);
    // The server drops most zero values. Only an apply records that they were sent, and so shows their removal.
    const dropped = Array.isArray(wanted) ? wanted.length === 0 : !wanted && (at.replaced || !this.#applied);
    if (!dropped && !at.owners.byKeeper) this.drifted.push(at.pointer);
    return wanted;
  }

  #compareMaps(wanted: Record<string, unknown>, live: Record<string, unknown>, at: Place): unknown {
    const placeOf = (key: string): Place => below(at, key, at.owners.field(key));
    const found = this.drifted.length;
    const result = Object.entries(wanted).map(([key, value]): [string, unknown] => [
      key,
      this.#compare(value, Object.hasOwn(live, key) ? live[key] : undefined, placeOf(key)),
    ]);
    let crowded = false;
    for (const [key, value] of Object.entries(live)) {
      if (Object.hasOwn(wanted, key)) continue;
      const place = placeOf(key);
      if (!at.replaced) crowded = this.#noteForeign(value, place) || crowded;
      else if (this.#isExempt(place.pointer, undefined, value)) result.push([key, value]);
      else if (!DEFAULTED.has(key) && !isEmpty(value)) this.drifted.push(place.pointer);
    }
    const value = Object.fromEntries(result.filter(([, inner]) => inner !== undefined));
    const lost = this.drifted.slice(found).map((pointer) => pointer.slice(at.pointer.length + 1).split('/')[0] ?? '');
    // Within an item, such as a variable or a volume, one field tends to rule out another.
    if (crowded && /\/\d+(\/|$)/.test(at.pointer) && lost.some((key) => live[key] === undefined)) {
      this.displaced.push({ path: at.path, value });
    }
    return value;
  }

  #compareLists(wanted: unknown[], live: unknown[], at: Place): unknown {
    const keys = at.owners.mergeKeys;
    if (!keys) return this.#comparePositions(wanted, live, at);
    const unmatched = new Set(live.keys());
    let lost = false;
    const result = wanted.flatMap((item, index) => {
      const position = live.findIndex((candidate) => isSameItem(keys, item, candidate));
      unmatched.delete(position);
      const place = below(at, index, at.owners.item(position < 0 ? item : live[position]), position);
      if (position >= 0) return [this.#compare(item, live[position], place)];
      if (at.exempt || this.#isExempt(place.pointer, item, undefined)) return [];
      if (!place.owners.byKeeper) lost = this.drifted.push(place.pointer) > 0;
      return [item];
    });
    const foreign = [...unmatched].filter((i) => this.#noteForeign(live[i], below(at, i, at.owners.item(live[i]))));
    if (lost && foreign.length > 0) this.displaced.push({ path: at.path, value: result });
    return result;
  }

  #comparePositions(wanted: unknown[], live: unknown[], at: Place): unknown {
    if (at.exempt) return live;
    const added = live.slice(wanted.length);
    const kept = added.filter((item, i) => this.#isExempt(`${at.pointer}/${wanted.length + i}`, undefined, item));
    const found = this.drifted.length;
    const result = wanted.map((item, i) => this.#compare(item, live[i], below(at, i, Ownership.NONE)));
    if (kept.length < added.length || (live.length < wanted.length && this.drifted.length > found)) {
      this.drifted.splice(found, Infinity, at.pointer);
    }
    return [...result.filter((item) => item !== undefined), ...kept];
  }

  #noteForeign(value: unknown, { pointer, owners, exempt }: Place): boolean {
    if (exempt || owners.others.length === 0 || this.#isExempt(pointer, undefined, value)) return false;
    this.foreign.push({ pointer, managers: owners.others });
    return true;
  }
}

function below(at: Place, step: string | number, owners: Ownership, liveStep = step): Place {
  return { ...at, owners, pointer: at.pointer + jsonPointerTo([step]), path: at.path + jsonPointerTo([liveStep]) };
}

// The server defaults a merge key that the manifest omits: `protocol` to TCP, and any other is taken to match.
function isSameItem(keys: string[], wanted: unknown, live: unknown): boolean {
  if (!isRecord(wanted) || !isRecord(live) || keys.length === 0) return sameJson(wanted, live);
  return keys.every((key) => (wanted[key] ?? (key === 'protocol' && key in live ? 'TCP' : live[key])) === live[key]);
}

function isEmpty(value: unknown): boolean {
  return value === null || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** Whether a field holds one amount, written two ways: `0.5` and `500m`, `1024Mi` and `1Gi`. */
function isSameQuantity(pointer: string, a: unknown, b: unknown): boolean {
  if (!QUANTITY_FIELD.test(pointer)) return false;
  const [first, second] = [amountOf(a), amountOf(b)];
  return Math.abs(first - second) <= Math.abs(first) * 1e-12;
}

/** A quantity such as `500m` or `1Gi` as a number; NaN for anything else. */
export function amountOf(value: unknown): number {
  const [, digits, suffix = ' '] = QUANTITY.exec(String(value)) ?? [];
  const scale = suffix.endsWith('i')
    ? 1024 ** ' KMGTPE'.indexOf(suffix.charAt(0))
    : 1000 ** ('num kMGTPE'.indexOf(suffix) - 3);
  return Number(digits) * scale;
}

export function isIgnored({ metadata }: AnyObject): boolean {
  return metadata.annotations?.[IGNORE] !== undefined;
}

/** The excluded fields of an object, and those that another controller sets. The owner's marks are never exempt. */
export function exemptionFor(
  wanted: AnyObject,
  live: AnyObject,
  paths: readonly string[],
  { marks }: { marks?: Marks },
): Exemption {
  const excluded = isSecret(wanted) ? paths.map((path) => path.replace(/^\/stringData(?=\/|$)/, '/data')) : paths;
  const marked = (['labels', 'annotations'] as const).flatMap((part) =>
    Object.keys(marks?.[part] ?? {}).map((key) => `/metadata/${part}/${key.replaceAll('/', '~1')}`),
  );
  const isWithin = (pointer: string, path: string): boolean => pointer === path || pointer.startsWith(`${path}/`);
  const isControlled = controlledFieldsOf(wanted, live);
  return (pointer, ...values) => {
    if (marked.some((mark) => isWithin(mark, pointer))) return false;
    return excluded.some((path) => isWithin(pointer, path)) || isControlled(pointer, ...values);
  };
}
