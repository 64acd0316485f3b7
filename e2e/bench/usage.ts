import type { Daemon, LocalApp } from '@beachhead/local-fleet';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { get } from 'node:https';
import { text } from 'node:stream/consumers';
import { accessOf } from '../harness/tls-access.ts';

/** The kernel reports times in these units on every architecture that Node supports. */
const TICKS_PER_SECOND = 100;
const SAMPLE_PERIOD = 200;
const QUICK_SAMPLE_PERIOD = 10;
const WRITES = /verb="(POST|PUT|PATCH|APPLY|DELETE|DELETECOLLECTION)"/;

type Process = Pick<Daemon, 'pid'>;

/** The processor time so far of these processes, and of the children that they have waited for. */
export function cpuSecondsOf(processes: readonly Process[]): number {
  return sum(processes.map(({ pid }) => (pid ? sum(timesOf(pid)) : 0)));
}

/** The processor time so far of the programs that these processes have run to their end. */
export function cpuSecondsOfChildren(processes: readonly Process[] = [process]): number {
  return sum(processes.map(({ pid }) => (pid ? sum(timesOf(pid).slice(2)) : 0)));
}

/** User and system time, then the same of its children. */
function timesOf(pid: number): number[] {
  const fields = fieldsAfterName(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  return fields.slice(11, 15).map((ticks) => Number(ticks) / TICKS_PER_SECOND);
}

/** Of a process's `stat` file. The name may hold spaces and brackets. */
export function fieldsAfterName(stat: string): string[] {
  return stat.replace(/^.*\) /s, '').split(' ');
}

/** Samples the memory that the apps, their helm processes and ours hold together. The result gives the peak, in MB. */
export function sampleMemory(apps: readonly Process[]): () => number {
  return samplePeak(SAMPLE_PERIOD, () => {
    const pids = apps.flatMap(({ pid }) => pid ?? []);
    const helms = [process.pid, ...pids].flatMap(childrenOf).filter((pid) => readProcess(pid, 'comm') === 'helm\n');
    return [...pids, ...helms];
  });
}

/** The same for one app and every program under it, often enough to catch one that lives for a moment. */
export function sampleFamilyMemory({ pid }: Process): () => number {
  if (!pid) throw new Error('the app is not running');
  return samplePeak(QUICK_SAMPLE_PERIOD, () => [pid, ...offspringOf(pid)]);
}

/** Until a child has loaded its program it is a copy of its parent, whose pages would count twice. */
export function offspringOf(pid: number | undefined): number[] {
  if (!pid) return [];
  const command = readProcess(pid, 'cmdline');
  const children = childrenOf(pid).filter((child) => readProcess(child, 'cmdline') !== command);
  return children.flatMap((child) => [child, ...offspringOf(child)]);
}

function samplePeak(period: number, processes: () => number[]): () => number {
  let peak = 0;
  const timer = setInterval(() => (peak = Math.max(peak, residentMemoryOf(processes()))), period).unref();
  return () => {
    clearInterval(timer);
    return peak;
  };
}

/** In MB. */
export function residentMemoryOf(pids: readonly number[]): number {
  const kibibytes = pids.map((pid) => /^VmRSS:\s+(\d+)/m.exec(readProcess(pid, 'status'))?.[1] ?? 0);
  return (sum(kibibytes.map(Number)) * 1024) / 1e6;
}

// Node starts children from its main thread.
function childrenOf(pid: number): number[] {
  return readProcess(pid, `task/${pid}/children`).split(' ').filter(Boolean).map(Number);
}

/** Empty once the process has ended. */
export function readProcess(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

export interface Requests {
  all: number;
  writes: number;
}

/** What these API servers have answered so far, by their own counters. Unlike an audit log, those cost them nothing. */
export async function requestsOf(clusters: readonly { kubeconfig: string }[]): Promise<Requests> {
  const pages = await Promise.all(clusters.map(({ kubeconfig }) => metricsOf(kubeconfig)));
  const lines = pages.flatMap((page) => page.match(/^apiserver_request_total\{.*/gm) ?? []);
  const total = (some: string[]): number => sum(some.map((line) => Number(line.split(' ').at(-1))));
  return { all: total(lines), writes: total(lines.filter((line) => WRITES.test(line))) };
}

async function metricsOf(kubeconfig: string): Promise<string> {
  const { server, tls } = accessOf(kubeconfig);
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = { ...tls, agent: false, signal: AbortSignal.timeout(30_000) };
    get(`${server}/metrics`, options, resolve).on('error', reject);
  });
  if (reply.statusCode !== 200) throw new Error(`${server}/metrics answered with HTTP ${reply.statusCode}`);
  return text(reply);
}

/** How many helm processes these apps have started so far. */
export async function helmRunsOf(apps: readonly LocalApp[]): Promise<number> {
  const pages = await Promise.all(apps.map(async ({ metricsUrl }) => (await fetch(metricsUrl)).text()));
  const page = pages.find((text) => text.includes('# TYPE beachhead_helm_runs_total'));
  if (!page) throw new Error('no app has the metric beachhead_helm_runs_total');
  return sum([...page.matchAll(/^beachhead_helm_runs_total\S* (\d+)/gm)].map(([, count]) => Number(count)));
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
