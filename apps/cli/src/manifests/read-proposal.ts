import { CapiCluster, ConfigMap, isRecord, Secret, type AnyObject, type Kind } from '@beachhead/core';
import { type Proposal } from '@beachhead/fleet';
import { checkManifests } from '../validate/check-manifests.ts';
import { identifyKind } from '../validate/identify-kind.ts';
import { readManifestFiles } from './manifest-files.ts';

const OTHER_KINDS: Kind[] = [Secret, ConfigMap, CapiCluster];

/** Throws what `beachhead validate` would find. */
export async function readProposal(paths: readonly string[], recursive: boolean | undefined): Promise<Proposal> {
  const { unreadable, ...reading } = await readManifestFiles(paths, recursive);
  const errors = checkManifests(reading)
    .problems.filter(({ severity }) => severity === 'error')
    .map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`);
  if (unreadable.length + errors.length > 0) throw new Error([...unreadable, ...errors].join('\n'));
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
    else throw new Error(`${file}:${line}: the ${kind.kind} has no metadata.name. Give it one.`);
  }
  return proposal;
}
