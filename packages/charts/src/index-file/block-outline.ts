import { LARGEST_HEAD, MOST_CHARTS, type Outline } from './outline.ts';

const [newline, carriageReturn, space, hash, dash] = Buffer.from('\n\r #-');

/**
 * Indexes are written by programs, in block style with one plain key for each chart, so indentation alone shows where
 * a chart starts. Any other layout gives `undefined`.
 */
export function blockOutlineOf(index: Buffer): Outline | undefined {
  const starts: [name: string, offset: number][] = [];
  let first: number | undefined;
  let last = index.length;
  let chartIndent: number | undefined;

  for (let start = 0, end; start < index.length; start = end) {
    end = index.indexOf(newline as number, start) + 1 || index.length;
    let indent = 0;
    while (index[start + indent] === space) indent++;
    const lead = index[start + indent];
    if (lead === newline || lead === carriageReturn || lead === hash || lead === undefined) continue;

    if (first === undefined) {
      if (indent === 0 && end - start < 80 && /^entries:\s*$/.test(index.toString('utf8', start, end))) first = start;
      continue;
    }
    if (indent === 0) {
      last = start;
      break;
    }
    if (chartIndent !== undefined && (indent > chartIndent || (indent === chartIndent && lead === dash))) continue;
    chartIndent ??= indent;
    if (end - start > 1024 || starts.length >= MOST_CHARTS) return undefined;
    const [, , name] = /^ +(["']?)(\w[\w./-]*)\1:\s*(\[\]\s*)?$/.exec(index.toString('utf8', start, end)) ?? [];
    if (name === undefined || indent !== chartIndent) return undefined;
    starts.push([name, start]);
  }

  if (first === undefined || first + index.length - last > LARGEST_HEAD) return undefined;
  return {
    head: index.toString('utf8', 0, first) + index.toString('utf8', last),
    charts: new Map(starts.map(([name, start], at) => [name, { start, end: starts[at + 1]?.[1] ?? last }])),
  };
}
