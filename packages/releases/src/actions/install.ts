import { isApiError, Namespace, type AnyObject } from '@beachhead/core';
import { applyObject, findLive, isNamespace, ObjectError } from '@beachhead/objects';
import type { DeployStep } from '@beachhead/profiles';
import { nextOriginOf } from '../record/release-history.ts';
import { FIELD_MANAGER } from '../record/release-records.ts';
import type { RevisionKind } from './apply-revision.ts';
import type { ReleaseContext } from './context.ts';
import { belongsToRelease, withReleaseMarks } from './ownership.ts';
import { uninstall } from './uninstall.ts';

const DEFAULT_RECOVER_AFTER = 5;

/** The first revision of a release, or another try at it. */
export function install(step: DeployStep): RevisionKind {
  const { options, releaseName } = step;
  return {
    name: 'install',
    hooks: !options.noInstallHooks,
    takeOwnership: options.takeOwnershipOnInstall,
    reason: 'InstallFailed',
    verb: 'install',
    descriptions: {
      pending: 'Initial install underway',
      deployed: 'Install complete',
      failed: `Release "${releaseName}" failed`,
    },
    beforeRecord: (objects, context) => createNamespace(step, objects, context),
    async afterRecord({ records }) {
      const [, former] = records.history;
      const info = { status: 'superseded', description: 'superseded by new release' };
      if (former?.status === 'uninstalled') await records.setStatus(former, info);
    },
  };
}

/**
 * Uninstalls a first install that keeps failing, since what it left may be the cause, such as an immutable field. A
 * release with objects in use is kept, since a failed hook can leave a working add-on behind.
 */
export async function clearFailedInstall(step: DeployStep, context: ReleaseContext): Promise<void> {
  const { recoverAfter = DEFAULT_RECOVER_AFTER, timeout } = step.options;
  const { failures, records } = context;
  if (recoverAfter < 1 || failures === 0 || failures % recoverAfter !== 0) return;
  if (records.latest?.status !== 'failed' || nextOriginOf(records.history) !== 'install') return;
  for (const object of await records.objectsOf(records.latest)) {
    const found = await findLive(context, object);
    if (found && belongsToRelease(found.live, step) && isInUse(found.live)) return;
  }
  // Delete hooks expect a release that once worked.
  await uninstall({ ...step, options: { timeout, noHooks: true } }, context);
  const message = `its install failed ${failures} times in a row, so what that left was removed before the next try.`;
  context.announce({ type: 'Warning', reason: 'InstallCleared', message });
}

/**
 * Creates the release's namespace if it is missing. If the chart renders that Namespace, it is created from the chart's
 * manifest, and so belongs to the release.
 */
async function createNamespace(
  step: DeployStep,
  objects: readonly AnyObject[],
  context: ReleaseContext,
): Promise<void> {
  if (step.options.noCreateNamespace) return;
  const name = step.releaseNamespace;
  const own = objects.find((object) => isNamespace(object) && object.metadata.name === name);
  await ensureNamespace(own ? withReleaseMarks(own, step) : namespaceNamed(name), context, step.options.force);
}

export function namespaceNamed(name: string): AnyObject {
  return { apiVersion: 'v1', kind: Namespace.kind, metadata: { name, labels: { name } }, spec: {}, status: {} };
}

export async function ensureNamespace(namespace: AnyObject, context: ReleaseContext, replace?: boolean): Promise<void> {
  const how = { fieldManager: FIELD_MANAGER, claim: () => false, replace };
  await applyObject(context, namespace, how).catch((error: unknown) => {
    // Credentials that are confined to the namespace cannot see it. If it is missing, storing the record says so.
    if (!(error instanceof ObjectError && error.verb === 'read' && isApiError(error.cause, 403))) throw error;
  });
}

interface Signs {
  readyReplicas?: number;
  numberReady?: number;
  phase?: string;
  conditions?: { type?: string; status?: string }[] | null;
}

// An `Active` Namespace counts as in use, since it may hold anything.
function isInUse(live: AnyObject): boolean {
  const { readyReplicas, numberReady, phase = '', conditions } = (live.status ?? {}) as Signs;
  const ready =
    Array.isArray(conditions) && conditions.some(({ type, status }) => type === 'Ready' && status === 'True');
  return Boolean(readyReplicas || numberReady) || ready || ['Running', 'Bound', 'Active'].includes(phase);
}
