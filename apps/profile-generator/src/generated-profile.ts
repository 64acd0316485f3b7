import { ClusterProfile, ClusterSummary, defineIndex, HelmChart, HelmRepository, isOwnedBy } from '@beachhead/core';
import { CapiCluster, progressing, sameJson, ServiceTemplate, ServiceTemplateChain } from '@beachhead/core';
import { SveltosCluster, titleOf, wait } from '@beachhead/core';
import type { Failure, Hub, Kind, KubeObject, Pass, ReadOptions } from '@beachhead/core';
import { generateProfile, isGeneratedFrom, pauseOf, profileNameFor } from '@beachhead/profiles';
import type { Declaration, Generation, Lookup } from '@beachhead/profiles';
import { endPause, passOnPause } from './pause.ts';

export const SERVICES_FINALIZER = 'beachhead.dev/services';

/** What a pass over a ManagedCluster or MultiClusterService reads. */
export const SERVICE_INPUTS: readonly Kind[] = [
  ...[ServiceTemplate, ServiceTemplateChain, HelmChart, HelmRepository],
  ...[SveltosCluster, CapiCluster, ClusterProfile, ClusterSummary],
];

const summariesByProfile = defineIndex(ClusterSummary, ({ metadata }) => {
  const profile = metadata.labels?.['projectsveltos.io/cluster-profile-name'];
  return profile ? [profile] : [];
});

const chainsByNamespace = defineIndex(ServiceTemplateChain, ({ metadata }) => [metadata.namespace ?? '']);

// Each new user of a template changes its `usedBy`, which would otherwise wake all the others.
const TEMPLATE_CHANGES: ReadOptions<KubeObject> = {
  wakeOn(before, after) {
    const facts = ({ metadata, status }: ServiceTemplate): unknown => [
      metadata.generation,
      {
        ...status,
        usedBy: undefined,
        config: undefined,
        sourceStatus: status?.sourceStatus && { ...status.sourceStatus, artifact: undefined },
      },
    ];
    return !sameJson(facts(before as ServiceTemplate), facts(after as ServiceTemplate));
  },
};

/** Writes the profile of a declaration, and gives it as it is stored. */
export async function applyProfile(source: Declaration, systemNamespace: string, pass: Pass): Promise<Generation> {
  const { hub } = pass;
  const stored = await passOnPause(hub, ClusterProfile, source, await storedProfileOf(source, pass));
  const pause = pauseOf(source);
  if (pause && !stored) throw pause;
  const lookup: Lookup = <T extends KubeObject>(kind: Kind<T>, name: KubeObject['metadata']) =>
    kind.kind === ClusterProfile.kind
      ? (stored as T | undefined)
      : hub.get<T>(kind, name, kind.kind === ServiceTemplate.kind ? TEMPLATE_CHANGES : undefined);
  const generation = generateProfile(source, {
    systemNamespace,
    lookup,
    chains: hub.find(chainsByNamespace, source.metadata.namespace ?? systemNamespace),
    summaries: stored && summariesOf(stored, hub),
  });
  const profile = await hub.apply(ClusterProfile, generation.profile);
  return { ...generation, profile: pause ? profile : await endPause(hub, ClusterProfile, profile) };
}

/** The deployer holds the profile until its releases are uninstalled, so waiting for the profile is waiting for them. */
export async function removeProfile(
  source: Declaration,
  pass: Pass,
  obstacleOf: (profile: ClusterProfile) => Failure | undefined,
): Promise<void> {
  const profile = await storedProfileOf(source, pass);
  if (!profile || !isGeneratedFrom(profile, source)) return;
  const pause = profile.metadata.deletionTimestamp ? undefined : pauseOf(source);
  if (pause) {
    await passOnPause(pass.hub, ClusterProfile, source, profile);
    throw pause;
  }
  await pass.hub.delete(ClusterProfile, profile);

  const waiting = `waiting for the releases of ${titleOf(profile)} to be uninstalled`;
  const failure = obstacleOf(profile);
  throw failure && !failure.progressing ? wait(failure.reason, `${waiting}: ${failure.message}`) : progressing(waiting);
}

/** One left over from an earlier profile of the same name does not count. */
export function summariesOf(profile: ClusterProfile, hub: Hub): ClusterSummary[] {
  return hub
    .find(summariesByProfile, profile.metadata.name)
    .filter((summary) => !summary.metadata.ownerReferences?.length || isOwnedBy(summary, profile));
}

/**
 * The profile that has the name a declaration's would have, whoever made it. A miss in the cache is checked with the
 * server, since what follows from it is to write over that name, or to let the declaration go.
 */
async function storedProfileOf(source: Declaration, { hub, signal }: Pass): Promise<ClusterProfile | undefined> {
  const name = { name: profileNameFor(source) };
  return hub.get(ClusterProfile, name) ?? (await hub.client.get(ClusterProfile, name, { signal }));
}
