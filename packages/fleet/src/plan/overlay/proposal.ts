import { sameJson, Secret, timestamp, titleOf, withDefaults } from '@beachhead/core';
import type { AnyObject, DefinedKind, Kind, KubeObject } from '@beachhead/core';
import { declarationTitleOf } from '../../status/declarations.ts';
import { applied } from './applied-object.ts';
import type { HubOverlay } from './hub-overlay.ts';

/** The objects in the given files that can affect a release. */
export interface Proposal {
  objects: { kind: Kind | DefinedKind; manifest: AnyObject }[];
  /** The kinds of the other objects. */
  passedOver: string[];
}

/** Does to the overlay what `kubectl apply`, or `kubectl delete`, would do to the hub. Returns the objects' titles. */
export async function layOver(
  hub: HubOverlay,
  { objects }: Proposal,
  { namespace, deleting }: { namespace: string; deleting?: boolean },
): Promise<Set<string>> {
  const titles = new Set<string>();
  for (const { kind, manifest } of objects) {
    const metadata = {
      ...manifest.metadata,
      namespace: kind.namespaced ? manifest.metadata.namespace || namespace : undefined,
    };
    titles.add(declarationTitleOf({ ...manifest, metadata }));
    const live = await hub.load<KubeObject>(kind, metadata);
    if (!deleting) {
      const object = applied(live, { ...(kind === Secret ? withEncodedData(manifest) : manifest), metadata });
      const born = { generation: 1, creationTimestamp: timestamp(), ...object.metadata };
      const complete = 'definition' in kind ? withDefaults(kind, object) : object;
      if (live && 'definition' in kind) checkImmutable(kind, live, complete);
      hub.put<KubeObject>(kind, { ...complete, metadata: born });
    } else if (live) hub.delete(kind, live);
  }
  return titles;
}

function checkImmutable(kind: DefinedKind, live: KubeObject, wanted: KubeObject): void {
  const rule = kind.definition.spec['x-kubernetes-validations']?.find((one) => one.rule === 'self == oldSelf');
  if (!rule) return;
  const [before, after] = [withDefaults(kind, live), wanted].map((object) => (object as AnyObject).spec);
  if (!sameJson(before, after)) throw new Error(`${titleOf(live)} exists, and ${rule.message}.`);
}

function withEncodedData({ stringData = {}, ...secret }: Secret): Secret {
  const encoded = Object.entries(stringData ?? {}).map(
    ([key, text]) => [key, Buffer.from(String(text)).toString('base64')] as const,
  );
  return { ...secret, data: { ...secret.data, ...Object.fromEntries(encoded) } };
}
