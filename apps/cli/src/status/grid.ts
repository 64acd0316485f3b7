import { counted, nameSome, shorten, type ClusterReport } from '@beachhead/fleet';
import { colors } from '../terminal.ts';
import { byTone, fleetTallyOf, labelling, problemLines, statusLinesOf, toneOf } from './findings.ts';
import { fold, MARKS, paint, type Tone } from './layout.ts';

export interface GridOptions {
  width: number;
  /** A row for each cluster, and every problem. */
  expand?: boolean;
}

interface Cell {
  tone: Tone;
  text: string;
}

interface Column {
  title: string;
  width: number;
  /** The worst tone among its cells. */
  tone: Tone;
  cells: Cell[];
}

const GAP = '   ';
const WIDEST_CELL = 28;
const ROWS_SHOWN = 15;
const ABSENT: Cell = { tone: 'quiet', text: '-' };

/** Clusters by services, then what is wrong. Services that do not fit the width go on in another grid below. */
export function statusLines(clusters: readonly ClusterReport[], options: GridOptions): string[] {
  const labels = clusters.map(labelling(clusters));
  const labelWidth = Math.min(Math.max(24, ...labels.map(({ length }) => length + 5)), Math.floor(options.width * 0.4));
  const states = columnOf(
    'STATE',
    clusters.map(({ state }) => ({ tone: toneOf(state), text: state })),
  );
  const bands = bandsOf([states, ...serviceColumns(clusters)], options.width - labelWidth);
  const problems = problemLines(statusLinesOf(clusters), options.width, options.expand);
  return [
    colors.bold(fleetTallyOf(clusters)),
    ...bands.flatMap((band) => ['', ...bandLines(band, labels, labelWidth, options.expand)]),
    ...(problems.length > 0 ? ['', ...problems] : []),
  ];
}

function serviceColumns(clusters: readonly ClusterReport[]): Column[] {
  const names = new Set(clusters.flatMap(({ services }) => services.map(({ name }) => name)));
  return [...names]
    .sort()
    .map((name) =>
      columnOf(
        name,
        clusters.map((cluster) => cellOf(cluster, name)),
      ),
    )
    .sort(byTone);
}

/** Releases of one name, in several namespaces or from several profiles, share a cell, which shows the worst. */
function cellOf({ services }: ClusterReport, wanted: string): Cell {
  const cells = services
    .filter(({ name }) => name === wanted)
    .map(({ state, version, health, overridden }): Cell => {
      if (overridden) return { tone: 'quiet', text: `${MARKS.quiet} Overridden` };
      const shown = state === 'Deployed' && health === 'Degraded' ? health : state;
      const tone = toneOf(shown);
      return { tone, text: [MARKS[tone], version, tone !== 'good' && shown].filter(Boolean).join(' ') };
    });
  return cells.sort(byTone)[0] ?? ABSENT;
}

function columnOf(title: string, cells: Cell[]): Column {
  const width = Math.min(WIDEST_CELL, Math.max(title.length, ...cells.map(({ text }) => text.length)));
  return { title, width, cells, tone: worstOf(cells) };
}

function worstOf(cells: Cell[]): Tone {
  return cells.toSorted(byTone)[0]?.tone ?? 'quiet';
}

function bandsOf(columns: Column[], room: number): Column[][] {
  const bands: Column[][] = [];
  for (const column of columns) {
    const last = bands.at(-1);
    const needed = [...(last ?? []), column].reduce((sum, { width }) => sum + GAP.length + width, 0);
    if (last && needed <= room) last.push(column);
    else bands.push([{ ...column, width: Math.min(column.width, room - GAP.length) }]);
  }
  return bands;
}

function bandLines(band: Column[], labels: string[], labelWidth: number, expand = false): string[] {
  const rows = labels
    .map((label, index) => {
      const cells = band.map((column) => column.cells[index] ?? ABSENT);
      return { label, cells, tone: worstOf(cells) };
    })
    .filter(({ tone }) => tone !== 'quiet')
    .sort(byTone);
  const groups = fold(rows, ({ label, cells }) => (expand ? label : cells.map(({ text }) => text).join('\n')));
  const shown = (expand ? groups : groups.slice(0, ROWS_SHOWN)).map((group) => ({
    label: nameSome(
      group.map(({ label }) => label),
      labelWidth,
    ),
    cells: group[0].cells,
  }));
  const hidden = groups.slice(shown.length).flat().length;

  const first = Math.max('CLUSTER'.length, ...shown.map(({ label }) => label.length));
  const fit = (text: string, index: number): string => {
    const width = band[index]?.width ?? 0;
    return shorten(text, width).padEnd(index < band.length - 1 ? width : 0);
  };
  return [
    ['CLUSTER'.padEnd(first), ...band.map(({ title }, index) => fit(title, index))].join(GAP),
    ...shown.map(({ label, cells }) =>
      [label.padEnd(first), ...cells.map(({ tone, text }, index) => paint(tone, fit(text, index)))].join(GAP),
    ),
    ...(hidden > 0 ? [colors.dim(`${counted(hidden, 'more cluster')}: add --expand`)] : []),
  ];
}
