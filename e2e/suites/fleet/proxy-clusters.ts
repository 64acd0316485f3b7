import { CustomResourceDefinition, type AnyObject, type ObjectName } from '@beachhead/core';
import { installCrds } from '@beachhead/local-fleet';
import { afterAll, beforeAll } from '@jest/globals';
import type { TestCluster } from '../../harness/index.ts';

/** A CRD that keeps whatever is written, in place of one of Cluster API's or a provider's. */
export function standInCrd(group: string, kind: string): CustomResourceDefinition {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  const versions = [{ name: 'v1beta2', served: true, storage: true, schema }];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
  };
}

/** Gives the shared hub these CRDs for one suite. Start the apps that read them in a later hook. */
export function useCrds(hub: TestCluster, crds: CustomResourceDefinition[]): void {
  beforeAll(() => installCrds(hub.client, crds));
  afterAll(() =>
    Promise.all(
      crds.map(async ({ metadata }) => {
        await hub.client.delete(CustomResourceDefinition, metadata);
        await hub.waitUntilGone(CustomResourceDefinition, metadata);
      }),
    ),
  );
}

/** Writes a Cluster API Cluster and its kubeconfig Secret. */
export async function registerCapiCluster(
  hub: TestCluster,
  { kubeconfig }: TestCluster,
  metadata: ObjectName & { labels?: Record<string, string> },
  spec: object,
): Promise<void> {
  const secret = { namespace: metadata.namespace, name: `${metadata.name}-kubeconfig` };
  await hub.apply<AnyObject>([
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: secret,
      type: 'cluster.x-k8s.io/secret',
      stringData: { value: kubeconfig },
    },
    { apiVersion: 'cluster.x-k8s.io/v1beta2', kind: 'Cluster', metadata, spec },
  ]);
}
