import { Namespace, Secret, type AnyObject, type Kind, type KubeClient } from '@beachhead/core';
import type { LocalCluster } from '@beachhead/local-fleet';
import { parseManifest } from '@beachhead/objects';
import { gzipSync } from 'node:zlib';
import PQueue from 'p-queue';
import type { Rig } from '../rig.ts';
import { VERSIONS, type AddOns } from './add-ons.ts';

const WRITING = { fieldManager: 'helm', metadataOnly: true };

interface Prepared {
  /** Only an install has one. */
  namespace?: AnyObject;
  objects: [Kind<AnyObject>, AnyObject][];
  record: Secret;
}

/**
 * The least that any engine must do: apply each object, and write one record for each release. All is rendered, parsed
 * and encoded here, before the clock starts, and nothing is read. It takes charts with no hooks, CRDs or `lookup`, and
 * values that all clusters share.
 */
export async function floorWith(
  rig: Rig,
  addOns: AddOns,
  clusters: LocalCluster[],
): Promise<(version: string) => Promise<void>> {
  const [sample] = clusters as [LocalCluster];
  const prepared = new Map<string, Prepared[]>();
  for (const version of VERSIONS) {
    const preparing = addOns.names.map((name) => () => prepare(rig, addOns, sample, name, version));
    prepared.set(version, await new PQueue({ concurrency: 2 }).addAll(preparing));
  }
  return async (version) => {
    await Promise.all(
      clusters.map(async ({ client }) => {
        for (const release of prepared.get(version) ?? []) await write(client, release);
      }),
    );
  };
}

async function write(client: KubeClient, { namespace, objects, record }: Prepared): Promise<void> {
  if (namespace) await client.apply(Namespace, namespace, WRITING);
  await Promise.all(objects.map(([kind, object]) => client.apply(kind, object, WRITING)));
  await client.create(Secret, record, WRITING);
}

async function prepare(
  { fleet }: Rig,
  addOns: AddOns,
  cluster: LocalCluster,
  name: string,
  version: string,
): Promise<Prepared> {
  const source = [`--version=${version}`, '--plain-http', `--kubeconfig=${cluster.kubeconfigPath}`];
  const args = ['install', '--dry-run=client', '--output=json', ...source, `--namespace=${name}`, '--values=-'];
  const output = await fleet.helm(
    [...args, name, `${addOns.url}/${name}`],
    JSON.stringify(addOns.valuesOf(name, cluster.name)),
  );
  const release = JSON.parse(output.slice(output.indexOf('{'))) as { manifest: string; info: object };

  const objects: Prepared['objects'] = [];
  for (const object of await parseManifest(release.manifest)) {
    const kind = await cluster.client.discover(object.apiVersion, object.kind);
    if (!kind) throw new Error(`${cluster.name} does not serve ${object.kind}`);
    const owner = { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': name };
    const annotations = { ...object.metadata.annotations, ...owner };
    const metadata = { ...object.metadata, namespace: kind.namespaced ? name : undefined, annotations };
    objects.push([kind, { ...object, metadata }]);
  }

  const revision = VERSIONS.indexOf(version) + 1;
  const payload = JSON.stringify({ ...release, version: revision, info: { ...release.info, status: 'deployed' } });
  const labels = { name, owner: 'helm', status: 'deployed', version: String(revision) };
  const record = {
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'helm.sh/release.v1',
    metadata: { name: `sh.helm.release.v1.${name}.v${revision}`, namespace: name, labels },
    data: { release: btoa(gzipSync(payload).toString('base64')) },
  };
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: { name } }, spec: {} };
  return { namespace: revision === 1 ? namespace : undefined, objects, record };
}
