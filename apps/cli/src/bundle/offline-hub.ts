import { CapiCluster, ConfigMap, definedKinds, HelmChart, Lease, Secret, ServiceAccount } from '@beachhead/core';
import type { Kind, KubeClient } from '@beachhead/core';
import { Snapshot, HubOverlay, layOver, templatesIn, type Proposal } from '@beachhead/fleet';
import { groupOf } from '@beachhead/objects';
import { apiOf, chartOfTemplate, PAUSE_ANNOTATIONS } from '@beachhead/profiles';

const KINDS: readonly Kind[] = [...definedKinds, Secret, ConfigMap, ServiceAccount, CapiCluster, Lease];

/** A stub client that only answers discovery. Only a template that reads other objects of the hub calls it. */
const NO_CLIENT = new Proxy({} as KubeClient, {
  get(_, method) {
    return (apiVersion: string, name: string) => {
      const kind = KINDS.find((one) => one.kind === name && one.group === groupOf({ apiVersion }));
      return method === 'discover' && kind
        ? Promise.resolve(kind)
        : Promise.reject(new Error('a bundle is made without a hub'));
    };
  },
});

/** A hub that holds the objects of the files and nothing else. */
export async function offlineHub(proposal: Proposal, namespace: string): Promise<HubOverlay> {
  const hub = new HubOverlay(new Snapshot(KINDS.map((kind) => ({ kind, objects: [] }))), NO_CLIENT);
  await layOver(hub, proposal, { namespace });

  // Paused and suspended objects are bundled too, since their charts are needed once they are resumed.
  for (const kind of definedKinds as readonly Kind[]) {
    for (const { metadata, ...rest } of hub.list(kind)) {
      const kept = Object.entries(metadata.annotations ?? {}).filter(([name]) => !PAUSE_ANNOTATIONS.includes(name));
      hub.put(kind, { ...rest, metadata: { ...metadata, annotations: Object.fromEntries(kept) } });
    }
  }
  for (const chart of hub.list(HelmChart)) hub.put(HelmChart, { ...chart, spec: { ...chart.spec, suspend: false } });
  for (const template of templatesIn(hub)) {
    const { chartSpec } = chartOfTemplate(template);
    if (!chartSpec) continue;
    const helm = { ...template.spec.helm, chartSpec: { ...chartSpec, suspend: false } };
    hub.put(apiOf(template).template, { ...template, spec: { ...template.spec, helm } });
  }
  return hub;
}
