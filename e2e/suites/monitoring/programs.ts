import { executablesOn } from '@beachhead/local-fleet';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { ROOT } from '../../harness/index.ts';

export const MONITORING: string = `${ROOT}deploy/monitoring`;

/** The first of these names on PATH. Debian calls Alertmanager by a longer one than its makers do. */
export function findProgram(...names: string[]): string {
  const [found] = names.flatMap((name) => executablesOn(process.env.PATH ?? '', name));
  if (found) return found;
  throw new Error(
    `${names[0]} is not on PATH. On Debian 12 or later, run "apt-get install prometheus prometheus-alertmanager".`,
  );
}

export function promtool(args: string[], input?: string): { code: number | null; output: string } {
  const { status, stdout, stderr } = spawnSync(findProgram('promtool'), args, { input, encoding: 'utf8' });
  return { code: status, output: stdout + stderr };
}

/** The rule file, made by the very command that the manual gives. */
export function ruleFile(): string {
  const [, script = '', path = ''] =
    /^sed '(.+)' (\S+) >/m.exec(readFileSync(`${ROOT}docs/operating/monitoring.md`, 'utf8')) ?? [];
  return spawnSync('sed', [script, path], { cwd: ROOT, encoding: 'utf8' }).stdout;
}
