import { CapiCluster, ClusterDeployment, keyOf, matchesSelector, messageOf, parseSelector } from '@beachhead/core';
import { SveltosCluster, type LabelSelector, type LocalChart, type ObjectName } from '@beachhead/core';
import { hasFleet } from '../hub/read-hub.ts';
import { placeOf, type Snapshot } from '../hub/snapshot.ts';
import { inert } from '../text/inert.ts';
import { NAMEABLE_KINDS, parseKindName, wordsFor } from '../text/kind-words.ts';
import { nameSome } from '../text/phrases.ts';
import { localChartsOf } from './chart-report.ts';
import { clustersOf, type FleetCluster } from './clusters.ts';
import { objectsNamed, shareOf, type NamedObject } from './named-objects.ts';

/** What a command was asked about. */
export interface Choice {
  /** `NAME`, `NAMESPACE/NAME` or `KIND/NAME`. All when there are none. */
  names?: readonly string[];
  /** Where a name without a namespace is looked for, if that is narrower than the scope. */
  namespace?: string;
  /** Keeps the clusters with these labels, in kubectl's syntax. */
  selector?: string;
  /** Leaves clusters out, so that a name can only be a HelmChart's. */
  chart?: boolean;
}

export interface Subjects {
  /** Each has only the services of what was named. */
  clusters: FleetCluster[];
  charts: LocalChart[];
  /** What `KIND/NAME` named. */
  objects: NamedObject[];
}

/** A choice that fits nothing on the hub as it is now. */
export class NothingChosen extends Error {
  constructor(message: string) {
    super(inert(message));
  }
}

type Named = Partial<Subjects>;

/**
 * A name is a cluster's if any cluster has it, else that of one of chart-operator's HelmCharts, else `KIND/NAME`.
 * Throws NothingChosen if a name or the selector finds nothing.
 */
export function chooseSubjects(snapshot: Snapshot, scope: string | undefined, choice: Choice): Subjects {
  const { names = [], selector = '', chart } = choice;
  const all = { clusters: chart ? [] : clustersOf(snapshot, scope), charts: localChartsOf(snapshot), objects: [] };
  const named = names.map((name) => subjectsNamed(name, all, { snapshot, scope, ...choice }));
  const chosen = names.length > 0 ? unionOf(named, all.clusters) : all;
  if (!selector.trim()) return chosen;

  if (chart || (names.length > 0 && chosen.charts.length > 0)) {
    throw new Error("-l selects clusters by their labels, and so none of chart-operator's HelmCharts. Leave it out.");
  }
  const wanted = parseClusterSelector(selector);
  const clusters = chosen.clusters.filter((cluster) => matchesSelector(wanted, labelsOf(cluster, snapshot, scope)));
  if (clusters.length > 0) return { clusters, charts: [], objects: chosen.objects };
  const among = names.length > 0 ? `of ${nameSome(names, 200)}` : `in ${placeOf(scope)}`;
  const hint = scope ? 'Add -A for all namespaces, or check' : 'Check';
  throw new NothingChosen(`no cluster ${among} matches -l "${selector}". ${hint} the labels of the clusters.`);
}

/** Throws unless the text is a selector, so that a command can refuse it before it reads anything. */
export function parseClusterSelector(text: string): LabelSelector {
  try {
    return parseSelector(text);
  } catch (error) {
    throw new Error(inert(messageOf(error)), { cause: error });
  }
}

/** Whether a name is that of an object which reaches the clusters of every namespace. */
export function spansNamespaces(names: readonly string[]): boolean {
  return names.some((name) => parseKindName(name)?.kinds.some(({ namespaced }) => !namespaced));
}

function subjectsNamed(
  name: string,
  all: Subjects,
  { snapshot, scope, namespace = scope, chart }: Choice & { snapshot: Snapshot; scope: string | undefined },
): Named {
  const answers = (subject: ObjectName): boolean =>
    keyOf(subject) === name || (subject.name === name && (namespace ?? subject.namespace) === subject.namespace);
  const clusters = all.clusters.filter(answers);
  if (clusters.length > 0) return { clusters };
  const charts = all.charts.filter(({ metadata }) => answers(metadata));
  if (charts.length > 0) return { charts };

  const onlyCharts = chart || !hasFleet(snapshot);
  const reference = onlyCharts ? undefined : parseKindName(name);
  if (reference) {
    const { objects, absence } = objectsNamed(reference, snapshot, namespace);
    if (absence) throw new NothingChosen(absence);
    return { objects, clusters: objects.flatMap((object) => clustersUnder(object, all.clusters, snapshot, scope)) };
  }
  if (onlyCharts || (all.clusters.length === 0 && all.charts.length > 0)) {
    const known = all.charts.map(({ metadata }) => (scope ? metadata.name : keyOf(metadata)));
    const hint = known.length > 0 ? `There are: ${nameSome(known, 200)}.` : 'Name another namespace with -n.';
    throw new NothingChosen(`there is no app.siji.io HelmChart "${name}" in ${placeOf(namespace)}. ${hint}`);
  }
  const kinds = name.includes('/') ? ` In KIND/NAME, KIND is one of ${wordsFor(NAMEABLE_KINDS).join(', ')}.` : '';
  throw new NothingChosen(
    `there is no cluster "${name}" in ${placeOf(namespace)}. "beachhead status -A" shows those that there are.${kinds}`,
  );
}

function clustersUnder(
  named: NamedObject,
  clusters: readonly FleetCluster[],
  snapshot: Snapshot,
  scope: string | undefined,
): FleetCluster[] {
  const reached = clusters.flatMap((cluster) => shareOf(named, cluster, snapshot) ?? []);
  if (reached.length > 0) return reached;
  const { title, stall, object } = named;
  if (stall) throw new NothingChosen(`${title} is stalled: ${stall}`);
  const place = placeOf(object.metadata.namespace ?? scope);
  throw new NothingChosen(`${title} selects no cluster in ${place}. Check its selector, and the clusters' labels.`);
}

/** Two names may each choose a part of one cluster. */
function unionOf(named: readonly Named[], clusters: readonly FleetCluster[]): Subjects {
  const parts = named.flatMap((one) => one.clusters ?? []);
  const keys = new Set(parts.map(keyOf));
  const chosen = new Set(parts.flatMap(({ declarations, placements }) => [...declarations, ...placements]));
  const objects = named.flatMap((one) => one.objects ?? []);
  return {
    clusters: clusters
      .filter((cluster) => keys.has(keyOf(cluster)))
      .map((cluster) => ({
        ...cluster,
        declarations: cluster.declarations.filter((one) => chosen.has(one)),
        placements: cluster.placements.filter((one) => chosen.has(one)),
      })),
    charts: [...new Set(named.flatMap((one) => one.charts ?? []))],
    objects: [...new Map(objects.map((one) => [one.title, one])).values()],
  };
}

/** k0rdent selects a cluster by the labels of its ClusterDeployment, so those count too. */
function labelsOf(cluster: ObjectName, snapshot: Snapshot, scope: string | undefined): Record<string, string> {
  const registered = [snapshot.get(CapiCluster, cluster), snapshot.get(SveltosCluster, cluster)];
  const seen = [CapiCluster, SveltosCluster].every((kind) => snapshot.sees(kind, cluster.namespace));
  // Labels that cannot be read must not pass for none, which "!key" would select.
  if (!seen && !registered.some(Boolean)) throw labelsHidden(scope);
  const objects = [snapshot.get(ClusterDeployment, cluster), ...registered];
  return Object.fromEntries(objects.flatMap((object) => Object.entries(object?.metadata.labels ?? {})));
}

function labelsHidden(scope: string | undefined): Error {
  return new Error(
    `-l needs the clusters' labels, but you may not list SveltosClusters or Clusters in ${placeOf(scope)}. Name the clusters, or ask for access.`,
  );
}
