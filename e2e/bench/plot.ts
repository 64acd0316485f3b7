import { foldReports, type Report } from './report.ts';
import { isMissed, type Figure } from './scenario.ts';

const [BAR, VERDICTS, ROW, TOP] = [300, 200, 22, 78];
/** About the width of a letter. */
const LETTER = 6.8;
/** A bar that is further over its target than this is cut off. */
const LONGEST = 1.25;
const [MET, MISSED, INK, FAINT] = ['#2b7bba', '#d1495b', '#1f2328', '#656d76'];

type Targeted = Figure & { atMost: number };

/** One bar for each figure with a target above 0, as a share of that target, so that all share one scale. */
export function plotOf(reports: Report[]): string {
  const sections = sectionsOf(reports);
  const longest = Math.max(40, ...sections.flatMap(({ bars }) => bars.map(({ name }) => name.length)));
  const left = Math.ceil(longest * LETTER) + 24;
  const width = left + BAR * LONGEST + VERDICTS;
  const rows: string[] = [];
  let y = TOP;
  for (const { title, bars } of sections) {
    rows.push(text(16, y, title, 'font-weight="bold"'));
    for (const figure of bars) rows.push(...barOf(figure, left, (y += ROW)));
    y += ROW + 8;
  }
  const [target, bottom] = [left + BAR, y - ROW];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${y}" viewBox="0 0 ${width} ${y}" font-family="sans-serif" font-size="13" fill="${INK}">`,
    `<rect width="${width}" height="${y}" fill="#fff"/>`,
    text(16, 26, 'Each figure as a share of its target; shorter is better', 'font-size="16" font-weight="bold"'),
    text(16, 46, reports[0]?.machine.replace(/, load [^,]+/, '') ?? '', `fill="${FAINT}"`),
    ...rows,
    `<path d="M${left} ${TOP}V${bottom}" stroke="${FAINT}"/>`,
    `<path d="M${target} ${TOP}V${bottom}" stroke="${INK}" stroke-dasharray="4 3"/>`,
    text(left, TOP - 6, '0', 'text-anchor="middle"'),
    text(target, TOP - 6, 'target', 'text-anchor="middle"'),
    '</svg>\n',
  ].join('\n');
}

/** The reports of one scenario at one scale make one section. */
function sectionsOf(reports: Report[]): { title: string; bars: Targeted[] }[] {
  const titleOf = ({ scenario, scale }: Report): string => (scale === 1 ? scenario : `${scenario}, at scale ${scale}`);
  return [...new Set(reports.map(titleOf))].map((title) => {
    const parts = Object.entries(foldReports(reports.filter((report) => titleOf(report) === title)).parts);
    const bars = parts.flatMap(([part, figures]) =>
      figures.filter(hasTarget).map((one) => (parts.length > 1 ? { ...one, name: `${part}: ${one.name}` } : one)),
    );
    return { title, bars };
  });
}

function hasTarget(figure: Figure): figure is Targeted {
  return figure.atMost !== undefined && figure.atMost > 0;
}

function barOf(figure: Targeted, left: number, y: number): string[] {
  const { name, value, unit, atMost } = figure;
  const width = (BAR * Math.min(value / atMost, LONGEST)).toFixed(1);
  const amount = (number: number): string =>
    `${Number(number.toFixed(number < 20 ? 2 : 0))}${unit === '×' ? unit : ` ${unit}`}`.trimEnd();
  const verdict = `${amount(value)} of ${amount(atMost)}${isMissed(figure) ? ', missed' : ''}`;
  return [
    text(left - 8, y, name, 'text-anchor="end"'),
    `<rect x="${left}" y="${y - 12}" width="${width}" height="15" fill="${isMissed(figure) ? MISSED : MET}"/>`,
    text(left + BAR * LONGEST + 8, y, verdict),
  ];
}

function text(x: number, y: number, words: string, attributes = ''): string {
  return `<text x="${x}" y="${y}" ${attributes}>${words.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</text>`;
}
