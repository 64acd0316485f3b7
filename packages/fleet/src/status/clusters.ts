import {
  CapiCluster,
  ClusterProfile,
  ClusterSummary,
  groupBy,
  keyOf,
  Profile,
  SveltosCluster,
  titleOf,
} from '@beachhead/core';
import type { KubeObject, ObjectName } from '@beachhead/core';
import {
  abandonmentOf,
  clusterOfSummary,
  isGeneratedFrom,
  namedClustersOf,
  outageIn,
  pauseOf,
  profileNameFor,
  SERVICE_APIS,
  targetClusterOf,
  targetsCluster,
} from '@beachhead/profiles';
import type { AnyProfile, ClusterDeclaration } from '@beachhead/profiles';
import { Memo, type Snapshot } from '../hub/snapshot.ts';
import { byName } from '../text/phrases.ts';
import { clusterDeclarationsIn } from './declarations.ts';
import { declaredServices } from './declared-services.ts';
import { fleetDeclarationsOf, placementsOfDeclaration } from './fleet-declarations.ts';
import { statusFailureFrom, type PlacedService, type StatusFailure } from './placement.ts';
import { profileReleases, profileTitleOf } from './profile-releases.ts';

/** A cluster that is registered, or that something asks for. */
export interface FleetCluster extends RegistrationReport {
  namespace: string;
  name: string;
  /** When it last answered, if it no longer does. */
  lastSeen?: string;
  /** Its ManagedCluster and its ClusterDeployment, if it has them. */
  declarations: ClusterDeclaration[];
  placements: PlacedService[];
}

/** Cached by the summary or the declaration that they were derived from. */
const placed = new Memo<PlacedService[]>();

export interface RegistrationReport {
  /** Such as `SveltosCluster default/dev`. Undefined if it is not registered, or may not be read. */
  title?: string;
  kubernetesVersion?: string;
  /** Its SveltosCluster, if that is in pull mode. */
  pulling?: SveltosCluster;
  outage?: StatusFailure;
  /** Why it is paused. */
  pause?: string;
}

/** The clusters of one namespace, or of all, in the order of their names. */
export function clustersOf(snapshot: Snapshot, scope: string | undefined): FleetCluster[] {
  const profiles = [...snapshot.list(ClusterProfile), ...snapshot.list(Profile)];
  const profilesByTitle = new Map(profiles.map((profile) => [titleOf(profile), profile]));
  const allDeclarations = clusterDeclarationsIn(snapshot);
  const declared = groupBy(allDeclarations, ({ metadata }) => keyOf(metadata));
  const generated = new Map(
    allDeclarations.flatMap((declaration) => {
      const profile = snapshot.get(ClusterProfile, { name: profileNameFor(declaration) });
      return profile && isGeneratedFrom(profile, declaration) ? [[declaration, profile]] : [];
    }),
  );
  const declaredProfiles = new Set(generated.values());
  const others = profiles.filter((profile) => !declaredProfiles.has(profile));
  const templates = groupBy(
    SERVICE_APIS.flatMap(({ template }): readonly KubeObject[] => snapshot.list(template)),
    ({ metadata }) => metadata.namespace ?? '',
  );
  const origins = new Map(fleetDeclarationsOf(snapshot).map((origin) => [origin.profileTitle, origin]));

  const summaries = groupBy(snapshot.list(ClusterSummary), (summary) => keyOf(clusterOfSummary(summary)));
  const objects: KubeObject[] = [...allDeclarations, ...snapshot.list(SveltosCluster), ...snapshot.list(CapiCluster)];
  const names = [
    ...objects.map(({ metadata }) => metadata),
    ...snapshot.list(ClusterSummary).map(clusterOfSummary),
    ...others.flatMap(namedClustersOf),
  ];

  return [...new Map(names.map((name) => [keyOf(name), name]))]
    .filter(([, { namespace }]) => (scope ?? namespace) === namespace)
    .sort(([a], [b]) => byName(a, b))
    .map(([key, { namespace = '', name }]) => {
      const own = summaries.get(key) ?? [];
      const declarations = declared.get(key) ?? [];
      const summaryOf = new Map(own.map((summary) => [profileTitleOf(summary), summary]));
      const registered = registeredAs({ namespace, name }, snapshot);
      const labels = registered[0]?.metadata.labels;
      const selecting = [...origins.values()].filter((origin) => registered.some((one) => origin.selects(one)));
      const titles = new Set([
        ...selecting.map(({ profileTitle }) => profileTitle),
        ...others.filter((profile) => asksFor(profile, { namespace, name }, registered)).map(titleOf),
        ...summaryOf.keys(),
      ]);
      for (const declaration of declarations) titles.delete(`${ClusterProfile.kind} ${profileNameFor(declaration)}`);
      const placements = [
        ...declarations.flatMap((declaration) => {
          const inputs = [generated.get(declaration), ...own, ...(templates.get(namespace) ?? [])];
          return placed.of(declaration, inputs, () => declaredServices(declaration, own, snapshot));
        }),
        ...[...titles].flatMap((title) => {
          if (!title) return [];
          const origin = origins.get(title);
          const [profile, summary] = [profilesByTitle.get(title), summaryOf.get(title)];
          const selected = origin !== undefined && selecting.includes(origin);
          return placed.of(summary, [profile, origin?.object, selected, labels], () => {
            const releases = profileReleases(title, profile, summary, labels, { namespace, name });
            return origin
              ? placementsOfDeclaration(origin, selected, releases, labels, origin.troubleOn?.(key))
              : releases;
          });
        }),
      ];
      const records = [snapshot.get(SveltosCluster, { namespace, name }), ...own];
      const lastSeen = records.map((one) => one && outageIn(one)?.lastSeen).find(Boolean);
      return {
        namespace,
        name,
        ...registrationReportOf({ namespace, name }, snapshot, own),
        lastSeen,
        declarations,
        placements,
      };
    });
}

function registeredAs(name: ObjectName, snapshot: Snapshot): KubeObject[] {
  return [snapshot.get(SveltosCluster, name), snapshot.get(CapiCluster, name)].flatMap((cluster) =>
    cluster && !abandonmentOf(cluster) ? cluster : [],
  );
}

function asksFor(profile: AnyProfile, name: ObjectName, registered: readonly KubeObject[]): boolean {
  if (profile.metadata.deletionTimestamp) return false;
  return (
    registered.some((cluster) => targetsCluster(profile, cluster)) ||
    namedClustersOf(profile).some((named) => keyOf(named) === keyOf(name))
  );
}

export function registrationReportOf(
  name: ObjectName,
  snapshot: Snapshot,
  summaries: readonly ClusterSummary[],
): RegistrationReport {
  const { reference, version, failure } = targetClusterOf(
    name,
    undefined,
    (kind, wanted) => snapshot.get(kind, wanted),
    summaries,
  );
  if (reference) {
    const sveltos = snapshot.get(SveltosCluster, name);
    const pulling = sveltos?.spec?.pullMode ? sveltos : undefined;
    // An agent's outage has a more specific reason than the generator's ClusterUnavailable.
    const absence = failure?.reason === 'ClusterUnavailable' && pulling ? outageIn(pulling)?.reason : undefined;
    const outage = failure && statusFailureFrom({ reason: absence ?? failure.reason, message: failure.message });
    const object = sveltos ?? snapshot.get(CapiCluster, name);
    const pause = object && pauseOf(object)?.message;
    return { title: `${reference.kind} ${keyOf(name)}`, kubernetesVersion: version, pulling, outage, pause };
  }
  if (!snapshot.sees(SveltosCluster, name.namespace) || !snapshot.sees(CapiCluster, name.namespace)) return {};
  const message = `there is no SveltosCluster or Cluster API Cluster ${keyOf(name)}. Register it with "beachhead cluster add" or "beachhead cluster join".`;
  return { outage: { state: 'Failed', reason: 'ClusterNotFound', message } };
}
