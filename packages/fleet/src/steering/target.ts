import { ClusterDeployment, ClusterProfile, HelmChartProxy, K0rdentMultiClusterService } from '@beachhead/core';
import { ManagedCluster, MultiClusterService, Profile, titleOf } from '@beachhead/core';
import type { Kind, KubeClient, KubeObject } from '@beachhead/core';
import { commandFor, declarationOf } from '@beachhead/profiles';
import { inert } from '../text/inert.ts';
import { NAMEABLE_KINDS, parseKindName, wordsFor } from '../text/kind-words.ts';

/** An object that a verb acts on, with its kind as the hub serves it. */
export interface Target {
  kind: Kind;
  object: KubeObject;
}

export type Verb = 'pause' | 'resume' | 'retry' | 'promote';

const KINDS: Record<Verb, readonly Kind[]> = {
  pause: NAMEABLE_KINDS,
  resume: NAMEABLE_KINDS,
  retry: [
    MultiClusterService,
    K0rdentMultiClusterService,
    ManagedCluster,
    ClusterDeployment,
    HelmChartProxy,
    ClusterProfile,
    Profile,
  ],
  promote: [MultiClusterService, K0rdentMultiClusterService, ClusterProfile, Profile],
};

export function kindWordsFor(verb: Verb): string {
  return wordsFor(KINDS[verb]).join(', ');
}

/** Reads the object that `KIND/NAME` names. A generated profile is refused, as its declaration would undo the edit. */
export async function targetOf(
  { client, namespace }: { client: KubeClient; namespace: string },
  verb: Verb,
  text: string,
): Promise<Target> {
  const { kinds: named = [], name = '' } = parseKindName(text) ?? {};
  const kinds = named.filter((kind) => KINDS[verb].includes(kind));
  if (kinds.length === 0) {
    throw new Error(inert(`cannot ${verb} "${text}". Write KIND/NAME, where KIND is one of ${kindWordsFor(verb)}.`));
  }
  for (const wanted of kinds) {
    const kind = await client.locate(wanted);
    const object = kind && (await client.get(kind, { name, namespace: kind.namespaced ? namespace : undefined }));
    if (!kind || !object) continue;
    const declaration = declarationOf(object);
    if (declaration === object || !kind.kind.endsWith('Profile') || verb === 'resume') return { kind, object };
    throw new Error(`${titleOf(object)} is generated from ${titleOf(declaration)}. Run ${commandFor(verb, object)}.`);
  }
  const place = kinds[0]?.namespaced ? ` in namespace ${namespace}. Name another with -n` : '';
  throw new Error(inert(`there is no ${[...new Set(kinds.map(({ kind }) => kind))].join(' or ')} "${name}"${place}.`));
}
