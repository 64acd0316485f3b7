import { Failure, isRecord, messageOf, stall, titleOf } from '@beachhead/core';
import type { KubeObject, SveltosCluster } from '@beachhead/core';
import { Cron } from 'croner';
import { attempt } from '../attempt.ts';
import { jsonIn } from '../profile/profile-annotations.ts';

export const WINDOW_ANNOTATION = 'beachhead.dev/window';

/** The state of a cluster's maintenance window at one moment. Times are in milliseconds. */
export interface WindowState {
  open: boolean;
  /** When it next opens, or closes, after that moment. */
  opens: number;
  closes: number;
}

interface Window {
  from: Cron;
  to: Cron;
}

const EXAMPLE = '{"from": "0 22 * * *", "to": "0 4 * * *", "timeZone": "Europe/Berlin"}';

const windows = new WeakMap<KubeObject, Window | Failure | undefined>();

/** Why a cluster's window cannot be parsed. Treating it as no window would allow changes at any time. */
export function windowFaultOf(cluster: KubeObject): Failure | undefined {
  const window = windowOf(cluster);
  return window instanceof Failure ? window : undefined;
}

/** Undefined for a cluster without a valid window. A window is open if it last opened later than it last closed. */
export function windowStateOf(cluster: KubeObject, now: number): WindowState | undefined {
  const window = windowOf(cluster);
  if (!window || window instanceof Failure) return undefined;
  const { from, to } = window;
  const next = (cron: Cron): number => cron.nextRun(new Date(now))?.getTime() ?? Infinity;
  const [opens, closes] = [next(from), next(to)];
  // Counting back from the next run, not from now, includes a run that falls on this very second.
  const last = (cron: Cron, before: number): number =>
    cron.previousRuns(1, new Date(before))[0]?.getTime() ?? -Infinity;
  return { open: last(from, opens) > last(to, closes), opens, closes };
}

function windowOf(cluster: KubeObject): Window | Failure | undefined {
  if (!windows.has(cluster)) {
    windows.set(
      cluster,
      attempt(() => readWindow(cluster)),
    );
  }
  return windows.get(cluster);
}

function readWindow(cluster: KubeObject): Window | undefined {
  const text = cluster.metadata.annotations?.[WINDOW_ANNOTATION];
  const active = cluster.kind === 'SveltosCluster' ? (cluster as SveltosCluster).spec?.activeWindow : undefined;
  if (text === undefined && !active) return undefined;
  const fault = (field: string, cause: string): Failure =>
    stall('InvalidWindow', `${field} of ${titleOf(cluster)} ${cause} Nothing on the cluster changes until then.`);
  const annotation = `annotation ${WINDOW_ANNOTATION}`;

  const written = jsonIn(text ?? '{}');
  if (!isRecord(written)) throw fault(annotation, `is no JSON object. Write one such as ${EXAMPLE}.`);
  const { timeZone = 'UTC', from, to, ...others } = written;
  const [stranger] = Object.keys(others);
  if (stranger) throw fault(annotation, `has the unknown key "${stranger}". Use from, to and timeZone.`);
  if (active && (from ?? to) !== undefined) {
    throw fault(annotation, 'gives times, and so does spec.activeWindow. Keep them in one of the two.');
  }
  if (!isTimeZone(timeZone)) throw fault(annotation, 'has an unknown timeZone. Write one such as Europe/Berlin.');

  const cronOf = (name: 'from' | 'to'): Cron => {
    const pattern = active ? active[name] : written[name];
    const field = active ? `spec.activeWindow.${name}` : `"${name}" in ${annotation}`;
    const fix = 'Write minute, hour, day, month and weekday, as in "0 22 * * 1-5".';
    if (typeof pattern !== 'string' || !/^(@[a-z]+|\S+(\s+\S+){4})$/.test(pattern.trim()) || pattern.includes(':')) {
      throw fault(field, `is no cron expression of five fields. ${fix}`);
    }
    try {
      const cron = new Cron(pattern.trim(), { timezone: timeZone, sloppyRanges: true });
      if (cron.nextRun()) return cron;
    } catch (error) {
      throw fault(field, `cannot be read (${messageOf(error).replace(/^CronPattern: |\.$/g, '')}). ${fix}`);
    }
    throw fault(field, `names a day that never comes. ${fix}`);
  };
  const window = { from: cronOf('from'), to: cronOf('to') };
  if (window.from.getPattern() !== window.to.getPattern()) return window;
  throw fault(active ? 'spec.activeWindow' : annotation, 'closes whenever it opens. Give "to" a later time.');
}

function isTimeZone(name: unknown): name is string {
  try {
    return typeof name === 'string' && Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}
