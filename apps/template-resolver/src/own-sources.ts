import { Bucket, GitRepository, HelmChart, keyOf, progressing, titleOf, wait } from '@beachhead/core';
import type { Hub, Kind, KubeObject, Pass, ServiceTemplate } from '@beachhead/core';
import { isOwnChart } from '@beachhead/profiles';

/** Makes or updates a source for a template, unless someone else's has its name. */
export async function claim<T extends KubeObject>(
  kind: Kind<T>,
  wanted: T,
  isOurs: (source: T) => boolean,
  pass: Pass,
): Promise<T> {
  const { hub, signal } = pass;
  // The cache may not yet show a source that was applied together with the template.
  const existing = hub.get(kind, wanted.metadata) ?? (await hub.client.get(kind, wanted.metadata, { signal }));
  if (existing && !isOurs(existing)) {
    const reference = kind.kind === HelmChart.kind ? 'spec.helm.chartRef' : 'localSourceRef';
    throw wait(
      'NameTaken',
      `${titleOf(wanted)} already exists and was not made for this template. Delete it, or use it as it is with ${reference}.`,
    );
  }
  if (existing?.metadata.deletionTimestamp) throw progressing(`waiting for the old ${titleOf(wanted)} to be deleted`);
  return hub.apply(kind, wanted);
}

/** Deletes the sources that a template made for itself, once the template has moved on to another. */
export async function dropFormerSources(
  template: ServiceTemplate,
  current: Pick<KubeObject, 'kind' | 'metadata'>,
  hub: Hub,
): Promise<void> {
  for (const kind of [HelmChart, GitRepository, Bucket] as Kind[]) {
    const own = hub.get(kind, template.metadata);
    const inUse = kind.kind === current.kind && keyOf(template.metadata) === keyOf(current.metadata);
    const behindChart = (current as Partial<HelmChart>).spec?.sourceRef;
    const feedsChart = behindChart?.kind === kind.kind && behindChart.name === template.metadata.name;
    if (own && isOwnChart(own) && !inUse && !feedsChart) await hub.delete(kind, own);
  }
}
