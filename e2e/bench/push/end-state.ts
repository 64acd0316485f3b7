import { ConfigMap, Deployment, Secret, type Kind, type KubeObject } from '@beachhead/core';
import { deepStrictEqual } from 'node:assert';
import { messageFor } from './push-fleet.ts';
import type { SimulatedCluster } from './simulated-cluster.ts';

/** Asks the real API servers. Each cluster must have its own releases, at revision 1 and with its own values. */
export async function checkEndState(clusters: readonly SimulatedCluster[], services: readonly string[]): Promise<void> {
  for (const { name, site: namespace, host } of clusters) {
    const listed = async <T extends KubeObject>(kind: Kind<T>, describe: (object: T) => string): Promise<string[]> =>
      (await host.cluster.client.list(kind, { namespace })).map(describe).sort();
    const releases = services.map((service) => `${namespace}-${service}`);
    const found = {
      records: await listed(
        Secret,
        ({ metadata: { labels } }) => `${labels?.name} ${labels?.version} ${labels?.status}`,
      ),
      workloads: await listed(Deployment, ({ metadata }) => metadata.name),
      messages: await listed(ConfigMap, ({ metadata, data }) => `${metadata.name} ${data?.message}`),
    };
    deepStrictEqual(found, {
      records: releases.map((release) => `${release} 1 deployed`),
      workloads: releases,
      messages: releases.map((release, at) => `${release} ${messageFor(at, name)}`),
    });
  }
}
