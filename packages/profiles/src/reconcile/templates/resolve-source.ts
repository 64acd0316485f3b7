import { ConfigMap, fluxSourceKindOf, titleOf, wait } from '@beachhead/core';
import type { Artifact, FluxSource, Outcome } from '@beachhead/core';
import { mayUseChart, SHARED_CHART_LABEL } from '../../profile/profile-annotations.ts';
import type { AnyTemplate } from '../../templates/service-apis.ts';
import type { Defaults } from '../../templates/template-chart.ts';
import { filesOfTemplate, statusOfSource } from '../../templates/template-source.ts';
import type { WritingPass } from '../writing-pass.ts';
import { claimOwn, dropFormerSources } from './own-sources.ts';

/** Finds or makes the source of a template that has no HelmChart. Its contents are read later, for each cluster. */
export async function checkSource(
  template: AnyTemplate,
  defaults: Defaults,
  pass: WritingPass,
  artifactOf: (source: FluxSource) => Artifact | undefined,
): Promise<Outcome<AnyTemplate>> {
  const { hub } = pass;
  const { field, ref, own } = filesOfTemplate(template, defaults);
  const kind = fluxSourceKindOf(ref.kind);
  const source = kind && (own ? await claimOwn(kind, own, template, pass) : hub.get(kind, ref));
  const named = { kind: ref.kind, metadata: { name: source?.metadata.name ?? ref.name, namespace: ref.namespace } };
  const reference = `${field.endsWith('chartRef') ? field : 'localSourceRef'} of ${titleOf(template)}`;

  const { namespace } = template.metadata;
  if (ref.namespace !== namespace && !(source && mayUseChart(namespace, source))) {
    // The message is the same whether or not the source exists, so that it reveals nothing about another namespace.
    throw wait(
      'CrossNamespaceReference',
      `${reference} names ${titleOf(named)}, which does not exist or is not shared. Create the source in namespace ` +
        `${namespace}, or have it labelled ${SHARED_CHART_LABEL}=true.`,
    );
  }
  // template-resolver reads no Secrets. A missing one is reported by the services that use it.
  const exists = kind ? source : ref.kind === 'Secret' || (await hub.load(ConfigMap, named.metadata));
  if (!exists) throw wait('SourceNotFound', `${titleOf(named)} does not exist. Create it, or correct ${reference}.`);
  const status = statusOfSource(template, source && artifactOf(source), { ...ref, ...named.metadata });
  await dropFormerSources(template, named, hub);
  return { status, ready: { message: `it deploys ${titleOf(named)}` } };
}
