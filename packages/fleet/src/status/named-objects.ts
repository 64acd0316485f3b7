import { CapiCluster, ClusterProfile, findCondition, keyOf, Profile, stateOf, SveltosCluster } from '@beachhead/core';
import { resourceNameOf, type Kind, type KubeObject, type ObjectName } from '@beachhead/core';
import { rolloutPolicyOf, rolloutStateOf, SERVICE_APIS, targetsCluster } from '@beachhead/profiles';
import type { AnyProfile, RolloutState } from '@beachhead/profiles';
import { placeOf, type Snapshot } from '../hub/snapshot.ts';
import type { FleetCluster } from './clusters.ts';
import { declarationTitleOf } from './declarations.ts';
import { fleetDeclarationsOf } from './fleet-declarations.ts';
import { notActedOn, statusFailureFrom, type SelectorDeclaration, type StatusFailure } from './placement.ts';

/** A declaration, a profile or a cluster that was named as `KIND/NAME`. */
export interface NamedObject {
  kind: Kind;
  object: KubeObject;
  title: string;
  /** Set for a MultiClusterService or a HelmChartProxy. */
  origin?: SelectorDeclaration;
  /** The message of its Stalled condition, if that is current. */
  stall?: string;
}

/** The overall state of an object for many clusters. Its clusters can all be deployed before it is Ready. */
export interface DeclarationReport {
  title: string;
  state: 'Ready' | StatusFailure['state'];
  /** Whether only an edit or a retry can end its failure. */
  stalled: boolean;
  reason?: string;
  message?: string;
  rollout?: Omit<RolloutState, 'ticket'>;
}

type DeclarationState = Omit<DeclarationReport, 'title' | 'stalled' | 'rollout'>;

const CLUSTER_KINDS: Kind[] = [SveltosCluster, CapiCluster];
const ONE_CLUSTER_KINDS: Kind[] = SERVICE_APIS.map(({ oneCluster }) => oneCluster);
const PROFILE_KINDS: Kind[] = [ClusterProfile, Profile];

const STATES_BY_PHASE: Record<RolloutState['phase'], DeclarationReport['state']> = {
  Progressing: 'Pending',
  Soaking: 'Pending',
  AwaitingApproval: 'Held',
  Blocked: 'Held',
  Halted: 'Failed',
  RollingBack: 'Failed',
  RolledBack: 'Failed',
  Complete: 'Ready',
};

/**
 * The objects with this name, of the first kind that has any, or else why there is none. With no namespace, it looks in
 * all.
 */
export function objectsNamed(
  { kinds, name }: { kinds: readonly Kind[]; name: string },
  snapshot: Snapshot,
  namespace: string | undefined,
): { objects: NamedObject[]; absence?: string } {
  const isIt = ({ metadata }: KubeObject): boolean =>
    metadata.name === name && (!metadata.namespace || !namespace || metadata.namespace === namespace);
  const kind = kinds.find((one) => snapshot.list(one).some(isIt));
  if (kind) {
    const origins = fleetDeclarationsOf(snapshot);
    const objects = snapshot.list(kind).filter(isIt);
    return { objects: objects.map((object) => namedObjectOf(kind, object, origins)) };
  }
  const hidden = kinds.find((one) => !snapshot.sees(one, namespace));
  if (hidden) return { objects: [], absence: `you may not list ${resourceNameOf(hidden)}. Name clusters instead.` };
  const place = kinds[0]?.namespaced ? ` in ${placeOf(namespace)}${namespace ? '. Name another with -n' : ''}` : '';
  const words = [...new Set(kinds.map((one) => one.kind))].join(' or ');
  return { objects: [], absence: `there is no ${words} "${name}"${place}.` };
}

function namedObjectOf(kind: Kind, object: KubeObject, origins: readonly SelectorDeclaration[]): NamedObject {
  const title = declarationTitleOf(object);
  const { fresh, conditions } = stateOf(kind, object);
  const stalled = findCondition(conditions, 'Stalled');
  const stall = fresh && stalled?.status === 'True' ? stalled.message : undefined;
  return { kind, object, title, origin: origins.find((origin) => origin.title === title), stall };
}

/** A cluster with only what an object asks of it. Undefined if the object does not reach it. */
export function shareOf(named: NamedObject, cluster: FleetCluster, snapshot: Snapshot): FleetCluster | undefined {
  const { kind, object, title, origin } = named;
  if (CLUSTER_KINDS.includes(kind)) return keyOf(cluster) === keyOf(object.metadata) ? cluster : undefined;
  const declarations = cluster.declarations.filter((one) => one === object);
  const placements = cluster.placements.filter(({ service, profileTitle }) =>
    [service.declaredBy, profileTitle].includes(title),
  );
  // The object still reaches a cluster that it selects, even if its last service was just removed from there.
  const selects = (one: KubeObject): boolean =>
    PROFILE_KINDS.includes(kind) ? targetsCluster(object as AnyProfile, one) : (origin?.selects(one) ?? false);
  const reached = declarations.length + placements.length > 0 || registered(cluster, snapshot).some(selects);
  return reached ? { ...cluster, declarations, placements } : undefined;
}

/**
 * Undefined for an object that is about one cluster, since the cluster's report covers it. With only `some` of its
 * clusters chosen, it counts as Ready once it has been reconciled: the rest of its rollout may be waiting for this very
 * user.
 */
export function declarationReportOf(
  named: NamedObject,
  snapshot: Snapshot,
  { some }: { some: boolean },
): DeclarationReport | undefined {
  const { kind, object, title, origin, stall } = named;
  if ([...CLUSTER_KINDS, ...ONE_CLUSTER_KINDS].includes(kind)) return undefined;
  const isProfile = PROFILE_KINDS.includes(kind);
  const profile = isProfile ? (object as AnyProfile) : generatedFrom(origin, snapshot);
  const state = profile && rolloutStateOf(profile);
  const rollout = state && { phase: state.phase, stage: state.stage, message: state.message };

  const { fresh, ready } = stateOf(kind, object);
  const currentState = (): DeclarationState => {
    if (object.metadata.deletionTimestamp) return pending(`${title} is being deleted`);
    if (stall) return { state: 'Failed', reason: ready?.reason, message: stall };
    // Without a rollout, its summaries alone show whether it is deployed, also under Sveltos.
    if (isProfile && !rolloutPolicyOf(object as AnyProfile)) return { state: 'Ready' };
    if (!fresh || !ready) return pending(notActedOn(isProfile ? 'profile-deployer' : 'profile-generator', title));
    if (some) return { state: 'Ready' };
    if (ready.reason === 'DryRun') return statusFailureFrom(ready);
    if (rollout && rollout.phase !== 'Complete') {
      return { state: STATES_BY_PHASE[rollout.phase], reason: rollout.phase, message: rollout.message };
    }
    return ready.status === 'True' || ready.reason === 'Paused' ? { state: 'Ready' } : statusFailureFrom(ready);
  };
  const current = currentState();
  return { title, ...current, stalled: stall !== undefined || current.reason === 'RolledBack', rollout };
}

function generatedFrom(origin: SelectorDeclaration | undefined, snapshot: Snapshot): AnyProfile | undefined {
  const profiles = [...snapshot.list(ClusterProfile), ...snapshot.list(Profile)];
  return profiles.find((profile) => declarationTitleOf(profile) === origin?.profileTitle);
}

function registered(name: ObjectName, snapshot: Snapshot): KubeObject[] {
  return CLUSTER_KINDS.flatMap((kind) => snapshot.get(kind, name) ?? []);
}

function pending(message: string): DeclarationState {
  return { state: 'Pending', reason: 'Progressing', message };
}
