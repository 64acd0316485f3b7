import type { AnyObject } from '@beachhead/core';
import { identityOf } from '@beachhead/objects';
import { isDowngrade, type DeployStep } from '@beachhead/profiles';
import { deployedIn, fallbackIn, ownerOf } from '../record/release-history.ts';
import type { RevisionKind } from './apply-revision.ts';
import type { ReleaseContext } from './context.ts';
import { deleteLeftovers } from './prune.ts';

/** Any later revision that is rendered anew. */
export function upgrade(step: DeployStep): RevisionKind {
  const { options, releaseName } = step;
  return {
    name: 'upgrade',
    hooks: !options.noUpgradeHooks,
    takeOwnership: options.takeOwnershipOnUpgrade,
    reason: 'UpgradeFailed',
    verb: 'upgrade to',
    descriptions: {
      pending: 'Preparing upgrade',
      deployed: 'Upgrade complete',
      failed: `Upgrade "${releaseName}" failed`,
    },
    beforeRecord: (_objects, context, chartVersion) => adopt(chartVersion, context),
    afterFailure: (context, absent) => cleanUp(step, context, absent),
  };
}

/** Marks the deployed revision as the rollback target, if another tool made it and there is no such target yet. */
async function adopt(chartVersion: string, context: ReleaseContext): Promise<void> {
  const { records } = context;
  const deployed = deployedIn(records.history);
  if (!deployed || deployed.stamp || fallbackIn(records.history)) return;
  const adopted = ownerOf(records.history) === undefined;
  await records.mark(deployed.revision, { accepted: true, adopted });
  if (!adopted) return;
  const from = (await records.payloadOf(deployed)).chart?.metadata?.version;
  const down = from !== undefined && isDowngrade(from, chartVersion);
  const change =
    from === chartVersion ? `at ${from}` : `and ${down ? 'downgraded' : 'upgraded'} from ${from} to ${chartVersion}`;
  const message = `it is being adopted ${change}. Revision ${deployed.revision} stays on record as the way back.`;
  context.announce({ type: down ? 'Warning' : 'Normal', reason: 'Adopted', message });
}

/** Under `cleanupOnFail`, deletes the objects that the failed revision created. */
async function cleanUp(step: DeployStep, context: ReleaseContext, absent: RevisionKind['absent']): Promise<void> {
  const { latest, history } = context.records;
  const deployed = deployedIn(history);
  if (!step.options.cleanupOnFail || !latest || !deployed) return;
  const since = latest.secret.creationTimestamp ?? '';
  // After a restart `absent` is unknown, so creation times decide. They are in whole seconds, so an object created in
  // the same second as the record is kept.
  const isNew = (live: AnyObject): boolean =>
    absent?.has(identityOf(live)) ?? (live.metadata.creationTimestamp ?? '') > since;
  await deleteLeftovers(step, { from: latest, others: [deployed] }, context, isNew);
}
