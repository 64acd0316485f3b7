import { Bucket, ConfigMap, GitRepository, titleOf, usableArtifactOf, wait } from '@beachhead/core';
import type { Kind, Outcome, Pass, ServiceTemplate } from '@beachhead/core';
import { isOwnChart, sourceOfTemplate, statusOfSource } from '@beachhead/profiles';
import { claim, dropFormerSources } from './own-sources.ts';

/** Finds or makes the source of a `resources` or `kustomize` template. What it holds is read cluster by cluster. */
export async function checkSource(template: ServiceTemplate, pass: Pass): Promise<Outcome<ServiceTemplate>> {
  const { hub } = pass;
  const { ref, own } = sourceOfTemplate(template);
  const named = { kind: ref.kind, metadata: { name: ref.name, namespace: ref.namespace } };
  const missing = wait(
    'SourceNotFound',
    `${titleOf(named)} does not exist. Create it, or correct localSourceRef of ${titleOf(template)}.`,
  );

  let artifact;
  if (ref.kind === 'GitRepository' || ref.kind === 'Bucket') {
    const kind = (ref.kind === 'Bucket' ? Bucket : GitRepository) as Kind<GitRepository | Bucket>;
    const source = own ? await claim(kind, own, isOwnChart, pass) : hub.get(kind, named.metadata);
    if (!source) throw missing;
    artifact = usableArtifactOf(source);
  }
  // This app reads no Secret. The services that use one that is missing say so.
  if (ref.kind === 'ConfigMap' && !(await hub.load(ConfigMap, named.metadata))) throw missing;
  await dropFormerSources(template, named, hub);
  return { status: statusOfSource(template, artifact), ready: { message: `it deploys ${titleOf(named)}` } };
}
