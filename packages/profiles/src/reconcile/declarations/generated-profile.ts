import {
  ClusterDeployment,
  ClusterProfile,
  ClusterSummary,
  defineIndex,
  isOwnedBy,
  progressing,
  sameJson,
  ServiceTemplateChain,
  STATE_ANNOTATION,
  titleOf,
  wait,
} from '@beachhead/core';
import type { Failure, Kind, KubeObject, ReadOptions } from '@beachhead/core';
import { pauseOf } from '../../clusters/cluster-api.ts';
import { isGeneratedFrom, profileNameFor } from '../../generate/cluster-profile-for.ts';
import type { GenerationInputs } from '../../generate/declared.ts';
import { generateProfile, type Generation } from '../../generate/generate-profile.ts';
import { leavesOnlyOnMismatch } from '../../generate/k0rdent/k0rdent-declaration.ts';
import { pausePatchFor } from '../../profile/controls.ts';
import type { Lookup } from '../../profile/profile-spec.ts';
import { HMC, type AnyDeclaration, type AnyTemplate, type ServiceApi } from '../../templates/service-apis.ts';
import type { WritingHub, WritingPass } from '../writing-pass.ts';

/** The declarations of one API group. */
export interface DeclarationGroup {
  api: ServiceApi;
  systemNamespace: string;
  managedElsewhere?: (object: KubeObject, pass: WritingPass) => Promise<Failure | undefined>;
}

const summariesByProfile = defineIndex(ClusterSummary, ({ metadata }) => {
  const profile = metadata.labels?.['projectsveltos.io/cluster-profile-name'];
  return profile ? [profile] : [];
});

const chainsByNamespace = defineIndex(ServiceTemplateChain, ({ metadata }) => [metadata.namespace ?? '']);

// Each new user of a template changes its `usedBy`, which would otherwise wake all the others.
const TEMPLATE_CHANGES: ReadOptions<KubeObject> = {
  wakeOn(before, after) {
    const facts = ({ metadata, status }: AnyTemplate): unknown => [
      metadata.generation,
      metadata.annotations?.[STATE_ANNOTATION],
      {
        ...status,
        usedBy: undefined,
        config: undefined,
        sourceStatus: status?.sourceStatus && { ...status.sourceStatus, artifact: undefined },
      },
    ];
    return !sameJson(facts(before as AnyTemplate), facts(after as AnyTemplate));
  },
};

const SELECTION_CHANGES: ReadOptions<KubeObject> = {
  wakeOn: (before, after) =>
    before.metadata.deletionTimestamp !== after.metadata.deletionTimestamp ||
    !sameJson(before.metadata.labels, after.metadata.labels),
};

/** Writes the profile of a declaration, and returns it as stored. */
export async function applyProfile(
  source: AnyDeclaration,
  group: DeclarationGroup,
  pass: WritingPass,
  { skipSteps }: Pick<GenerationInputs, 'skipSteps'> = {},
): Promise<Generation> {
  const { hub } = pass;
  const { api, systemNamespace } = group;
  const stored = await passOnPause(hub, ClusterProfile, source, await storedProfileOf(source, pass));
  const pause = pauseOf(source);
  if (pause && !stored) throw pause;
  const lookup: Lookup = <T extends KubeObject>(kind: Kind<T>, name: KubeObject['metadata']) =>
    kind.kind === ClusterProfile.kind && name.name === profileNameFor(source)
      ? (stored as T | undefined)
      : hub.get<T>(kind, name, kind.kind === api.template.kind ? TEMPLATE_CHANGES : undefined);
  const selectsDeployments = api !== HMC && !source.metadata.namespace && hub.serves(ClusterDeployment);
  const generation = generateProfile(source, {
    systemNamespace,
    skipSteps,
    lookup,
    chains: api === HMC ? hub.find(chainsByNamespace, source.metadata.namespace ?? systemNamespace) : [],
    deployments: selectsDeployments ? hub.list<ClusterDeployment>(ClusterDeployment, SELECTION_CHANGES) : undefined,
    summaries: stored && summariesOf(stored, hub),
  });
  const profile = await hub.apply(ClusterProfile, generation.profile);
  return { ...generation, profile: pause ? profile : await endPause(hub, ClusterProfile, profile) };
}

/**
 * A controller's `managedElsewhere`. It pauses a profile that was generated earlier, so that two controllers never
 * deploy the same service.
 */
export async function yieldProfile(
  source: AnyDeclaration,
  group: DeclarationGroup,
  pass: WritingPass,
): Promise<Failure | undefined> {
  const elsewhere = await group.managedElsewhere?.(source, pass);
  const profile = elsewhere && pass.hub.get(ClusterProfile, { name: profileNameFor(source) });
  const patch = profile && isGeneratedFrom(profile, source) && pausePatchFor(profile, true);
  if (profile && patch) await pass.hub.patch(ClusterProfile, profile, patch);
  return elsewhere;
}

/**
 * Deletes a declaration's profile, and throws until it is gone. The deployer's finalizer keeps the profile until its
 * releases are uninstalled.
 */
export async function removeProfile(
  source: AnyDeclaration,
  pass: WritingPass,
  obstacleOf?: (profile: ClusterProfile) => Failure | undefined,
): Promise<void> {
  const profile = await storedProfileOf(source, pass);
  if (!profile || !isGeneratedFrom(profile, source)) return;
  const pause = profile.metadata.deletionTimestamp ? undefined : pauseOf(source);
  if (pause) {
    await passOnPause(pass.hub, ClusterProfile, source, profile);
    throw pause;
  }
  if (!profile.metadata.deletionTimestamp && leavesOnlyOnMismatch(source)) {
    await pass.hub.patch(ClusterProfile, profile, { spec: { stopMatchingBehavior: 'WithdrawPolicies' } });
  }
  await pass.hub.delete(ClusterProfile, profile);

  const waiting = `waiting for the releases of ${titleOf(profile)} to be uninstalled`;
  const failure = obstacleOf?.(profile);
  throw failure && !failure.progressing ? wait(failure.reason, `${waiting}: ${failure.message}`) : progressing(waiting);
}

/** A profile's summaries, without any left over from an earlier profile of the same name. */
export function summariesOf(profile: ClusterProfile, hub: WritingHub): ClusterSummary[] {
  return hub
    .find(summariesByProfile, profile.metadata.name)
    .filter((summary) => !summary.metadata.ownerReferences?.length || isOwnedBy(summary, profile));
}

/**
 * The profile with the name that this declaration's would have, whoever made it. A cache miss is checked with the API
 * server, since it leads to overwriting that name or removing the declaration's finalizer.
 */
async function storedProfileOf(
  source: AnyDeclaration,
  { hub, signal }: WritingPass,
): Promise<ClusterProfile | undefined> {
  const name = { name: profileNameFor(source) };
  return hub.get(ClusterProfile, name) ?? (await hub.client.get(ClusterProfile, name, { signal }));
}

/**
 * Pauses a declaration's profile if the declaration is paused, since the profile would otherwise go on following
 * clusters and their labels. Returns the profile as stored afterwards.
 */
export async function passOnPause<T extends ClusterProfile | undefined>(
  hub: WritingHub,
  kind: Kind<ClusterProfile>,
  source: KubeObject,
  profile: T,
): Promise<T | ClusterProfile> {
  const patch = profile && isGeneratedFrom(profile, source) && pauseOf(source) && pausePatchFor(profile, true);
  return profile && patch ? hub.patch(kind, profile, patch) : profile;
}

/** Call this only once the profile is up to date, or the deployer would act on its spec from before the pause. */
export async function endPause(
  hub: WritingHub,
  kind: Kind<ClusterProfile>,
  profile: ClusterProfile,
): Promise<ClusterProfile> {
  const patch = pausePatchFor(profile, false);
  return patch ? hub.patch(kind, profile, patch) : profile;
}
