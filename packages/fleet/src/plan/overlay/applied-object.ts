import { isRecord, type KubeObject } from '@beachhead/core';

type Fields = Record<string, unknown>;

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const CONTENT = ['spec', 'data', 'binaryData'];

/**
 * An object as `kubectl apply` would leave it. A field that the manifest lacks goes if an earlier apply had set it, and
 * stays if someone else did, as with a `kubectl label`.
 */
export function applied<T extends KubeObject>(live: T | undefined, manifest: T): T {
  const { name, namespace, labels, annotations } = manifest.metadata;
  const wanted = { ...manifest, status: undefined, metadata: { name, namespace, labels, annotations } };
  return merged(live, live && appliedFieldsOf(live), wanted, 0) as T;
}

function merged(live: unknown, earlier: unknown, wanted: unknown, depth: number): unknown {
  if (!isRecord(live) || !isRecord(wanted)) return wanted;
  const owned = isRecord(earlier) ? earlier : {};
  // The API server lists no fields under a map that is replaced as a whole.
  if (depth > 1 && isRecord(earlier) && Object.keys(owned).length === 0) return wanted;
  const fields = [...new Set([...Object.keys(live), ...Object.keys(wanted)])].map((key) => {
    const [before, was] = [live, owned].map((side) => (Object.hasOwn(side, key) ? side[key] : undefined));
    const given = Object.hasOwn(wanted, key) ? wanted[key] : undefined;
    if (given !== undefined) return [key, merged(before, was, given, depth + 1)] as const;
    if (was === undefined || (depth === 0 && key === 'status')) return [key, before] as const;
    // Others write to labels and annotations too.
    return [key, depth < 2 && isRecord(before) ? merged(before, was, {}, 0) : undefined] as const;
  });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined && value !== null));
}

function appliedFieldsOf({ metadata }: KubeObject): Fields {
  const serverSide = metadata.managedFields?.findLast(
    ({ operation, fieldsV1 = {} }) => operation === 'Apply' && CONTENT.some((field) => `f:${field}` in fieldsV1),
  );
  const { metadata: own, ...content } = serverSide
    ? fieldsIn(serverSide.fieldsV1)
    : lastAppliedIn(metadata.annotations);
  const { labels, annotations } = isRecord(own) ? own : ({} as Fields);
  return { ...content, metadata: { labels, annotations } };
}

function lastAppliedIn(annotations: Record<string, string> | undefined): Fields {
  try {
    const manifest: unknown = JSON.parse(annotations?.[LAST_APPLIED] ?? '{}');
    return isRecord(manifest) ? manifest : {};
  } catch {
    return {};
  }
}

function fieldsIn(managed: unknown): Fields {
  const entries = Object.entries(isRecord(managed) ? managed : {}).filter(([key]) => key.startsWith('f:'));
  return Object.fromEntries(entries.map(([key, inner]) => [key.slice(2), fieldsIn(inner)]));
}
