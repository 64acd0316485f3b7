import { keyOf, type ObjectName } from '@beachhead/core';
import { counted, hasFailed, nameSome, type ClusterReport, type ServiceState } from '@beachhead/fleet';
import { isClusterReason, REMOVAL_HELD } from '@beachhead/profiles';
import { fold, MARKS, paint, wrap, type Tone } from './layout.ts';

/** One thing that is true of a cluster, of one of its services, or of a HelmChart. */
export interface StatusLine {
  /** The name of the cluster or the HelmChart. */
  subject: string;
  tone: Tone;
  /** Such as `ingress is pending`. */
  headline: string;
  reason?: string;
  message?: string;
}

const SEVERITY: Tone[] = ['bad', 'busy', 'good', 'quiet'];
const PROBLEMS_SHOWN = 8;

export function toneOf(state: ServiceState | ClusterReport['state']): Tone {
  if (hasFailed(state) || state === 'Unreachable' || state === 'Degraded') return 'bad';
  return state === 'Deployed' || state === 'Ready' ? 'good' : 'busy';
}

export function byTone(a: { tone: Tone }, b: { tone: Tone }): number {
  return SEVERITY.indexOf(a.tone) - SEVERITY.indexOf(b.tone);
}

/** Labels clusters or HelmCharts by name, and adds the namespace only if they are in several namespaces. */
export function labelling(subjects: readonly ObjectName[]): (subject: ObjectName) => string {
  return new Set(subjects.map(({ namespace }) => namespace)).size > 1 ? keyOf : ({ name }) => name;
}

export function statusLinesOf(clusters: readonly ClusterReport[]): StatusLine[] {
  const labelOf = labelling(clusters);
  return clusters.flatMap((report) => {
    const { trouble, services, pause } = report;
    const subject = labelOf(report);
    const own = services.filter(({ reason }) => !trouble || !isClusterReason(reason));
    return [
      ...(trouble
        ? [{ subject, tone: toneOf(trouble.state), headline: trouble.reason, message: trouble.message }]
        : []),
      ...(pause && pause !== trouble?.message
        ? [{ subject, tone: 'busy' as const, headline: 'paused', message: pause }]
        : []),
      ...own.map(({ name, version, state, reason, message, overridden, health, healthMessage }): StatusLine => {
        if (overridden) return { subject, tone: 'good', headline: `${name} is overridden`, reason, message };
        if (health === 'Degraded' && state === 'Deployed') {
          return { subject, tone: 'bad', headline: `${name} is degraded`, reason: health, message: healthMessage };
        }
        const verb = {
          Deployed: `${version} is deployed`,
          Pending: 'is pending',
          Failed: 'failed',
          Conflict: 'is held by another',
          Removing: 'is being removed',
          Unreachable: 'is out of reach',
          Held: reason === REMOVAL_HELD ? 'is kept from removal' : 'is held back',
          DryRun: 'would change',
        }[state];
        return { subject, tone: toneOf(state), headline: `${name} ${verb}`, reason, message };
      }),
    ];
  });
}

/**
 * Merges the findings that share a cause, since a message that names its cluster would otherwise be printed once per
 * cluster. A cause that stops several services is printed once, under all their headlines.
 */
export function foldedLines(findings: readonly StatusLine[], width: number, exactly = false): string[][] {
  const groups = fold(findings, ({ headline, reason, message }) => `${headline} ${exactly ? message : reason}`);
  const told = groups.map((group) => {
    const [{ subject, tone, headline, message }] = group;
    const subjects = [...new Set(group.map((finding) => finding.subject))];
    const names = nameSome(subjects, Math.max(20, Math.min(60, width - headline.length - 4)));
    const sample = group.some((finding) => finding.message !== message) ? `On ${subject}: ` : '';
    return { line: `${paint(tone, MARKS[tone])} ${names}: ${headline}`, cause: message && sample + message };
  });
  return fold(told, ({ line, cause }) => cause ?? line).map((same) => [
    ...same.map(({ line }) => line),
    ...(same[0].cause ? wrap(same[0].cause, width, '  ') : []),
  ]);
}

/** The lines for all findings that are not good, failures first. */
export function problemLines(findings: readonly StatusLine[], width: number, all = false): string[] {
  const problems = foldedLines(findings.filter(({ tone }) => tone !== 'good').sort(byTone), width, all);
  const shown = all ? problems : problems.slice(0, PROBLEMS_SHOWN);
  const hidden = problems.length - shown.length;
  return [
    ...shown.flat(),
    ...(hidden > 0 ? [`${counted(hidden, 'more problem')}: see "beachhead status --expand"`] : []),
  ];
}

export function fleetTallyOf(clusters: readonly ClusterReport[]): string {
  const count = (wanted: ClusterReport['state']): number => clusters.filter(({ state }) => state === wanted).length;
  const others = (['Failed', 'Unreachable', 'Degraded', 'Held', 'Pending', 'Paused', 'DryRun'] as const)
    .filter(count)
    .map((state) => `${count(state)} ${state === 'DryRun' ? 'in a dry run' : state.toLowerCase()}`);
  return [`${count('Ready')} of ${counted(clusters.length, 'cluster')} ready`, ...others].join(', ');
}
