import { isApiError, Namespace, type AnyObject } from '@beachhead/core';
import { isNamespace } from '@beachhead/objects';
import type { DeployStep } from '@beachhead/profiles';
import { Refusal, type ReleaseContext } from './context.ts';
import { ensureNamespace, namespaceNamed } from './install.ts';

/** Throws if the release's namespace is missing, and may not be created. */
export async function requireNamespace(step: DeployStep, { client, signal }: ReleaseContext): Promise<void> {
  const name = step.releaseNamespace;
  if (!step.options.noCreateNamespace) return;
  const found = await client.get(Namespace, { name }, { signal }).catch((error: unknown) => {
    if (isApiError(error, 403)) return true;
    throw error;
  });
  if (!found) throw new Refusal(`namespace ${name} does not exist, and createNamespace is false`);
}

/** Creates the namespaces that objects are in, and that are not among them. These belong to no release. */
export async function createNamespacesOf(objects: readonly AnyObject[], context: ReleaseContext): Promise<void> {
  const listed = objects.filter(isNamespace).map(({ metadata }) => metadata.name);
  for (const name of new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))) {
    if (!listed.includes(name)) await ensureNamespace(namespaceNamed(name), context);
  }
}
