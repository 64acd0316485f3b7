import { counted, shorten, type ChartReport } from '@beachhead/fleet';
import { colors, table } from '../terminal.ts';
import { byTone, labelling, toneOf, type StatusLine } from './findings.ts';
import { MARKS, paint } from './layout.ts';

const ROWS_SHOWN = 15;

export function chartTallyOf(charts: readonly ChartReport[]): string {
  const count = (wanted: ChartReport['state']): number => charts.filter(({ state }) => state === wanted).length;
  const others = (['Failed', 'Pending', 'Removing'] as const)
    .filter(count)
    .map((state) => `${count(state)} ${state.toLowerCase()}`);
  return [`${count('Ready')} of ${counted(charts.length, 'chart')} ready`, ...others].join(', ');
}

export function chartFindingsOf(charts: readonly ChartReport[]): StatusLine[] {
  const labelOf = labelling(charts);
  return charts.map((report) => {
    const { state, chart = 'its chart', version, reason, message } = report;
    const headline = {
      Ready: `${[chart, version].filter(Boolean).join(' ')} is deployed`,
      Pending: 'is pending',
      Removing: 'is being removed',
      Failed: reason ?? 'failed',
    }[state];
    return { subject: labelOf(report), tone: toneOf(state), headline, reason, message };
  });
}

/** A tally, and a row for each HelmChart, failures first. */
export function chartTableLines(
  charts: readonly ChartReport[],
  { width, expand }: { width: number; expand?: boolean },
): string[] {
  const labelOf = labelling(charts);
  const rows = charts.map((report) => ({ ...report, tone: toneOf(report.state) })).sort(byTone);
  const shown = expand ? rows : rows.slice(0, ROWS_SHOWN);
  const lines = table([
    ['HELMCHART', 'STATE', 'CHART', 'VERSION', 'OBJECTS'],
    ...shown.map((row) => [
      labelOf(row),
      `${MARKS[row.tone]} ${row.state}`,
      ...[row.chart, row.version, row.objects].map((cell) => String(cell ?? '-')),
    ]),
  ]).map((line, index) => {
    const { tone } = shown[index - 1] ?? {};
    const fitted = shorten(line, width);
    // Colours would count towards the widths of the columns.
    return tone ? fitted.replace(new RegExp(`${MARKS[tone]} \\w+`), (state) => paint(tone, state)) : fitted;
  });
  const hidden = rows.length - shown.length;
  return [
    colors.bold(chartTallyOf(charts)),
    '',
    ...lines,
    ...(hidden > 0 ? [colors.dim(`${counted(hidden, 'more chart')}: add --expand`)] : []),
  ];
}
