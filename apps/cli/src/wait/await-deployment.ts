import { withDeadline } from '@beachhead/core';
import {
  fleetReportOf,
  inert,
  isEmpty,
  placeOf,
  readHub,
  verdictOn,
  watchHub,
  type Choice,
  type FleetReport,
  type HubScope,
  type Sighting,
} from '@beachhead/fleet';
import { stripVTControlCharacters } from 'node:util';
import { foldedLines, problemLines } from '../status/findings.ts';
import { terminalWidth, warn } from '../status/layout.ts';
import { allFindingsOf } from '../status/report-lines.ts';
import { fullTallyOf } from '../status/report-lines.ts';

export interface WaitOptions extends Choice {
  /** In milliseconds. */
  timeout: number;
  /** Gives up at the first failure, even one that a retry might fix. */
  failFast?: boolean;
}

interface WaitResult {
  report: FleetReport;
  /** Why the wait was given up, with each cause and its fix. */
  failure?: string;
}

/** Watches the hub until every service and chart is deployed as currently declared, and prints each change once. */
export function awaitDeployment(
  hub: HubScope,
  patience: WaitOptions,
  tell: (line: string) => void,
): Promise<WaitResult> {
  return withDeadline(patience.timeout, undefined, async (signal) => {
    const isNews = firstSeenFilter();
    let report: FleetReport = { clusters: [], charts: [], warnings: [] };
    for await (const { snapshot, trouble } of atLeastOnce(hub, signal)) {
      report = fleetReportOf(snapshot, hub.scope, patience);
      if (isEmpty(report)) {
        throw new Error(
          `there is no cluster or chart to wait for in ${placeOf(hub.scope)}. Name another namespace with -n.`,
        );
      }
      if (trouble) report.warnings.push(inert(`this may be out of date: ${trouble}`));
      warn(report.warnings.filter(isNews));
      // The message of a pending item changes every second, so it is shown only if the wait fails.
      const findings = allFindingsOf(report).map((found) =>
        found.tone === 'busy' ? { ...found, message: undefined } : found,
      );
      for (const line of foldedLines(findings.filter(isNews), terminalWidth() - 2).flat()) tell(line);

      const verdict = verdictOn(report, patience);
      if (verdict === 'deployed') return { report };
      if (verdict === 'hopeless') return givenUp(report, obstacleIn(report));
    }
    return givenUp(report, `timed out after ${patience.timeout / 1000}s`);
  });
}

/** Like `watchHub`, but reads the hub at least once, however short the timeout. */
async function* atLeastOnce(hub: HubScope, signal: AbortSignal): AsyncGenerator<Sighting> {
  let seen = false;
  for await (const sighting of watchHub(hub, signal)) {
    seen = true;
    yield sighting;
  }
  if (!seen) yield { snapshot: await readHub(hub, { charts: true }) };
}

function obstacleIn({ clusters, charts, declarations = [] }: FleetReport): string {
  if (charts.some(({ state }) => state === 'Failed')) return 'a chart cannot be deployed';
  if (clusters.some(({ state }) => state === 'Failed' || state === 'Unreachable'))
    return 'a service cannot be deployed';
  const failed = declarations.find(({ state }) => state === 'Failed' || state === 'Unreachable');
  if (failed) return `${failed.title} cannot be deployed`;
  return clusters.some(({ stalled }) => stalled) ? 'a removal waits for approval' : 'a service is degraded';
}

function firstSeenFilter(): (item: unknown) => boolean {
  const told = new Set<string>();
  return (item) => {
    const key = JSON.stringify(item);
    return !told.has(key) && Boolean(told.add(key));
  };
}

function givenUp(report: FleetReport, cause: string): WaitResult {
  const all = [...report.clusters, ...report.charts];
  const worst =
    all.find(({ state }) => state === 'Failed') ?? all.find(({ state }) => state !== 'Ready' && state !== 'Paused');
  const flag = worst && 'source' in worst ? ' --chart' : '';
  const lines = [
    `${cause}: ${fullTallyOf(report)}`,
    ...problemLines(allFindingsOf(report), process.stderr.columns || Infinity),
    ...(worst ? [`To trace it: beachhead why${flag} ${worst.name} -n ${worst.namespace}`] : []),
  ];
  // This goes to standard error, which may be a file while standard output is a terminal.
  return { report, failure: stripVTControlCharacters(lines.join('\n')) };
}
