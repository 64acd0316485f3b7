import { MultiClusterService, Profile } from '@beachhead/core';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { objectOf } from '../../fixtures/reported-objects.ts';
import { beachhead, eventually, ROOT, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: [] });
const { hub } = fleet;
const home = mkdtempSync(join(tmpdir(), 'beachhead-completion-'));
let namespace;

const SHELLS = {
  bash: ['bash --norc -i', 'source <(beachhead completion bash)'],
  zsh: ['zsh -f -i', 'bindkey -e; autoload -U compinit; compinit -u -D; source <(beachhead completion zsh)'],
  fish: ['fish --no-config -i', 'beachhead completion fish | source'],
};

beforeAll(async () => {
  const program = `#!/bin/sh\nexec '${process.execPath}' '${ROOT}dist/beachhead.js' "$@"\n`;
  writeFileSync(join(home, 'beachhead'), program, { mode: 0o755 });
  writeFileSync(join(home, 'fleet.yaml'), '');
  namespace = await hub.freshNamespace();
  await hub.register(fleet.workloads[0], { name: 'develop', namespace, labels: { env: 'staging' } });
  const helmCharts = ['ingress', 'i$(touch ran)`touch ran`'].map((releaseName) => ({
    ...{ releaseName, releaseNamespace: 'a' },
    ...{ repositoryURL: fleet.registry.url(namespace), repositoryName: 'a', chartName: 'a', chartVersion: '1.0.0' },
  }));
  await hub.apply([
    objectOf(
      Profile,
      { namespace, name: 'base' },
      { clusterSelector: { matchLabels: { env: 'staging' } }, helmCharts },
    ),
    objectOf(MultiClusterService, { name: 'monitoring' }, {}),
  ]);
});
afterAll(() => rmSync(home, { recursive: true }));

/** A real shell on a terminal. `type` gives the words of a line once its tabs have been completed. */
async function openShell(name) {
  const [command, setUp] = SHELLS[name];
  const env = { HOME: home, PATH: `${home}:${process.env.PATH}`, TERM: 'xterm', KUBECONFIG: hub.kubeconfigPath };
  const child = spawn('script', ['-qfec', command, '/dev/null'], { env, cwd: home, timeout: 100_000 });
  let screen = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => (screen += chunk));
  const enter = (keys) => {
    screen = '';
    child.stdin.write(`${keys}\r`);
    return eventually(() => {
      expect(screen).toMatch(/<begin>.*<end>/);
      return [.../<begin>(.*)<end>/.exec(screen)[1].matchAll(/<(.*?)>/g)].map(([, word]) => word).join(' ');
    });
  };
  await enter(`${setUp}; printf '<%s>' begin end`);
  return {
    type: (line) => enter(`${line} end\x01printf '<%s>' begin `),
    close: () => (child.stdin.end('exit\r'), once(child, 'close')),
  };
}

test.concurrent.each(Object.keys(SHELLS))(
  '%s completes commands, flags, files and names, and runs none',
  async (name) => {
    const shell = await openShell(name);
    try {
      for (const [typed, completed] of [
        ['stat\t--outp\ty\t--output=j\t', 'status --output yaml --output=json'],
        [`why -n ${namespace} d\ti\t`, `why -n ${namespace} develop ingress`],
        [`wait -n ${namespace} mc\tm\t-l env=s\t`, `wait -n ${namespace} mcs/monitoring -l env=staging`],
        ['plan -f fl\t --kubeconfig=fl\t', 'plan -f fleet.yaml --kubeconfig=fleet.yaml'],
        [`why '$(touch ran)' --kubeconfig absent x\t`, 'why $(touch ran) --kubeconfig absent x'],
      ]) {
        expect(await shell.type(`beachhead ${typed}`)).toBe(`beachhead ${completed}`);
      }
      expect(existsSync(join(home, 'ran'))).toBe(false);
    } finally {
      await shell.close();
    }
  },
);

test.concurrent('a hub that never answers gives no names, and no error', async () => {
  const proxy = await fleet.addProxy(hub);
  proxy.hang();
  const kubeconfigPath = join(home, 'hanging.kubeconfig');
  writeFileSync(kubeconfigPath, hub.kubeconfigVia(proxy.host));
  const answer = await beachhead(['completion', 'bash', '--answer'], { hub: { kubeconfigPath }, input: 'why\0\0' });
  expect(answer).toEqual({ code: 0, stdout: 'words\n', stderr: '' });
});
