import { retryOnConflict, type AnyObject, type KubeClient } from '@beachhead/core';
import { changeBetween, kindOf, type ObjectChange } from '../changes.ts';
import { type ApplyPlan, planDeployment } from './settings/deployment-plan.ts';
import { yieldToEdits } from './settings/hand-edits.ts';
import type { SettingsRequest } from './settings/settings.ts';

export interface AppManifest {
  app: string;
  object: AnyObject;
}

// Kinds in which hand edits are kept. RBAC and the webhook configuration are not: they must match the app's version.
const ADJUSTABLE = ['NetworkPolicy', 'PersistentVolumeClaim', 'Service'];
const ATTEMPTS = 6;

/** Reads the live object, and throws if the request does not fit it. */
export async function planManifest(
  client: KubeClient,
  { app, object }: AppManifest,
  request: SettingsRequest,
): Promise<ApplyPlan & { live?: AnyObject }> {
  const live = await client.get(await kindOf(client, object), object.metadata);
  const manager = client.fieldManager;
  if (object.kind === 'Deployment') return { ...planDeployment(app, object, request, { live, manager }), live };
  // A volume cannot shrink.
  const reset = request.reset.includes('all') && object.kind !== 'PersistentVolumeClaim';
  if (!live || reset || !ADJUSTABLE.includes(object.kind)) return { object, live, kept: [], warnings: [] };
  const { spec, kept } = yieldToEdits(object.spec, live, manager);
  return { object: { ...object, spec }, live, kept, warnings: [] };
}

/** Applies a manifest, except for the fields that the operator has set. Retries on a conflict. */
export async function applyKeepingEdits(
  client: KubeClient,
  manifest: AppManifest,
  request: SettingsRequest,
): Promise<ObjectChange & Pick<ApplyPlan, 'kept' | 'warnings'>> {
  const kind = await kindOf(client, manifest.object);
  return retryOnConflict({ attempts: ATTEMPTS }, async () => {
    const { object, live, managedFields, kept, warnings } = await planManifest(client, manifest, request);
    let resourceVersion = live?.metadata.resourceVersion;
    if (managedFields) {
      const taken = await client.patch(kind, object.metadata, { metadata: { resourceVersion, managedFields } });
      resourceVersion = taken.metadata.resourceVersion;
    }
    const guarded = { ...object, metadata: { ...object.metadata, resourceVersion } };
    return {
      ...changeBetween(live, await client.apply(kind, guarded, { fieldValidation: 'Strict' })),
      kept,
      warnings,
    };
  });
}
