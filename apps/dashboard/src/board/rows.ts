import { groupBy, keyOf } from '@beachhead/core';
import type { ClusterReport, ServiceReport } from '@beachhead/fleet';
import { MARKS, type Cell, type Mark, type Row } from '../protocol.ts';

export function rowOf(cluster: ClusterReport, labels: Record<string, string> = {}): Row {
  return {
    key: keyOf(cluster),
    mark: clusterMarkOf(cluster),
    labels,
    paused: cluster.pause === undefined ? undefined : true,
    cells: [...groupBy(cluster.services, ({ name }) => name)].flatMap(([name, namesakes]) => {
      const [worst] = namesakes.map(cellOf).sort(worstFirst);
      return worst ? [[name, worst]] : [];
    }),
  };
}

/** A paused cluster that is Pending or Held is shown as Paused, since the pause is what it waits for. */
export function clusterMarkOf({ state, pause }: ClusterReport): Mark {
  return pause !== undefined && (state === 'Pending' || state === 'Held') ? 'Paused' : state;
}

export function markOf({ state, overridden, health, reason, drift }: ServiceReport): Mark {
  if (overridden) return 'Overridden';
  if (state === 'Failed' || state === 'Conflict') return 'Failed';
  if (health === 'Degraded' && state !== 'Unreachable') return 'Degraded';
  if (reason === 'Paused') return 'Paused';
  return state !== 'Deployed' ? state : drift ? 'Drifted' : 'Ready';
}

export function worstFirst(a: { mark: Mark }, b: { mark: Mark }): number {
  return MARKS.indexOf(a.mark) - MARKS.indexOf(b.mark);
}

function cellOf(service: ServiceReport): Cell {
  return { mark: markOf(service), version: service.version, reason: service.reason };
}
