import { ClusterSummary, MultiClusterService, stateOf, SveltosCluster } from '@beachhead/core';
import type { Kind, KubeClient, KubeObject } from '@beachhead/core';
import { HUB_APPS } from '@beachhead/local-fleet';
import { setMaxListeners } from 'node:events';
import { SYSTEM_NAMESPACE } from '../../harness/reset.ts';
import { publishCatalog } from '../hub/catalog.ts';
import { forEach, headOf, NAMESPACE } from '../hub/declarations.ts';
import { simulateAgents } from '../hub/simulated-agents.ts';
import type { Rig } from '../rig.ts';

const LABELS = { tier: 'edge' };

/**
 * Has the apps deploy every add-on to the first cluster, stops them, and copies what they wrote to the other clusters.
 * Each list of add-ons gets a MultiClusterService with a rollout.
 */
export async function buildFleet(rig: Rig, [first = '', ...others]: string[], declarations: string[][]): Promise<void> {
  const { hub } = rig;
  const agents = new AbortController();
  setMaxListeners(0, agents.signal);
  const apps = await Promise.all(HUB_APPS.map((name) => rig.startApp(name)));
  await publishCatalog(rig, SYSTEM_NAMESPACE, declarations.flat());
  await simulateAgents(hub.client, agents.signal);
  const metadata = { namespace: NAMESPACE, name: first, labels: LABELS };
  await hub.apply({ ...headOf(SveltosCluster, first), metadata, spec: { pullMode: true } });
  for (const addOns of declarations) {
    const head = headOf(MultiClusterService, addOns[0] ?? '');
    const services = addOns.map((template) => ({ template, values: { message: template } }));
    await hub.apply({
      ...head,
      spec: { clusterSelector: { matchLabels: LABELS }, services, rollout: { maxUpdate: 10 } },
    });
  }
  for (const [name = ''] of declarations) {
    await hub.waitFor(
      MultiClusterService,
      { name },
      (one) => stateOf(MultiClusterService, one).ready?.status === 'True',
    );
  }
  await Promise.all(apps.map((app) => app.stop()));
  agents.abort();

  for (const kind of [SveltosCluster, ClusterSummary] as Kind[]) {
    const originals = await hub.client.list(kind, { namespace: NAMESPACE });
    console.error(`  Copying ${originals.length * others.length} ${kind.plural}`);
    await forEach(others, async (name) => {
      for (const original of originals) await copy(hub.client, kind, original, first, name);
    });
  }
}

async function copy(client: KubeClient, kind: Kind, original: KubeObject, from: string, to: string): Promise<void> {
  const { uid, resourceVersion, managedFields, ...metadata } = original.metadata;
  const text = JSON.stringify({ ...original, metadata }).replaceAll(from, to);
  const { status, ...object } = JSON.parse(text) as KubeObject & { status: unknown };
  await client.create(kind, object, { metadataOnly: true });
  await client.patch(kind, object.metadata, { status }, { subresource: 'status', metadataOnly: true });
}
