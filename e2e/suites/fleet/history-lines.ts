import { chooseSubjects, readHistory, readHub, type HistoryItem } from '@beachhead/fleet';
import type { TestCluster } from '../../harness/index.ts';

/** The history of a namespace's cluster "dev", oldest first, such as `web: 1.0.0#1 > 2.0.0#2, values changed, Deployed`. */
export async function historyOf({ client }: TestCluster, scope: string, service?: string): Promise<string[]> {
  const snapshot = await readHub({ client, scope });
  const [cluster] = chooseSubjects(snapshot, scope, { names: ['dev'] }).clusters;
  if (!cluster) throw new Error(`namespace ${scope} has no cluster "dev"`);
  const { signal } = new AbortController();
  const { entries } = await readHistory({ client, snapshot, cluster, service, signal });
  const shown = (one: HistoryItem['from']): string => (one ? `${one.version}#${one.revision}` : '-');
  return entries
    .map(
      ({ release, from, to, why, result }) =>
        `${release.split('/')[1]}: ${shown(from)} > ${shown(to)}, ${why}, ${result}`,
    )
    .reverse();
}
