import { CapiCluster, ClusterProfile, HelmChartProxy, ManagedCluster, MultiClusterService } from '@beachhead/core';
import {
  ClusterDeployment,
  K0rdentMultiClusterService,
  Profile,
  SveltosCluster,
  titleOf,
  type Kind,
  type KubeClient,
  type KubeObject,
} from '@beachhead/core';
import { commandFor, declarationOf } from '@beachhead/profiles';
import { inert } from '../text/inert.ts';

/** An object that a verb acts on, with its kind as the hub serves it. */
export interface Target {
  kind: Kind;
  object: KubeObject;
}

export type Verb = 'pause' | 'resume' | 'retry' | 'promote';

/** By the words that kubectl takes too. Where a word has two kinds, it is the first that has such an object. */
const WORDS: [words: string[], kinds: Kind[]][] = [
  [
    ['mcs', 'multiclusterservice'],
    [MultiClusterService, K0rdentMultiClusterService],
  ],
  [['managedcluster', 'mcluster', 'mcl'], [ManagedCluster]],
  [['clusterdeployment', 'cld', 'clusterd'], [ClusterDeployment]],
  [['helmchartproxy', 'hcp'], [HelmChartProxy]],
  [['clusterprofile'], [ClusterProfile]],
  [['profile'], [Profile]],
  [['cluster'], [SveltosCluster, CapiCluster]],
  [['sveltoscluster'], [SveltosCluster]],
];

const KINDS: Record<Verb, readonly Kind[]> = {
  pause: WORDS.flatMap(([, kinds]) => kinds),
  resume: WORDS.flatMap(([, kinds]) => kinds),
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
  return WORDS.flatMap(([[word], kinds]) => (kinds.some((kind) => KINDS[verb].includes(kind)) ? word : [])).join(', ');
}

/** Reads the object that `KIND/NAME` names. A generated profile is refused, as its declaration would undo the edit. */
export async function targetOf(
  { client, namespace }: { client: KubeClient; namespace: string },
  verb: Verb,
  text: string,
): Promise<Target> {
  const [, word = '', group = '', name = ''] =
    /^([a-z]+)(?:\.v\d\w*)?(?:\.([a-z0-9.-]+))?\/([a-z0-9][a-z0-9.-]*)$/.exec(text.toLowerCase()) ?? [];
  const [, named = []] = WORDS.find(([words, [kind]]) => [...words, `${words[0]}s`, kind?.plural].includes(word)) ?? [];
  const ofGroup = named.filter((kind) => kind.group.startsWith(group));
  const kinds = (ofGroup.length > 0 ? ofGroup : named).filter((kind) => KINDS[verb].includes(kind));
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
