import { openBundle, type Bundle } from '@beachhead/charts';

/** Progress goes to standard error, so that standard output can be piped. */
export function tell(line: string): void {
  console.error(line);
}

export function sizeText(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

export function countText(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** Verifies the whole bundle, showing progress on a terminal, and then passes it to `use`. */
export async function withBundle(path: string, use: (bundle: Bundle) => Promise<void> | void): Promise<void> {
  const show = (text: string): void => void (process.stderr.isTTY && process.stderr.write(`\r${text}\x1b[K`));
  const bundle = await openBundle(path, (done, total) =>
    show(`Verifying: ${Math.floor((100 * done) / total)}%`),
  ).finally(() => show(''));
  try {
    await use(bundle);
  } finally {
    await bundle.close();
  }
}

export function contentsText(charts: number, sources: number): string {
  return `${countText(charts, 'chart')}${sources > 0 ? ` and ${countText(sources, 'source')}` : ''}`;
}
