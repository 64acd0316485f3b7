import { retry, stall } from '@beachhead/core';
import type { DeployStep, RollbackStep } from '@beachhead/profiles';
import { awaitsUndo, fallbackIn, hasReturned, rejectedIn } from '../record/release-history.ts';
import { customLabelsOf, labelsFor, markLabels, REJECTION_ANNOTATION } from '../record/release-labels.ts';
import { rollbackLabel, stageLabel, stampOf, type ReleaseRecord } from '../record/release-labels.ts';
import { Revision } from '../record/revision.ts';
import { storedSecretsOf } from '../render/stored-secrets.ts';
import { abandonUnfinished, applyRevision, createRecord, markDeployed } from './apply-revision.ts';
import { refusalCauseOf, type ReleaseContext } from './context.ts';
import { pruneHistory } from './prune.ts';
import { labelsOfClaim } from './rivals.ts';
import { uninstall } from './uninstall.ts';

/** Returns a release to the revision that a rollout names, unless it runs that already. */
export async function returnToRevision(step: RollbackStep, context: ReleaseContext): Promise<void> {
  const { records } = context;
  const { revision } = step;
  if (!hasReturned(records.history, revision)) {
    const target = records.history.find((record) => record.revision === revision);
    if (!target) {
      throw stall('RollbackFailed', `the record of revision ${revision} is gone. Correct the chart or the values.`);
    }
    const fault = await rollBack(step, target, context);
    if (fault) throw retry('RollbackFailed', `${fault}. Correct that on the cluster.`);
    context.announce({ type: 'Warning', reason: 'RolledBack', message: `it was rolled back to revision ${revision}.` });
  }

  // Copies the target's stamp, so that the new revision gets drift repair, and matches the old request if that returns.
  const { latest } = records;
  const stamp = latest && !latest.stamp && stampOf(latest.secret.labels ?? {}, revision);
  if (!latest || !stamp) return;
  const labels = {
    ...labelsFor(step.owner, latest.revision, stamp),
    ...markLabels({ accepted: true }, latest.revision),
    ...labelsOfClaim(step, context),
  };
  await records.amend(latest.revision, { labels });
  await pruneHistory(step, context);
}

/**
 * Under `atomic`, undoes the latest revision, which has failed, and throws. Returns if the revision has to stay: when
 * it has been accepted before, or when there is nothing to roll back to and something may have run before it.
 */
export async function rejectRevision(step: DeployStep, cause: string, context: ReleaseContext): Promise<void> {
  const { records } = context;
  const { latest, history } = records;
  if (!step.options.atomic || !latest || latest.marks.has('accepted')) return;
  if (latest.origin === 'install' ? latest.marks.has('healthy') : !fallbackIn(history)) return;

  // The rejection is recorded first, so that after a crash the next process finishes the undo and does not retry.
  const labels = markLabels({ rejected: true }, latest.revision);
  await records.amend(latest.revision, { labels, annotations: { [REJECTION_ANNOTATION]: cause } });
  await undoRejected(step, context);
}

/**
 * Rolls back or uninstalls a rejected revision, unless that has been done, and then throws a stall that lasts until the
 * input changes.
 */
export async function undoRejected(step: DeployStep, context: ReleaseContext): Promise<never> {
  const { history } = context.records;
  const rejected = rejectedIn(history);
  if (!rejected) throw retry('ReleaseBusy', 'another helm command changed the release before it could be rolled back.');
  const cause = rejected.secret.annotations?.[REJECTION_ANNOTATION] ?? `revision ${rejected.revision} failed`;
  const target = rejected.origin === 'install' ? undefined : fallbackIn(history);
  const undone = target ? `rolled back to revision ${target.revision}` : 'uninstalled';

  if (awaitsUndo(history)) {
    if (rejected.origin === 'install') {
      const { timeout, noInstallHooks: noHooks } = step.options;
      // The record is kept, since its `rejected` mark is what stops the same input from being tried again.
      await uninstall({ ...step, options: { timeout, noHooks, keepHistory: true } }, context);
    } else if (target) {
      const fault = await rollBack(step, target, context);
      const fix = 'Correct that on the cluster, or change the chart or the values.';
      if (fault) throw retry('RollbackFailed', `${cause}. Then it ${fault}. ${fix}`);
    } else {
      throw stall('RollbackFailed', `${cause}. The record to roll back to is gone. Correct the chart or the values.`);
    }
    await pruneHistory(step, context);
    context.announce({ type: 'Warning', reason: 'RolledBack', message: `${cause}. It was ${undone}.` });
  }
  throw stall(
    'RolledBack',
    `${cause}. It was ${undone}, as options.atomic asks. It stays so until its chart, values or options change, or "beachhead retry" is run.`,
  );
}

/**
 * Makes a new revision from an earlier one's record, or resumes an unfinished rollback. Returns the cause if it fails.
 */
async function rollBack(
  step: DeployStep | RollbackStep,
  target: ReleaseRecord,
  context: ReleaseContext,
): Promise<string | undefined> {
  const { records } = context;
  await context.beginChange();
  const { latest } = records;
  const begun = latest?.status === 'pending-rollback' && latest.rollbackOf === target.revision;
  if (!begun) await abandonUnfinished(step.options, context);
  const revision = begun ? await records.open(latest) : await copyOf(step, target, context);
  try {
    const labels = { ...customLabelsOf(target), ...rollbackLabel(target.revision, revision.number) };
    if (!begun) await createRecord(revision, labels, context);
    await applyRevision(step, revision, { name: 'rollback', hooks: !step.options.noUpgradeHooks }, context);
  } catch (error) {
    const cause = refusalCauseOf(error, await storedSecretsOf(revision, target));
    revision.info = {
      ...revision.info,
      status: 'failed',
      description: `Rollback "${step.releaseName}" failed: ${cause}`,
    };
    if (records.latest?.revision === revision.number)
      await records.save(revision, stageLabel(undefined, revision.number));
    await pruneHistory(step, { ...context, keptRevisions: () => [target.revision, ...context.keptRevisions()] });
    return `cannot roll back to revision ${target.revision}: ${cause}`;
  }
  await markDeployed(revision, { description: revision.info.description }, context);
  return undefined;
}

async function copyOf(
  { options }: DeployStep | RollbackStep,
  target: ReleaseRecord,
  { records }: ReleaseContext,
): Promise<Revision> {
  const payload = await records.payloadOf(target);
  const info = {
    first_deployed: payload.info.first_deployed,
    last_deployed: new Date().toISOString(),
    status: 'pending-rollback',
    description: `Rollback to ${target.revision}`,
    notes: payload.info.notes,
  };
  return Revision.of({ ...payload, info, version: records.nextRevision, apply_method: options.force ? 'csa' : 'ssa' });
}
