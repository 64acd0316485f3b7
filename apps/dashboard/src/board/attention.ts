import { groupBy, keyOf } from '@beachhead/core';
import { counted, type ClusterReport, type RolloutReport } from '@beachhead/fleet';
import { isClusterReason } from '@beachhead/profiles';
import type { Attention } from '../protocol.ts';
import type { FleetView } from './fleet-view.ts';
import { markOf } from './rows.ts';

type Known = Pick<FleetView, 'scope' | 'report' | 'rollouts' | 'steerables' | 'held'>;
/** A problem on one cluster. Those with the same `id` are merged into one item. */
type Sign = Omit<Attention, 'clusters' | 'count'> & { cluster: string };

const NAMED_CLUSTERS = 3;
const KINDS: Attention['kind'][] = ['Broken', 'Decision', 'Paused'];
const STOPPED: Partial<Record<RolloutReport['phase'], string>> = {
  Halted: 'has halted',
  Blocked: 'is blocked',
  RollingBack: 'is rolling back',
  RolledBack: 'was rolled back',
};

/** What needs a person, once for each cause: what is broken, then what waits for a decision, then pauses. */
export function attentionOf(view: Known): Attention[] {
  const { clusters, charts } = view.report;
  const items = [
    ...view.rollouts.flatMap(ofRollout),
    ...together(clusters.flatMap(signsOn)).sort((a, b) => b.count - a.count),
    ...charts.flatMap(({ state, message, ...name }): Attention[] => {
      const title = `HelmChart ${keyOf(name)} has failed`;
      return state === 'Failed' ? [{ id: title, kind: 'Broken', title, message, clusters: [], count: 0 }] : [];
    }),
    ...removalsIn(view),
    ...pausesIn(view),
  ];
  return KINDS.flatMap((kind) => items.filter((item) => item.kind === kind));
}

function ofRollout({ declaration, phase, stage, message, stages }: RolloutReport): Attention[] {
  const members = stages.flatMap((one) => one.clusters.map((member) => ({ ...member, stage: one.name })));
  const base = { id: `rollout ${declaration}`, place: { rollout: declaration } };
  if (phase === 'AwaitingApproval') {
    const waiting = members.filter((member) => member.stage === stage).map(({ cluster }) => cluster);
    const title = `Stage "${stage}" of ${declaration} waits for approval`;
    return [{ ...base, kind: 'Decision', title, ...some(waiting), action: { verb: 'promote', title: declaration } }];
  }
  if (!STOPPED[phase]) return [];
  const failed = members.filter(({ state }) => state === 'Failed').map(({ cluster }) => cluster);
  const action = ['Halted', 'RolledBack'].includes(phase)
    ? ({ verb: 'retry', title: declaration } as const)
    : undefined;
  const title = `The rollout of ${declaration} ${STOPPED[phase]}`;
  return [{ ...base, kind: 'Broken', title, message, ...some(failed), action }];
}

function signsOn(report: ClusterReport): Sign[] {
  const cluster = keyOf(report);
  const { trouble, services } = report;
  const whole: Sign[] = [];
  if (trouble?.state === 'Failed' || trouble?.state === 'Unreachable') {
    const title = trouble.state === 'Failed' ? `Cluster has failed: ${trouble.reason}` : 'Cluster is unreachable';
    const { reason, message } = trouble;
    whole.push({ id: `cluster ${reason}`, kind: 'Broken', title, message, cluster, place: { cluster } });
  }
  const own = services.flatMap((service): Sign[] => {
    const { name, reason, message, healthMessage, drift } = service;
    const mark = markOf(service);
    const base = { kind: 'Broken', cluster, place: { cluster, service: name } } as const;
    if (mark === 'Degraded') {
      return [{ ...base, id: `degraded ${name}`, title: `${name} is degraded`, message: healthMessage }];
    }
    if (mark === 'Drifted')
      return [{ ...base, kind: 'Decision', id: `drifted ${name}`, title: `${name} has drifted`, message: drift }];
    if (mark !== 'Failed' || (whole.length > 0 && isClusterReason(reason))) return [];
    return [{ ...base, id: `failed ${name} ${reason}`, title: `${name} has failed: ${reason ?? 'Failed'}`, message }];
  });
  return [...whole, ...own];
}

function removalsIn({ held }: Known): Attention[] {
  return [...groupBy(held, ({ chart }) => chart)].map(([chart, removals]) => ({
    id: `removal ${chart}`,
    kind: 'Decision',
    title: `${counted(removals.length, 'removal')} of ${chart} ${removals.length === 1 ? 'waits' : 'wait'} for approval`,
    message: 'Nothing has been uninstalled. Approve it, or undo the change that asked for it.',
    ...some([...new Set(removals.map(({ cluster }) => cluster))]),
    action: { verb: 'approve', chart },
  }));
}

/** A pause is easily forgotten, and holds back every fix. */
function pausesIn({ steerables, report, scope }: Known): Attention[] {
  const isShown = (title: string): boolean =>
    report.clusters.some(({ services }) => services.some(({ declaredBy }) => declaredBy === title));
  return [...steerables.values()]
    .filter(({ paused, namespace, title }) => paused && (!scope || namespace !== undefined || isShown(title)))
    .map(({ title }) => ({
      id: `paused ${title}`,
      kind: 'Paused',
      title: `${title} is paused`,
      ...some([]),
      action: { verb: 'resume', title },
    }));
}

function together(signs: Sign[]): Attention[] {
  return [...groupBy(signs, ({ id }) => id).values()].flatMap((alike) => {
    const clusters = some([...new Set(alike.map(({ cluster }) => cluster))]);
    return alike.slice(0, 1).map(({ cluster: _, ...first }) => ({ ...first, ...clusters }));
  });
}

function some(clusters: string[]): Pick<Attention, 'clusters' | 'count'> {
  return { clusters: clusters.slice(0, NAMED_CLUSTERS), count: clusters.length };
}
