import type { Daemon } from '@beachhead/local-fleet';
import { eventually, type WaitOptions } from '../../harness/eventually.ts';
import { ROOT } from '../../harness/root.ts';

/** The environment of a process that can be read. */
export const GAUGED: NodeJS.ProcessEnv = {
  NODE_OPTIONS: `--expose-gc --require ${JSON.stringify(`${ROOT}e2e/soak/leaks/gauge.cjs`)}`,
};

/** How much each measure may grow. It is the same for any length of run, so a longer one finds a slower leak. */
const ALLOWANCE = {
  /** Megabytes of objects and buffers that survive a collection. */
  heap: 2,
  /** Megabytes. The allocators keep what they once needed, so this catches only a gross leak outside the heap. */
  rss: 80,
  /** Timers, child processes and connections in use. */
  handles: 4,
  /** Descriptors other than sockets. */
  files: 4,
  /** Idle connections count too, and a client keeps up to 16. */
  sockets: 24,
};

type Reading = Record<keyof typeof ALLOWANCE, number>;
type Readings = Map<Daemon, Reading>;

const MEASURES = Object.keys(ALLOWANCE) as (keyof Reading)[];

export async function readApps(apps: Daemon[]): Promise<Readings> {
  return new Map(await Promise.all(apps.map(async (app) => [app, await read(app)] as const)));
}

/** Work that is still under way ends, and a leak does not, so an app has time to come down. Returns a line for each. */
export function expectFlat(baseline: Readings, patience: WaitOptions): Promise<string[]> {
  const checks = [...baseline].map(([app, before]) =>
    eventually(async () => {
      const now = await read(app);
      const change = (measure: keyof Reading): string =>
        `${measure} ${brief(before[measure])} → ${brief(now[measure])}`;
      const grown = MEASURES.filter((measure) => now[measure] > before[measure] + ALLOWANCE[measure]);
      if (grown.length > 0) throw new Error(`${app.name} leaks: ${grown.map(change).join(', ')}.`);
      return `${app.name.padEnd(18)} ${MEASURES.map(change).join(', ')}`;
    }, patience),
  );
  return Promise.all(checks);
}

/** Asks gauge.cjs, which answers in the app's log. */
async function read(app: Daemon): Promise<Reading> {
  const answers = (): string[] => app.log().match(/^\{"gauge":.*\}\}$/gm) ?? [];
  const earlier = answers().length;
  if (!app.pid) throw new Error(`${app.name} ended by itself:\n${app.log(20)}`);
  process.kill(app.pid, 'SIGUSR2');
  return (JSON.parse(await eventually(() => answers()[earlier] ?? false)) as { gauge: Reading }).gauge;
}

function brief(value: number): number {
  return Number(value.toFixed(1));
}
