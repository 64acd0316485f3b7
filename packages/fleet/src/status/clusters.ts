import {
  CapiCluster,
  ClusterProfile,
  ClusterSummary,
  groupBy,
  keyOf,
  Profile,
  SveltosCluster,
  titleOf,
  type KubeObject,
  type ObjectName,
} from '@beachhead/core';
import {
  abandonmentOf,
  clusterOfSummary,
  isGeneratedFrom,
  namedClustersOf,
  outageIn,
  profileNameFor,
  SERVICE_APIS,
  targetsCluster,
  type AnyProfile,
  type ClusterDeclaration,
} from '@beachhead/profiles';
import { Memo } from '../hub/memo.ts';
import { byName } from '../text/name-order.ts';
import { clusterDeclarationsIn } from './declarations.ts';
import { declaredServices } from './declared-services.ts';
import { declaredBy, fleetDeclarationsOf } from './fleet-declarations.ts';
import { type Placement } from './placement.ts';
import { profileReleases, profileTitleOf } from './profile-releases.ts';
import { type Registration, registrationOf } from './registration.ts';
import { type Snapshot } from '../hub/snapshot.ts';

/** A cluster that is registered, or that something asks for. */
export interface FleetCluster extends Registration {
  namespace: string;
  name: string;
  /** When it last answered, if it no longer does. */
  lastSeen?: string;
  /** Its ManagedCluster and its ClusterDeployment, as far as it has them. */
  declarations: ClusterDeclaration[];
  placements: Placement[];
}

/** By the summary or the declaration that they were drawn from. */
const placed = new Memo<Placement[]>();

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
            return origin ? declaredBy(origin, selected, releases, labels, origin.troubleOn?.(key)) : releases;
          });
        }),
      ];
      const witnesses = [snapshot.get(SveltosCluster, { namespace, name }), ...own];
      const lastSeen = witnesses.map((one) => one && outageIn(one)?.lastSeen).find(Boolean);
      return {
        namespace,
        name,
        ...registrationOf({ namespace, name }, snapshot, own),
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
