import type { Mark, Row } from '../../protocol.ts';

export interface Filter {
  /** Words that must all be found: in a name, a `label=value`, an add-on, a version or a reason. */
  q?: string;
  state?: string;
  addon?: string;
  namespace?: string;
}

export type Total = 'broken' | 'changing' | 'paused' | 'ready';

const TOTALS: Record<Mark, Total> = {
  Failed: 'broken',
  Degraded: 'broken',
  Unreachable: 'broken',
  Held: 'changing',
  Pending: 'changing',
  Removing: 'changing',
  DryRun: 'changing',
  Paused: 'paused',
  Drifted: 'ready',
  Ready: 'ready',
  Overridden: 'ready',
};

/** A cluster counts as broken if any add-on is, even while the cluster itself only waits for a rollout. */
export function totalOf({ mark, paused, cells }: Row): Total {
  if (TOTALS[mark] === 'broken' || cells.some(([, cell]) => TOTALS[cell.mark] === 'broken')) return 'broken';
  return paused ? 'paused' : TOTALS[mark];
}

/** The rows that pass, broken ones first, and the add-ons that they have, broken ones first too. */
export function filtered(
  all: readonly Row[],
  { q = '', state, addon, namespace }: Filter,
): { rows: Row[]; addOns: string[] } {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const shown = (row: Row): Row['cells'] => (addon ? row.cells.filter(([name]) => name === addon) : row.cells);
  const totalOfRow = (row: Row): Total => {
    const [[, cell] = []] = addon ? shown(row) : [];
    return cell ? totalOf({ ...row, mark: cell.mark, cells: [] }) : totalOf(row);
  };
  const rows = all.filter(
    (row) =>
      (!namespace || row.key.startsWith(`${namespace}/`)) &&
      (!addon || shown(row).length > 0) &&
      (!state || totalOfRow(row) === state) &&
      words.every((word) => isFound(word, row, shown(row))),
  );
  const [names, broken] = [new Set<string>(), new Set<string>()];
  for (const row of rows) {
    for (const [name, { mark }] of shown(row))
      (TOTALS[mark] === 'broken' && row.mark !== 'Unreachable' ? broken : names).add(name);
  }
  return {
    rows: [
      ...rows.filter((row) => totalOfRow(row) === 'broken'),
      ...rows.filter((row) => totalOfRow(row) !== 'broken'),
    ],
    addOns: [...new Set([...[...broken].sort(), ...[...names].sort()])],
  };
}

function isFound(word: string, { key, labels }: Row, cells: Row['cells']): boolean {
  // A label must match exactly, since env=prod does not mean env=production.
  if (word.includes('=')) return Object.entries(labels).some((pair) => pair.join('=').toLowerCase() === word);
  const has = (text: string | undefined): boolean => text?.toLowerCase().includes(word) ?? false;
  return has(key) || cells.some(([name, { version, reason }]) => has(name) || has(version) || has(reason));
}
