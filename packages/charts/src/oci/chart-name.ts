import { ChartError } from '../chart-error.ts';

const longestName = 255;

/** A name becomes part of a URL, so none of its parts may be "..", empty, or hold an escape, a query or a tag. */
export function checkChartName(name: string): void {
  if (name.length <= longestName && name.split('/').every((part) => /^\w[\w.+-]*$/.test(part))) return;
  throw new ChartError(
    'bad-chart-name',
    `${JSON.stringify(name.slice(0, longestName))} is not a chart name, which has letters, digits, ".", "_", "+" and "-", ` +
      'and starts with a letter, digit or "_", as does each part after a "/"',
  );
}
