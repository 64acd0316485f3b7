import type { DeployStep, ReleaseStep } from '@beachhead/profiles';
import { awaitsUndo, deployedIn, rejectedIn, resumableIn } from '../record/release-history.ts';
import { acceptanceOf, claimLabels, HEIR_LABEL, labelsFor, markLabels, OWNER_LABEL } from '../record/release-labels.ts';
import type { ReleaseRecord, Stamp } from '../record/release-labels.ts';
import { stampFor } from '../render/render-revision.ts';
import { passChecks } from './checks.ts';
import type { ReleaseContext } from './context.ts';
import { makeRevision, resumeRevision } from './new-revision.ts';
import { isPlain, settleObjects } from './plain-objects.ts';
import { deferToOtherHub, deferToWinner, isRetried, noteHandover, tierToNote } from './rivals.ts';
import { returnToRevision, undoRejected } from './rollback.ts';
import { removeRelease } from './uninstall.ts';
import { verifyRevision } from './verify.ts';

/** Returns once a release is as its step says. It throws `Held` if it may not get there, and a Failure if it cannot. */
export function reconcileRelease(step: ReleaseStep, context: ReleaseContext): Promise<void> {
  switch (step.action) {
    case 'Deploy':
      return deployRelease(step, context);
    case 'Rollback':
      return returnToRevision(step, context);
    case 'Remove':
      return removeRelease(step, context);
  }
}

/** Does the least that is needed: nothing, relabel the record, resume an unfinished revision, or make a new one. */
async function deployRelease(step: DeployStep, context: ReleaseContext): Promise<void> {
  const { records } = context;
  if (!step.dryRun) await noteHandover(step, context);
  const { latest, history } = records;
  const undone = step.options.atomic ? rejectedIn(history) : undefined;
  const rejected = isRetried(step, undone) && !awaitsUndo(history) ? undefined : undone;
  const unfinished = resumableIn(history);
  let current = rejected ?? unfinished ?? (latest?.status === 'deployed' ? latest : undefined);
  let stamp: Stamp | undefined = current?.stamp;

  if (stamp?.request !== step.digest) {
    if (step.once && (await hasRunOnce(step, context))) return;
    const { chart, ...values } = await context.prepare();
    stamp = stampFor({ ...step, ...values }, chart);
    if (current?.stamp?.input !== stamp.input) {
      context.checkHold();
      deferToWinner(step, context);
      deferToOtherHub(step, context);
      await passChecks('preDeployChecks', step.checks?.before, step.options, context);
      const revision = await makeRevision({ ...step, ...values }, chart, stamp, context);
      return conclude(step, revision, context, { justApplied: true });
    }
  }
  if (!current) return;

  if (current.owner !== step.owner || current.stamp !== stamp) {
    context.checkHold();
    deferToWinner(step, context);
    const claim = claimLabels({ ...current, ...context.origin, tier: tierToNote(step, current) });
    const labels = { ...labelsFor(step.owner, current.revision, stamp), ...claim, [HEIR_LABEL]: null };
    current = await records.amend(current.revision, { labels });
  }
  // What began inside a maintenance window is finished outside it.
  if ((unfinished && (!step.closed || step.dryRun)) || (rejected && step.dryRun)) context.checkHold();
  if (step.dryRun) return;
  const tier = tierToNote(step, current);
  if (tier !== undefined && tier !== current.tier) {
    current = await records.amend(current.revision, { labels: claimLabels({ ...current, tier }) });
  }
  if (rejected) return undoRejected(step, context);
  if (unfinished) await resumeRevision(step, current, context);
  await conclude(step, current.revision, context, { justApplied: false });
}

async function conclude(
  step: DeployStep,
  revision: number,
  context: ReleaseContext,
  how: { justApplied: boolean },
): Promise<void> {
  await verifyRevision(step, context.records.at(revision), context, how);
  if (isPlain(step)) await settleObjects(step, context.records.at(revision), context);
}

/** Whether the profile has deployed the release, whatever another tool has made of it since. */
async function hasRunOnce(
  { owner, dryRun }: DeployStep,
  { records, earlierHistory }: ReleaseContext,
): Promise<boolean> {
  const { latest, history } = records;
  if (!latest || latest.status === 'uninstalled' || (latest.stamp && latest.status !== 'deployed')) return false;
  const ran = (record: ReleaseRecord | undefined): boolean =>
    record?.owner === owner && !record.marks.has('rejected') && (acceptanceOf(record) !== undefined || !record.origin);
  if (ran(deployedIn(history))) return true;

  // Helm copies our labels into its own upgrades, but older clients do not, and will prune the record that has them.
  const acceptance = [...history, ...earlierHistory]
    .filter((record) => record.status !== 'failed' && ran(record))
    .map(acceptanceOf)
    .find(Boolean);
  if (!acceptance || latest.owner !== undefined) return false;
  const labels = { [OWNER_LABEL]: owner, ...markLabels({ accepted: true }, acceptance) };
  if (!dryRun && latest.status === 'deployed') await records.amend(latest.revision, { labels });
  return true;
}
