import { ClusterSummary, keyOf, retryOnConflict, type KubeClient } from '@beachhead/core';
import {
  APPROVAL_ANNOTATION,
  approvedTicketsOf,
  clusterOfSummary,
  heldRemovalsIn,
  pendingRemovalsOf,
  type HeldRemoval,
} from '@beachhead/profiles';
import type { HubScope } from '../hub/read-hub.ts';
import { placeOf } from '../hub/snapshot.ts';
import { byName, counted } from '../text/phrases.ts';

const ATTEMPTS = 10;

export interface Held extends HeldRemoval {
  /** `NAMESPACE/NAME`. */
  cluster: string;
  summary: ClusterSummary;
}

/** By chart, then by cluster. */
export function heldIn(summaries: readonly ClusterSummary[]): Held[] {
  return summaries
    .flatMap((summary) => {
      const cluster = keyOf(clusterOfSummary(summary));
      return heldRemovalsIn(summary).map((removal) => ({ ...removal, cluster, summary }));
    })
    .sort((a, b) => byName(`${a.chart} ${a.cluster}`, `${b.chart} ${b.cluster}`));
}

/** The held removals that match the arguments. Throws if a chart or cluster name matches none. */
export async function heldOnHub(
  { client, scope }: HubScope,
  charts: string[],
  clusters: string[] = [],
  signal?: AbortSignal,
): Promise<Held[]> {
  const served = await client.locate(ClusterSummary, { signal });
  if (!served) throw new Error(`${client.server} has no CRD for ClusterSummaries. Choose the hub with --context.`);
  const isOn = ({ cluster }: Held, name: string): boolean => cluster === name || cluster.endsWith(`/${name}`);
  const held = heldIn(await client.list(served, { namespace: scope, signal }))
    .filter(({ chart }) => charts.length === 0 || charts.includes(chart))
    .filter((removal) => clusters.length === 0 || clusters.some((name) => isOn(removal, name)));
  const [unknown] = [
    ...charts.filter((name) => !held.some(({ chart }) => chart === name)).map((name) => `of chart "${name}"`),
    ...clusters.filter((name) => !held.some((one) => isOn(one, name))).map((name) => `from cluster "${name}"`),
  ];
  if (unknown === undefined) return held;
  throw new Error(
    `no such removal ${unknown} is held in ${placeOf(scope)}. "beachhead approve -A --dry-run" lists those that are.`,
  );
}

/** Approves exactly these removals, each once. Returns a message that says how many were approved. */
export async function approveRemovals(client: KubeClient, held: readonly Held[]): Promise<string> {
  let approved = 0;
  for (const removal of held) approved += Number(await approveRemoval(client, removal));
  const lapsed = approved < held.length ? ` ${held.length - approved} had ceased to be held.` : '';
  return `Approved ${counted(approved, 'removal')}.${lapsed}`;
}

/** False if this particular hold has ended since it was listed. */
function approveRemoval(client: KubeClient, { summary: listed, ticket }: Held): Promise<boolean> {
  return retryOnConflict({ attempts: ATTEMPTS, codes: [404, 409] }, async () => {
    const summary = await client.get(ClusterSummary, listed.metadata);
    const open = summary ? [...pendingRemovalsOf(summary).values()].map((entry) => entry.ticket) : [];
    if (!summary || !open.includes(ticket)) return false;
    const tickets = new Set([...approvedTicketsOf(summary).filter((one) => open.includes(one)), ticket]);
    const { resourceVersion } = summary.metadata;
    const metadata = { resourceVersion, annotations: { [APPROVAL_ANNOTATION]: [...tickets].join(',') } };
    await client.patch(ClusterSummary, summary.metadata, { metadata });
    return true;
  });
}
