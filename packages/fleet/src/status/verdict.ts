import type { FleetReport } from './fleet-report.ts';

/** Whether waiting is over. With `failFast`, a failure that might still heal ends it too. */
export function verdictOn(
  { clusters, charts, declarations = [] }: FleetReport,
  { failFast }: { failFast?: boolean },
): 'deployed' | 'hopeless' | 'open' {
  const all = [...clusters, ...charts, ...declarations];
  if (all.every(({ state }) => ['Ready', 'Paused', 'DryRun'].includes(state))) return 'deployed';
  const broken = all.some(({ state }) => ['Failed', 'Unreachable', 'Degraded'].includes(state));
  return all.some(({ stalled }) => stalled) || (failFast && broken) ? 'hopeless' : 'open';
}
