import {
  clip,
  ClusterDeployment,
  K0rdentMultiClusterService,
  keyOf,
  LONGEST_LISTED_MESSAGE,
  progressing,
  SveltosCluster,
  timestamp,
} from '@beachhead/core';
import type {
  Fact,
  Failure,
  Hub,
  K0rdentServiceState,
  ManagedCluster,
  MultiClusterService,
  Outcome,
  StatusOf,
} from '@beachhead/core';
import { entriesOf, featureOf, HUB_CLUSTER, releaseKeyOf } from '@beachhead/profiles';
import type { AnyDeclaration, ClusterRollUp, Generation, K0rdentDeclaration, ServiceRollUp } from '@beachhead/profiles';

/** What a pass has found, beside its outcome. */
export interface StatusInputs<S> {
  generation: Generation;
  statuses: readonly S[];
}

const ALL_MESSAGES = 40_000;
const EXPLAINED_CLUSTERS = 20;

/** Maps to k0rdent's fixed set of states, worst first. */
const STATES = new Map<ServiceRollUp['state'], K0rdentServiceState['state']>([
  ['Failed', 'Failed'],
  ['Conflict', 'Failed'],
  ['Unreachable', 'Pending'],
  ['Held', 'Pending'],
  ['Pending', 'Provisioning'],
  ['Removing', 'Deleting'],
  ['Deployed', 'Deployed'],
]);
const WORST_FIRST = [...STATES.keys()];

const TYPES = { Helm: 'Helm', Kustomize: 'Kustomize', Resources: 'Resource' } as const;

/** By k0rdent's condition, the reasons that make it False. */
const SERVICE_CHECKS = {
  ServicesReferencesValidation: [
    'TemplateNotFound',
    'TemplateInvalid',
    'TemplateDeleted',
    'ChainNotFound',
    'InvalidChain',
  ],
  ServicesDependencyValidation: ['DependencyCycle'],
};

/** The finer states, the reasons and the health have no field in k0rdent's CRDs, so they go in the state annotation. */
export function k0rdentClusterOutcome(
  { status = {}, conditions = [], ...outcome }: Outcome<ManagedCluster>,
  source: AnyDeclaration,
  { generation, statuses }: StatusInputs<ServiceRollUp>,
): Outcome<ClusterDeployment> {
  return {
    ...outcome,
    details: { ...status, services: compact(status.services) },
    status: {
      ...servicesStatusOf(source as ClusterDeployment, generation, statuses),
      ...(status.k8sVersion && { k8sVersion: status.k8sVersion }),
    },
    conditions: [...conditions, tally('ServicesInReadyState', status.deployed), ...checksOf(generation)],
  };
}

export function k0rdentFleetOutcome(
  { status = {}, conditions = [], ...outcome }: Outcome<MultiClusterService>,
  declaration: AnyDeclaration,
  { generation, statuses }: StatusInputs<ClusterRollUp>,
  hub: Hub,
): Outcome<K0rdentMultiClusterService> {
  const source = declaration as K0rdentMultiClusterService;
  const selected = statuses.filter((rollUp) => rollUp.selected);
  const notTakenUp = generation.waiting?.find(({ failure }) => failure.progressing)?.failure;
  return {
    ...outcome,
    details: { ...status, services: compact(status.services), releases: compact(status.releases) },
    status: {
      ...servicesStatusOf(source, generation, worstOfEach(selected)),
      matchingClusters: matchingClustersOf(source, selected),
      rollout: status.rollout,
    },
    conditions: [
      ...conditions,
      tally('ClusterInReadyState', status.deployed),
      ...checksOf(generation),
      check('MultiClusterServiceDependencyValidation', undefined),
      check('MultiClusterServiceDependencyReady', notTakenUp ?? undeployedDependencyOf(source, selected, hub)),
    ],
  };
}

function undeployedDependencyOf(
  { spec }: K0rdentMultiClusterService,
  statuses: readonly ClusterRollUp[],
  hub: Hub,
): Failure | undefined {
  const selected = new Set(statuses.map(({ cluster }) => keyOf(cluster)));
  for (const name of spec.dependsOn ?? []) {
    const behind = hub
      .get(K0rdentMultiClusterService, { name })
      ?.status?.matchingClusters?.flatMap((one) => (one.deployed ? [] : keyOf({ ...one, name: one.name ?? '' })))
      .find((key) => selected.has(key));
    if (behind) return progressing(`MultiClusterService ${name} is not deployed on cluster ${behind}`);
  }
  return undefined;
}

/** Clears the services' statuses, which were for a spec that may since have changed. */
export function k0rdentFailureOutcome<T extends AnyDeclaration>(
  { conditions = [] }: Outcome<T>,
  source: T,
  failure: Failure,
): Outcome<T> {
  const isOfDependency = failure.reason.startsWith('Dependency');
  const ofFleet = source.metadata.namespace ? {} : { matchingClusters: undefined, rollout: undefined };
  return {
    details: undefined,
    status: { services: undefined, servicesUpgradePaths: undefined, ...ofFleet } as StatusOf<T>,
    conditions: [...conditions, ...(isOfDependency ? [check('MultiClusterServiceDependencyValidation', failure)] : [])],
  };
}

/** Shortens the messages, so that the annotation stays small however many services fail. */
function compact<T extends { message?: string; healthMessage?: string }>(items: readonly T[] = []): T[] {
  const texts = items.flatMap(({ message, healthMessage }) => [message, healthMessage]).filter(Boolean);
  const short = (text: string | undefined): string | undefined =>
    text && clip(text, Math.floor(ALL_MESSAGES / texts.length));
  return items.map((item) => ({
    ...item,
    conditions: undefined,
    message: short(item.message),
    healthMessage: short(item.healthMessage),
  }));
}

function servicesStatusOf(
  source: K0rdentDeclaration,
  { services, profile }: Generation,
  statuses: readonly ServiceRollUp[],
): StatusOf<K0rdentDeclaration> {
  const features = new Map(entriesOf(profile).map((entry) => [releaseKeyOf(entry), featureOf(entry)]));
  const states = statuses.map((rollUp): K0rdentServiceState => {
    const { releaseName: name, releaseNamespace: namespace, failure } = rollUp;
    const before = source.status?.services?.find((one) => one.name === name && one.namespace === namespace);
    const service = services.find((one) => releaseKeyOf(one) === releaseKeyOf(rollUp));
    const feature = features.get(releaseKeyOf(rollUp));
    const state = STATES.get(rollUp.state) ?? 'Pending';
    return {
      ...{ name, namespace, state, template: rollUp.template ?? before?.template ?? '' },
      type: feature ? TYPES[feature] : (before?.type ?? 'Helm'),
      version: (feature === 'Helm' && rollUp.version) || service?.templateVersion,
      failureMessage: failure && !failure.progressing ? clip(failure.message, LONGEST_LISTED_MESSAGE) : undefined,
      lastStateTransitionTime: before?.state === state ? before.lastStateTransitionTime : timestamp(),
    };
  });
  const paths = services.flatMap(({ releaseName: name, releaseNamespace: namespace, template, upgradePaths }) =>
    upgradePaths
      ? { name, namespace, template, availableUpgrades: upgradePaths.map((versions) => ({ versions })) }
      : [],
  );
  return {
    services: states,
    servicesUpgradePaths: paths.length > 0 ? paths : undefined,
    profile: profile.metadata.name,
  };
}

function worstOfEach(clusters: readonly ClusterRollUp[]): ServiceRollUp[] {
  const worst = new Map<string, ServiceRollUp>();
  for (const rollUp of clusters.flatMap(({ services }) => services)) {
    const known = worst.get(releaseKeyOf(rollUp));
    if (known && WORST_FIRST.indexOf(known.state) <= WORST_FIRST.indexOf(rollUp.state)) continue;
    worst.set(releaseKeyOf(rollUp), rollUp);
  }
  return [...worst.values()];
}

function matchingClustersOf(
  { spec, status }: K0rdentMultiClusterService,
  statuses: readonly ClusterRollUp[],
): StatusOf<K0rdentMultiClusterService>['matchingClusters'] {
  const before = new Map(status?.matchingClusters?.map((one) => [keyOf({ ...one, name: one.name ?? '' }), one]));
  return statuses.map(({ cluster, state, failure }, index) => {
    const isHub = spec.serviceSpec?.provider?.selfManagement && keyOf(cluster) === keyOf(HUB_CLUSTER);
    const { apiVersion, kind } = isHub ? SveltosCluster : ClusterDeployment;
    const [deployed, was] = [state === 'Deployed', before.get(keyOf(cluster))];
    return {
      ...{ apiVersion, kind, namespace: cluster.namespace, name: cluster.name, deployed, regional: false },
      reason: failure?.reason,
      message: failure && index < EXPLAINED_CLUSTERS ? clip(failure.message, LONGEST_LISTED_MESSAGE) : undefined,
      lastTransitionTime: (was?.deployed === deployed && was.lastTransitionTime) || timestamp(),
    };
  });
}

/** k0rdent prints the message, such as `2/3`, as a column. */
function tally(type: string, message = '0/0'): Fact {
  const [ready, total] = message.split('/');
  return {
    type,
    status: ready === total ? 'True' : 'False',
    reason: ready === total ? 'Succeeded' : 'Progressing',
    message,
  };
}

function checksOf({ services }: Generation): Fact[] {
  return Object.entries(SERVICE_CHECKS).map(([type, reasons]) =>
    check(type, services.find(({ failure }) => reasons.includes(failure?.reason ?? ''))?.failure),
  );
}

function check(type: string, failure: Failure | undefined): Fact {
  if (!failure) return { type, status: 'True', reason: 'Succeeded', message: '' };
  return { type, status: 'False', reason: failure.reason, message: clip(failure.message, LONGEST_LISTED_MESSAGE) };
}
