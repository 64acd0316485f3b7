import {
  ClusterDeployment,
  ClusterProfile,
  findCondition,
  HelmChartProxy,
  keyOf,
  matchesSelector,
  Profile,
  stateOf,
  titleOf,
} from '@beachhead/core';
import type { K0rdentMultiClusterService, KubeObject, State } from '@beachhead/core';
import {
  apiOf,
  clustersSelectedBy,
  hasTerms,
  HMC,
  isDisabledOn,
  isHeldByCaaph,
  profileNameFor,
  proxyMetadataFor,
  releaseKeyOf,
} from '@beachhead/profiles';
import type { FleetDeclaration as MultiClusterService } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import { declarationStateOf, declarationTitleOf, multiClusterServicesIn } from './declarations.ts';
import { statusOf, wantedServicesOf } from './declarations.ts';
import { isSettled, notActedOn, statusFailureFrom } from './placement.ts';
import type { PlacedService, SelectorDeclaration, StatusFailure } from './placement.ts';

export function fleetDeclarationsOf(snapshot: Snapshot): SelectorDeclaration[] {
  const proxies = snapshot.list(HelmChartProxy).filter((one) => !isHeldByCaaph(one));
  return [
    ...multiClusterServicesIn(snapshot).map((one) =>
      apiOf(one) === HMC ? ofService(one) : ofK0rdentService(one as K0rdentMultiClusterService, snapshot),
    ),
    ...proxies.map(ofProxy),
  ];
}

/** Attributes a generated profile's placements to its declaration, and adds the services that it does not list yet. */
export function placementsOfDeclaration(
  origin: SelectorDeclaration,
  selected: boolean,
  generated: PlacedService[],
  labels?: Record<string, string>,
  troubleHere?: StatusFailure,
): PlacedService[] {
  const placements = new Map(generated.map((one) => [`${one.service.namespace}/${one.service.name}`, one]));
  const enabled = origin.services.filter(({ settings }) => selected && !isDisabledOn(settings, labels));
  const listed = new Map(enabled.map((entry) => [releaseKeyOf(entry), entry]));
  for (const [key, { releaseName: name, releaseNamespace: namespace }] of listed) {
    if (placements.has(key)) continue;
    const { profileTitle, profile, summary, reports } = generated[0] ?? {
      profileTitle: origin.profileTitle,
      reports: { fresh: false, releases: [] },
    };
    const service = { name, namespace, declaredBy: origin.title, ...(troubleHere ?? unseen(origin.title)) };
    placements.set(key, { service, profileTitle, profile, summary, reports });
  }
  // An intermediate step of a chain, or a broken service's previous entry, is deployed but is not what was asked for.
  const seemsDone = [...placements.values()].every(({ service }) => isSettled(service));
  return [...placements].map(([key, placement]) => {
    const entry = listed.get(key);
    const service = { ...placement.service, declaredBy: origin.title, template: entry?.template };
    return {
      ...placement,
      origin,
      service: { ...service, ...(origin.trouble ?? entry?.trouble ?? (entry && seemsDone ? troubleHere : undefined)) },
    };
  });
}

function ofService(object: MultiClusterService): SelectorDeclaration {
  const { metadata, spec } = object;
  const [status, state] = [statusOf(object), declarationStateOf(object)];
  const { reason = 'Failed' } = state.ready ?? {};
  const { clusterSelector = {} } = spec ?? {};
  const selectsAny = hasTerms(clusterSelector);
  const services = wantedServicesOf(object).map(
    ({ releaseName, releaseNamespace, field, template, failure, overrides, disable }) => {
      const { message } =
        (apiOf(object) === HMC ? status.releases : [])?.find(
          (one) => one.name === releaseName && one.namespace === releaseNamespace,
        ) ?? {};
      const cause = failure ?? (message ? { reason, message } : undefined);
      return {
        releaseName,
        releaseNamespace,
        field,
        template,
        settings: { overrides, disable },
        trouble: cause && statusFailureFrom(cause),
      };
    },
  );
  return {
    ...commonTo(object, state, status.releases ? undefined : state.ready),
    profileTitle: `${ClusterProfile.kind} ${profileNameFor(object)}`,
    services,
    selects: (cluster) => !metadata.deletionTimestamp && selectsAny && fits(clusterSelector, cluster),
  };
}

function ofK0rdentService(object: K0rdentMultiClusterService, snapshot: Snapshot): SelectorDeclaration {
  const selected = new Set(clustersSelectedBy(object, snapshot.list(ClusterDeployment)).map(keyOf));
  const unfinished = object.status?.matchingClusters?.filter(({ deployed }) => !deployed);
  const byCluster = new Map(unfinished?.map((one) => [keyOf({ namespace: one.namespace, name: one.name ?? '' }), one]));
  return {
    ...ofService(object),
    selects: ({ metadata }) => !object.metadata.deletionTimestamp && selected.has(keyOf(metadata)),
    troubleOn(cluster) {
      const { reason, message = `see the status of ${declarationTitleOf(object)}` } = byCluster.get(cluster) ?? {};
      return reason === undefined ? undefined : statusFailureFrom({ reason, message });
    },
  };
}

function ofProxy(object: HelmChartProxy): SelectorDeclaration {
  const { metadata, spec } = object;
  const state = stateOf(HelmChartProxy, object);
  const generated = proxyMetadataFor(object);
  return {
    ...commonTo(object, state, findCondition(state.conditions, 'HelmReleaseProxySpecsUpToDate')),
    profileTitle: titleOf({ kind: Profile.kind, metadata: generated }),
    services: [
      { releaseName: spec.releaseName || generated.name, releaseNamespace: spec.namespace || 'default', field: 'spec' },
    ],
    selects: (cluster) =>
      !metadata.deletionTimestamp &&
      cluster.metadata.namespace === metadata.namespace &&
      fits(spec.clusterSelector, cluster),
  };
}

/** `generation` is the condition that says whether the profile could be written. */
function commonTo(
  object: KubeObject,
  { fresh, ready, conditions }: State,
  generation: State['ready'],
): Pick<SelectorDeclaration, 'object' | 'title' | 'stalled' | 'trouble'> {
  const title = declarationTitleOf(object);
  if (object.metadata.deletionTimestamp) return { object, title, stalled: false };
  if (!fresh || !ready) return { object, title, stalled: false, trouble: unseen(title) };
  const stalled = findCondition(conditions, 'Stalled')?.status === 'True';
  return {
    object,
    title,
    stalled,
    trouble: generation?.status === 'False' ? statusFailureFrom(generation) : undefined,
  };
}

function unseen(title: string): StatusFailure {
  return { state: 'Pending', reason: 'Progressing', message: notActedOn('profile-generator', title) };
}

function fits(selector: Parameters<typeof matchesSelector>[0], { metadata }: KubeObject): boolean {
  try {
    return matchesSelector(selector, metadata.labels);
  } catch {
    // A selector that is not valid stalls its object, which is reported separately.
    return false;
  }
}
