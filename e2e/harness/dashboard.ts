import { executablesOn } from '@beachhead/local-fleet';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { chromium, type Browser } from 'playwright-core';
import { ROOT } from './root.ts';

export interface RunningDashboard {
  /** As it was printed, with the token. */
  url: string;
  origin: string;
  token: string;
  pid: number;
  /** Sends SIGINT, and returns the exit code. */
  stop(): Promise<number | null>;
}

/** Runs `beachhead dashboard`, from the checkout unless `program` is another build's. */
export async function startDashboard(args: string[], program = `${ROOT}dist/beachhead.js`): Promise<RunningDashboard> {
  const child = spawn(process.execPath, [program, 'dashboard', ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'close');
  for await (const line of createInterface(child.stdout)) {
    const [url, origin = '', token = ''] = /(http:\S+)\/#token=(\S+)/.exec(line) ?? [];
    if (!url) continue;
    child.stdout.resume();
    const stop = async (): Promise<number | null> => (child.kill('SIGINT'), await ended, child.exitCode);
    return { url, origin, token, pid: child.pid ?? 0, stop };
  }
  throw new Error('"beachhead dashboard" ended without printing an address.');
}

/** The Chromium on PATH, or the one that BEACHHEAD_CHROMIUM names. Playwright's own download is never used. */
export function launchBrowser(): Promise<Browser> {
  const executablePath = process.env.BEACHHEAD_CHROMIUM ?? executablesOn(process.env.PATH ?? '', 'chromium')[0];
  if (!executablePath) {
    throw new Error('There is no chromium on PATH. Run "apt-get install chromium", or set BEACHHEAD_CHROMIUM.');
  }
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
