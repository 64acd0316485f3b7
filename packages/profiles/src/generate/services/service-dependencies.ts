import { Failure, isRecord, stall } from '@beachhead/core';
import { attempt } from '../../attempt.ts';
import { releaseKeyOf } from '../../profile-annotations.ts';
import type { Service } from './service.ts';

/** Turns what each service's `dependsOn` says into release keys. It fails a service that could never start. */
export function withDependencies(services: Service[], writtenFor: (service: Service) => unknown[]): Service[] {
  const keysByName = keysByNameOf(services);
  const linked = services.map((service): Service => {
    const written = writtenFor(service);
    if (service.failure || written.length === 0) return service;
    const keys = attempt(() =>
      written.map((reference, index) => keyFor(reference, `${service.field}.dependsOn[${index}]`, keysByName)),
    );
    return keys instanceof Failure ? { ...service, failure: keys } : { ...service, dependsOn: [...new Set(keys)] };
  });
  const edges = new Map(linked.map((service) => [releaseKeyOf(service), service.dependsOn ?? []]));
  return linked.map((service) => {
    const cycle = cycleThrough(releaseKeyOf(service), edges);
    if (!cycle) return service;
    const message = `${service.field}.dependsOn makes a cycle: ${cycle.join(' → ')}. Remove one of these dependencies.`;
    return { ...service, failure: stall('DependencyCycle', message) };
  });
}

/** A service goes by its release's name, or by its key. */
function keysByNameOf(services: readonly Service[]): Map<string, Set<string>> {
  const keys = new Map<string, Set<string>>();
  for (const service of services) {
    const key = releaseKeyOf(service);
    for (const name of [service.releaseName, key]) keys.set(name, (keys.get(name) ?? new Set<string>()).add(key));
  }
  return keys;
}

function keyFor(reference: unknown, field: string, keysByName: ReadonlyMap<string, ReadonlySet<string>>): string {
  const text = textOf(reference);
  if (!text) {
    throw stall('InvalidService', `${field} names no service. Write NAME, NAMESPACE/NAME or {name, namespace}.`);
  }
  const [key, ...others] = keysByName.get(text) ?? [];
  if (!key) {
    throw stall('InvalidService', `${field} is "${text}", which is no enabled service. Add that one, or remove this.`);
  }
  if (others.length > 0) {
    throw stall('InvalidService', `${field} could be ${[key, ...others].join(' or ')}. Write one of these.`);
  }
  return key;
}

function textOf(reference: unknown): string | undefined {
  if (typeof reference === 'string') return reference;
  const { name, namespace = '', ...others } = isRecord(reference) ? reference : ({} as Record<string, unknown>);
  if (typeof name !== 'string' || typeof namespace !== 'string' || Object.keys(others).length > 0) return undefined;
  return namespace ? `${namespace}/${name}` : name;
}

function cycleThrough(start: string, edges: ReadonlyMap<string, readonly string[]>): string[] | undefined {
  const paths = new Map([[start, [start]]]);
  for (const [key, path] of paths) {
    for (const next of edges.get(key) ?? []) {
      if (next === start) return [...path, start];
      if (!paths.has(next)) paths.set(next, [...path, next]);
    }
  }
  return undefined;
}
