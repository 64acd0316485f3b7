import { type DeclarationReport, type FleetReport } from '@beachhead/fleet';
import { chartFindingsOf, chartTableLines, chartTallyOf } from './chart-lines.ts';
import { fleetTallyOf, foldedLines, problemLines, statusLinesOf, toneOf, type StatusLine } from './findings.ts';
import { statusLines, type GridOptions } from './grid.ts';

/** The clusters, then chart-operator's HelmCharts, each with their problems. */
export function reportLines({ clusters, charts, declarations = [] }: FleetReport, options: GridOptions): string[] {
  const sections = [
    clusters.length > 0 ? statusLines(clusters, options) : [],
    foldedLines(declarations.flatMap(declarationFindingsOf), options.width, true).flat(),
    charts.length > 0 ? chartTableLines(charts, options) : [],
    problemLines(chartFindingsOf(charts), options.width, options.expand),
  ];
  return sections.filter(({ length }) => length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}

export function allFindingsOf({ clusters, charts, declarations = [] }: FleetReport): StatusLine[] {
  return [...statusLinesOf(clusters), ...declarations.flatMap(declarationFindingsOf), ...chartFindingsOf(charts)];
}

export function fullTallyOf({ clusters, charts }: FleetReport): string {
  return [clusters.length > 0 && fleetTallyOf(clusters), charts.length > 0 && chartTallyOf(charts)]
    .filter(Boolean)
    .join('; ');
}

/** What an object adds to the findings on its clusters: its rollout, or why it is not Ready. */
function declarationFindingsOf({ title: subject, state, reason, message, rollout }: DeclarationReport): StatusLine[] {
  const tone = toneOf(state);
  if (rollout && (state === 'Ready' || reason === rollout.phase)) {
    const complete = rollout.phase === 'Complete';
    const stage = rollout.stage && !complete ? ` at stage ${rollout.stage}` : '';
    const headline = `its rollout is ${rollout.phase}${stage}`;
    return [{ subject, tone, headline, reason, message: complete ? undefined : rollout.message }];
  }
  return state === 'Ready' ? [] : [{ subject, tone, headline: 'is not ready', reason, message }];
}
