import type { Figure } from './scenario.ts';

/** A figure is its median. But a ceiling, which is any target other than a ratio, is judged by the worst round. */
export function foldRounds(results: Figure[][]): Figure[] {
  const [first = []] = results;
  if (results.length === 1) return first;
  return first.map((figure) => {
    const rounds = results.map((figures) => figures.find(({ name }) => name === figure.name)?.value ?? NaN);
    const isCeiling = figure.atMost !== undefined && figure.unit !== '×';
    return { ...figure, value: isCeiling ? Math.max(...rounds) : median(rounds), rounds };
  });
}

/** The figures of each round that went into these. */
export function unfoldRounds(figures: Figure[]): Figure[][] {
  return Array.from({ length: figures[0]?.rounds?.length ?? 1 }, (_, at) =>
    figures.map(({ rounds, ...figure }) => ({ ...figure, value: rounds?.[at] ?? figure.value })),
  );
}

export function median(values: number[]): number {
  if (values.some(Number.isNaN)) return NaN;
  const sorted = [...values].sort((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** Runs the sides one after another. Each round begins with the next side, so that none always goes first. */
export async function alternate<T extends object>(
  round: number,
  sides: { [Side in keyof T]: () => Promise<T[Side]> },
): Promise<T> {
  const names = Object.keys(sides) as (keyof T)[];
  const first = round % names.length;
  const results: Partial<T> = {};
  for (const name of [...names.slice(first), ...names.slice(0, first)]) results[name] = await sides[name]();
  return results as T;
}
