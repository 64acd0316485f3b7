import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { ROOT } from './root.ts';

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Runs the built `beachhead` command to its end. It sees no kubeconfig but that of `hub`. */
export async function beachhead(
  args: string[],
  { hub, input, variables }: { hub?: { kubeconfigPath: string }; input?: string | Buffer; variables?: object } = {},
): Promise<CliResult> {
  const env = { ...process.env, ...variables, KUBECONFIG: hub?.kubeconfigPath ?? `${ROOT}dist/no-kubeconfig` };
  const child = spawn(process.execPath, [`${ROOT}dist/beachhead.js`, ...args], { env, cwd: ROOT, timeout: 100_000 });
  child.stdin.on('error', () => undefined).end(input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: child.exitCode, stdout, stderr };
}
