import { CapiCluster, ConfigMap, isRecord, Secret, type AnyObject, type Kind } from '@beachhead/core';
import { inert, type Proposal } from '@beachhead/fleet';
import type { Problem } from '../manifests/manifest.ts';
import { readManifestFiles } from '../manifests/manifest-files.ts';
import { checkManifests } from '../validate/check-manifests.ts';
import { identifyKind } from '../validate/identify-kind.ts';

const OTHER_KINDS: Kind[] = [Secret, ConfigMap, CapiCluster];

/** Throws the errors that `beachhead validate` would find, one on each line, and gives its warnings. */
export async function readProposal(
  paths: readonly string[],
  recursive: boolean | undefined,
): Promise<Proposal & { warnings: string[] }> {
  const { unreadable, ...reading } = await readManifestFiles(paths, recursive);
  const { problems } = checkManifests(reading);
  const linesOf = (wanted: Problem['severity']): string[] =>
    problems
      .filter(({ severity }) => severity === wanted)
      .map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`);
  const errors = [...unreadable, ...linesOf('error')];
  if (errors.length > 0) throw new Error(inert(errors).join('\n'));
  if (reading.manifests.length === 0) throw new Error(`there is no object in ${paths.join(', ')}.`);

  const proposal: Proposal = { objects: [], passedOver: [] };
  for (const source of reading.manifests) {
    const manifest = source.object as AnyObject;
    const group = manifest.apiVersion.replace(/\/?[^/]*$/, '');
    const kind =
      identifyKind(manifest).kind ?? OTHER_KINDS.find((other) => other.kind === manifest.kind && other.group === group);
    const { file, line } = source.placeOf([]);
    if (!kind) proposal.passedOver.push(manifest.kind);
    else if (isRecord(manifest.metadata) && manifest.metadata.name) proposal.objects.push({ kind, manifest });
    else throw new Error(inert(`${file}:${line}: the ${kind.kind} has no metadata.name. Give it one.`));
  }
  return { ...proposal, warnings: linesOf('warning') };
}
