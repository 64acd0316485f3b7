import { type AnyObject, clip, stall } from '@beachhead/core';
import { describeLookup, type Lookup, type LookupPolicy } from '@beachhead/releases';
import type { Reader } from './chart-access.ts';
import type { Viewer } from './render.ts';

const MOST_NAMED = 20;

/** What the templates of one render may see of the cluster. */
export function lookupPolicyFor(viewer: Viewer): LookupPolicy {
  if ('owns' in viewer) return { shows: (object) => viewer.owns(object) };
  return {
    // A forbidden lookup is an error, as in helm. An empty result would make a chart regenerate its password.
    async authorize(lookup) {
      const verb = lookup.name === undefined ? 'list' : 'get';
      // The API server authorizes a Namespace as if it were inside itself.
      const namespace = lookup.resource === 'namespaces' ? lookup.name : lookup.namespace;
      if (await viewer.may({ ...lookup, namespace, verb })) return;
      const cause = `the chart looks up ${describeLookup(lookup)}, which ${viewer.username ?? 'the requester'} may not ${verb}`;
      throw stall('LookupForbidden', `${cause}. Grant that right, or set spec.values so that the chart does not look.`);
    },
  };
}

/**
 * Names the lookups whose results were hidden or filtered because the author is unknown, without revealing whether
 * there was more to see. A lookup of one of the chart's own `objects` is not named, since it has missed nothing.
 */
export async function hiddenLookupsOf(
  partial: readonly Lookup[],
  objects: readonly AnyObject[],
  { client, viewer, signal }: Reader,
): Promise<string[]> {
  const named = new Set<string>();
  for (const lookup of 'owns' in viewer ? partial : []) {
    let own = false;
    for (const { apiVersion, kind, metadata } of objects) {
      if (metadata.name !== lookup.name || metadata.namespace !== lookup.namespace) continue;
      const served = await client.discover(apiVersion, kind, { signal });
      own ||= served?.group === lookup.group && served.plural === lookup.resource;
    }
    if (!own) named.add(clip(describeLookup(lookup), 200));
  }
  return [...named].slice(0, MOST_NAMED);
}
