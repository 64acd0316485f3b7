import { type FleetReport } from '@beachhead/fleet';
import { chartFindingsOf, chartTableLines, chartTallyOf } from './chart-lines.ts';
import { findingsOf, problemLines, tallyOf, type Finding } from './findings.ts';
import { statusLines, type GridOptions } from './grid.ts';

/** The clusters, then chart-operator's HelmCharts, each with their problems. */
export function reportLines({ clusters, charts }: FleetReport, options: GridOptions): string[] {
  const sections = [
    clusters.length > 0 ? statusLines(clusters, options) : [],
    charts.length > 0 ? chartTableLines(charts, options) : [],
    problemLines(chartFindingsOf(charts), options.width, options.expand),
  ];
  return sections.filter(({ length }) => length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}

export function allFindingsOf({ clusters, charts }: FleetReport): Finding[] {
  return [...findingsOf(clusters), ...chartFindingsOf(charts)];
}

export function fullTallyOf({ clusters, charts }: FleetReport): string {
  return [clusters.length > 0 && tallyOf(clusters), charts.length > 0 && chartTallyOf(charts)]
    .filter(Boolean)
    .join('; ');
}
