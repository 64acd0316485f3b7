import { ClusterProfile, findCondition, HelmChartProxy, matchesSelector, MultiClusterService } from '@beachhead/core';
import { Profile, stateOf, titleOf, type EntrySettings, type KubeObject, type State } from '@beachhead/core';
import {
  isDisabledOn,
  profileNameFor,
  proxyMetadataFor,
  releaseKeyOf,
  servicesOf,
  type ReleaseName,
} from '@beachhead/profiles';
import { notActedOn, troubleFrom, type Placement, type Trouble } from './placement.ts';
import type { Snapshot } from './snapshot.ts';

/** A MultiClusterService or a HelmChartProxy: one object that asks for services on many clusters. */
export interface FleetDeclaration {
  title: string;
  /** Of the profile that is generated from it, whether or not that exists yet. */
  profileTitle: string;
  /** Whether it has a failure that only an edit can end. */
  stalled: boolean;
  services: FleetService[];
  /** What keeps the object as a whole from reaching its profile. */
  trouble?: Trouble;
  selects(cluster: KubeObject): boolean;
}

export interface FleetService extends ReleaseName {
  /** Where the object lists it. */
  field: string;
  template?: string;
  settings?: EntrySettings;
  /** What is wrong with its entry, template or chart. */
  trouble?: Trouble;
}

const CAAPH_FINALIZER = 'helmchartproxy.addons.cluster.x-k8s.io';

export function fleetDeclarationsOf(snapshot: Snapshot): FleetDeclaration[] {
  const proxies = snapshot.list(HelmChartProxy).filter((one) => !one.metadata.finalizers?.includes(CAAPH_FINALIZER));
  return [...snapshot.list(MultiClusterService).map(ofService), ...proxies.map(ofProxy)];
}

/** A generated profile's placements as its declaration's, with those that have not reached the profile yet. */
export function declaredBy(
  origin: FleetDeclaration,
  selected: boolean,
  generated: Placement[],
  labels?: Record<string, string>,
): Placement[] {
  const placements = new Map(generated.map((one) => [`${one.service.namespace}/${one.service.name}`, one]));
  const enabled = origin.services.filter(({ settings }) => selected && !isDisabledOn(settings, labels));
  const listed = new Map(enabled.map((entry) => [releaseKeyOf(entry), entry]));
  for (const [key, { releaseName: name, releaseNamespace: namespace }] of listed) {
    if (placements.has(key)) continue;
    const { profileTitle, profile, summary, reports } = generated[0] ?? {
      profileTitle: origin.profileTitle,
      reports: { fresh: false, releases: [] },
    };
    const service = { name, namespace, declaredBy: origin.title, ...unseen(origin.title) };
    placements.set(key, { service, profileTitle, profile, summary, reports });
  }
  return [...placements].map(([key, placement]) => {
    const entry = listed.get(key);
    const service = { ...placement.service, declaredBy: origin.title, template: entry?.template };
    return { ...placement, origin, service: { ...service, ...(origin.trouble ?? entry?.trouble) } };
  });
}

function ofService(object: MultiClusterService): FleetDeclaration {
  const { metadata, spec, status } = object;
  const state = stateOf(MultiClusterService, object);
  const { reason = 'Failed' } = state.ready ?? {};
  const { clusterSelector = {} } = spec ?? {};
  const terms = Object.keys(clusterSelector.matchLabels ?? {}).length + (clusterSelector.matchExpressions?.length ?? 0);
  const services = servicesOf(spec).map(
    ({ releaseName, releaseNamespace, field, template, failure, overrides, disable }) => {
      const { message } =
        status?.releases?.find((one) => one.name === releaseName && one.namespace === releaseNamespace) ?? {};
      const cause = failure ?? (message ? { reason, message } : undefined);
      return {
        releaseName,
        releaseNamespace,
        field,
        template,
        settings: { overrides, disable },
        trouble: cause && troubleFrom(cause),
      };
    },
  );
  return {
    ...commonTo(object, state, status?.releases ? undefined : state.ready),
    profileTitle: `${ClusterProfile.kind} ${profileNameFor(object)}`,
    services,
    selects: (cluster) => !metadata.deletionTimestamp && terms > 0 && fits(clusterSelector, cluster),
  };
}

function ofProxy(object: HelmChartProxy): FleetDeclaration {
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
): Pick<FleetDeclaration, 'title' | 'stalled' | 'trouble'> {
  const title = titleOf(object);
  if (object.metadata.deletionTimestamp) return { title, stalled: false };
  if (!fresh || !ready) return { title, stalled: false, trouble: unseen(title) };
  const stalled = findCondition(conditions, 'Stalled')?.status === 'True';
  return { title, stalled, trouble: generation?.status === 'False' ? troubleFrom(generation) : undefined };
}

function unseen(title: string): Trouble {
  return { state: 'Pending', reason: 'Progressing', message: notActedOn('profile-generator', title) };
}

function fits(selector: Parameters<typeof matchesSelector>[0], { metadata }: KubeObject): boolean {
  try {
    return matchesSelector(selector, metadata.labels);
  } catch {
    // A selector that is not valid stalls its object, which is reported apart.
    return false;
  }
}
