import { isRecord, type KubeObject, sameJson } from '@beachhead/core';
import { Ownership } from '@beachhead/objects';
import type { FieldPath } from './app-pod.ts';

/** One field: as it should be, as it is, as the last run wanted it, and who has written it. */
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
// Their fields exclude or depend on each other, so that half of an edit and half of a default may not be valid.
const INDIVISIBLE = /\.(strategy|(env|ports|volumeMounts|volumes)\[[^\]]*\])$/;
// The API server drops these with their last entry, which says nothing about other entries.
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
    // The caller has chosen these.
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

/** Those who applied the whole manifest, as `kubectl apply` does, and so own its defaults too. */
export function installersOf(live: KubeObject, manager: string): string[] {
  return ownersAt(live, manager, ['metadata', 'labels', 'app.kubernetes.io/part-of']).others;
}

export function ownersAt(live: KubeObject, manager: string, path: FieldPath): Ownership {
  return path.reduce(
    (owners, step) => (typeof step === 'string' ? owners.field(step) : owners.item(step)),
    Ownership.of(live, manager),
  );
}

/** What the API server tells a list's items apart by, and so must stay in an item whoever owns it. */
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

/** Equality but for what the API server fills in. */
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
