import { isRecord, type KubeObject, sameJson } from '@beachhead/core';
import { Ownership } from '@beachhead/objects';
import type { FieldPath } from './app-pod.ts';

/** One field: its desired value, its live value, the last install's desired value, and its field managers. */
interface Field {
  path: string;
  wanted: unknown;
  live: unknown;
  before: unknown;
  owners: Ownership;
}

export interface Yielded<Spec> {
  spec: Spec;
  /** The fields in which an edit overrides what was wanted. */
  kept: string[];
}

type Specified<Spec> = KubeObject & { spec?: Spec };

const NAMED_LIST = /\.(containers|env|imagePullSecrets|ports|volumeMounts|volumes)$/;
// Kept or replaced whole: their fields depend on each other, so a mix of an edit and a default may be invalid.
const INDIVISIBLE = /\.(strategy|(env|ports|volumeMounts|volumes)\[[^\]]*\])$/;
// The API server drops these maps when their last entry goes, so a missing map does not mean that all were removed.
const COLLECTION = /\.(annotations|resources|limits|requests)$/;
const FILLED_IN = new Map([
  ['apiVersion', 'v1'],
  ['protocol', 'TCP'],
]);
const HANDLERS = ['exec', 'grpc', 'httpGet', 'sleep', 'tcpSocket'];

/**
 * The spec to apply so that edits survive. A server-side apply leaves alone what it does not name, so this takes out
 * what another manager has written, and what was wanted `before` and has been removed since.
 */
export function yieldToEdits<Spec>(wanted: Spec, live: Specified<Spec>, manager: string, before?: Spec): Yielded<Spec> {
  const installers = installersOf(live, manager);
  const kept: string[] = [];

  const keep = ({ path }: Field, value?: unknown): unknown => {
    kept.push(path.replace(/^spec\.(template\.spec\.(containers\[[^\]]*\]\.)?)?/, ''));
    return value;
  };

  function visit(field: Field): unknown {
    const { path, wanted, live, before, owners } = field;
    // The caller has already merged the args and chosen the image.
    if (/\]\.(args|image)$/.test(path)) return wanted;
    if (live === undefined && !NAMED_LIST.test(path) && !COLLECTION.test(path)) {
      // The API server does not store most zeros, so their absence is no edit.
      return before ? keep(field) : wanted;
    }
    if (INDIVISIBLE.test(path) && owners.others.length > 0 && !contains(live, wanted)) return keep(field, live);
    if (Array.isArray(wanted) && NAMED_LIST.test(path) && !owners.atomic) return visitItems(field, wanted);
    if (isRecord(wanted) && (!owners.atomic || sameJson(live, {}))) return visitFields(field, wanted);

    const isDefault = owners.byKeeper || sameValue(live, before ?? wanted);
    const edited = owners.others.some((other) => !(installers.includes(other) && isDefault));
    if (!edited || live === undefined) return wanted;
    return sameValue(live, wanted) ? undefined : keep(field);
  }

  function visitItems({ path, live, before, owners }: Field, wanted: unknown[]): unknown {
    const items = wanted.flatMap((item) => {
      const { name = '' } = item as { name?: string };
      const found = itemOf(live, name);
      const field = { wanted: item, live: found, before: itemOf(before, name), owners: owners.item(found) };
      const value = visit({ ...field, path: `${path}[${name}]` });
      return isRecord(value) ? [{ ...value, ...keysOf(item), ...keysOf(value) }] : [];
    });
    return items.length > 0 ? items : undefined;
  }

  function visitFields({ path, live, before, owners }: Field, wanted: Record<string, unknown>): unknown {
    const handler = HANDLERS.find((name) => fieldOf(live, name) !== undefined && owners.field(name).others.length > 0);
    const fields = Object.entries(wanted).flatMap(([name, value]) => {
      const below = { wanted: value, live: fieldOf(live, name), before: fieldOf(before, name) };
      const field = { ...below, path: `${path}.${name}`, owners: owners.field(name) };
      const replaced = handler !== undefined && handler !== name && HANDLERS.includes(name);
      const result = replaced ? keep(field) : visit(field);
      return result === undefined ? [] : [[name, result] as const];
    });
    return fields.length > 0 || sameJson(wanted, {}) ? Object.fromEntries(fields) : undefined;
  }

  const owners = ownersAt(live, manager, ['spec']);
  const spec = live.spec ? (visit({ path: 'spec', wanted, live: live.spec, before, owners }) ?? {}) : wanted;
  return { spec: spec as Spec, kept };
}

/** The field managers that applied the whole manifest, as `kubectl apply` does, and so own its defaults too. */
export function installersOf(live: KubeObject, manager: string): string[] {
  return ownersAt(live, manager, ['metadata', 'labels', 'app.kubernetes.io/part-of']).others;
}

export function ownersAt(live: KubeObject, manager: string, path: FieldPath): Ownership {
  return path.reduce(
    (owners, step) => (typeof step === 'string' ? owners.field(step) : owners.item(step)),
    Ownership.of(live, manager),
  );
}

/** A list item's merge keys, which must stay in the item whoever owns it. */
function keysOf(item: unknown): Record<string, unknown> {
  const keys = ['name', 'containerPort', 'mountPath', 'port', 'protocol'];
  return Object.fromEntries(Object.entries(item as object).filter(([key]) => keys.includes(key)));
}

function fieldOf(value: unknown, name: string): unknown {
  return isRecord(value) ? value[name] : undefined;
}

function itemOf(list: unknown, name: string): unknown {
  return Array.isArray(list) ? list.find((item) => fieldOf(item, 'name') === name) : undefined;
}

/** Equality, ignoring the defaults that the API server fills in. */
function sameValue(live: unknown, wanted: unknown): boolean {
  const written = (value: unknown): unknown =>
    JSON.parse(
      JSON.stringify(value ?? null, (key, inner: unknown) => (FILLED_IN.get(key) === inner ? undefined : inner)),
    );
  return sameJson(written(live), written(wanted));
}

function contains(live: unknown, wanted: unknown): boolean {
  if (!isRecord(live) || !isRecord(wanted)) return sameJson(live, wanted);
  return Object.entries(wanted).every(([name, value]) => contains(live[name], value));
}
