import { INSTALL_ANNOTATION, installRecordOf, type InstallRecord } from '@beachhead/agents';
import { SveltosCluster } from '@beachhead/core';
import { readManifests, type LocalApp } from '@beachhead/local-fleet';
import { expect } from '@jest/globals';
import { ROOT, type TestFleet } from '../../harness/index.ts';

export const FLEET_IMAGE = 'registry.example/agent:1';

/** agent-manager as docs/reference/pull-mode.md sets it up, for the clusters labelled `agent=managed`. */
export async function startInstaller(fleet: TestFleet, ...args: string[]): Promise<LocalApp> {
  const { hub } = fleet;
  await hub.apply(await readManifests(`${ROOT}deploy/agent-manager/installs`));
  const flags = ['--install-agents', '--install-selector=agent=managed', `--agent-image=${FLEET_IMAGE}`];
  const manager = await fleet.addApp('agent-manager', {
    args: [...flags, `--hub-server=${hub.client.server}`, ...args],
  });
  await manager.start();
  return manager;
}

/** Labels the cluster `dev` for the installer. Its agent's namespace has the name of its own, unless `values` is text. */
export async function askForAgent({ hub }: TestFleet, namespace: string, values: object | string = {}): Promise<void> {
  const text = typeof values === 'string' ? values : JSON.stringify({ namespace, ...values });
  const metadata = { labels: { agent: 'managed' }, annotations: { 'beachhead.dev/agent-values': text } };
  await hub.client.patch(SveltosCluster, { namespace, name: 'dev' }, { metadata });
}

export async function installShows(
  { hub }: TestFleet,
  namespace: string,
  expected: Partial<Record<keyof InstallRecord, unknown>>,
): Promise<SveltosCluster> {
  return hub.waitFor(SveltosCluster, { namespace, name: 'dev' }, (cluster) =>
    expect(installRecordOf(cluster) ?? `no ${INSTALL_ANNOTATION}`).toMatchObject(expected),
  );
}
