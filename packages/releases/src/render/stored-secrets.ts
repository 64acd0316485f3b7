import { parseManifest } from '@beachhead/objects';
import { secretsIn } from '../helm/masking.ts';
import { textsInObject } from '../postrender/read-patch.ts';
import { bearsMark, type ReleaseRecord } from '../record/release-labels.ts';
import type { Revision } from '../record/revision.ts';

/**
 * The texts to mask in messages about a stored revision. `known` are the JSON pointers to its secret values, if known.
 */
export async function storedSecretsOf(
  revision: Revision,
  record: ReleaseRecord,
  known?: readonly string[],
): Promise<string[]> {
  const ofValues = secretsIn(revision.config, record.marks.has('plain') ? [] : (known ?? 'unknown'));
  if (!bearsMark(record, 'discreet')) return ofValues;
  const hooks = await parseManifest(revision.hooks.map(({ manifest = '' }) => manifest).join('\n---\n'));
  return [...ofValues, ...[...(await revision.objects()), ...hooks].flatMap(textsInObject)];
}
