import { CapiCluster, ClusterDeployment, ClusterProfile, HelmChartProxy, ManagedCluster } from '@beachhead/core';
import { K0rdentMultiClusterService, MultiClusterService, Profile, SveltosCluster, type Kind } from '@beachhead/core';

/** The names that kubectl also takes. Where a name has two kinds, it means the first that has such an object. */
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

/** The kinds that `KIND/NAME` can name. */
export const NAMEABLE_KINDS: readonly Kind[] = [...new Set(WORDS.flatMap(([, kinds]) => kinds))];

/** One word for each of these kinds. Kinds that share a word get it once. */
export function wordsFor(wanted: readonly Kind[]): string[] {
  return WORDS.flatMap(([[word = ''], kinds]) => (kinds.some((kind) => wanted.includes(kind)) ? word : []));
}

/** Reads `KIND/NAME`, such as `mcs/ingress` or `multiclusterservices.k0rdent/ingress`. Undefined for any other text. */
export function parseKindName(text: string): { kinds: Kind[]; name: string } | undefined {
  const [, word = '', group = '', name = ''] =
    /^([a-z]+)(?:\.v\d\w*)?(?:\.([a-z0-9.-]+))?\/([a-z0-9][a-z0-9.-]*)$/.exec(text.toLowerCase()) ?? [];
  const [, named] = WORDS.find(([words, [kind]]) => [...words, `${words[0]}s`, kind?.plural].includes(word)) ?? [];
  const ofGroup = named?.filter((kind) => kind.group.startsWith(group));
  return named && { kinds: ofGroup?.length ? ofGroup : named, name };
}
