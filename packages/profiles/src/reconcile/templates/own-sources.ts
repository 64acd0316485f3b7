import { fluxSourceKinds, HelmChart, keyOf, progressing, titleOf, wait } from '@beachhead/core';
import type { Kind, KubeObject } from '@beachhead/core';
import type { AnyTemplate } from '../../templates/service-apis.ts';
import { isOwnChart, ownSourceNameOf, spareNameOf } from '../../templates/template-chart.ts';
import type { WritingHub, WritingPass } from '../writing-pass.ts';

/** Makes or updates a source for a template, unless someone else's has its name. */
export async function claim<T extends KubeObject>(
  kind: Kind<T>,
  wanted: T,
  isOurs: (source: T) => boolean,
  pass: WritingPass,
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

/**
 * Like `claim`, for a source named after its template. It gets a spare name if the other API group's template of the
 * same name made its source first.
 */
export async function claimOwn<T extends KubeObject>(
  kind: Kind<T>,
  wanted: T,
  template: AnyTemplate,
  pass: WritingPass,
): Promise<T> {
  const name = ownSourceNameOf(template, (one) => pass.hub.get(kind, { ...wanted.metadata, name: one }));
  const named = { ...wanted, metadata: { ...wanted.metadata, name } };
  return claim(kind, named, (source) => isOwnChart(source, template), pass);
}

/** Deletes the sources that a template made for itself, once the template has moved on to another. */
export async function dropFormerSources(
  template: AnyTemplate,
  current: Pick<KubeObject, 'kind' | 'metadata'>,
  hub: WritingHub,
): Promise<void> {
  const behindChart = (current as Partial<HelmChart>).spec?.sourceRef;
  for (const kind of [HelmChart, ...fluxSourceKinds] as Kind[]) {
    for (const name of [template.metadata.name, spareNameOf(template)]) {
      const own = hub.get(kind, { namespace: template.metadata.namespace, name });
      if (!own || !isOwnChart(own, template)) continue;
      const inUse = kind.kind === current.kind && keyOf(own.metadata) === keyOf(current.metadata);
      const feedsChart = behindChart?.kind === kind.kind && behindChart.name === name;
      if (!inUse && !feedsChart) await hub.delete(kind, own);
    }
  }
}
