import { retry, type AnyObject } from '@beachhead/core';
import { isInert } from '@beachhead/objects';
import type { DeployStep } from '@beachhead/profiles';
import { checkedLabel, lastChangeOf, markLabels, stageLabel, type ReleaseRecord } from '../record/release-labels.ts';
import { storedSecretsOf } from '../render/stored-secrets.ts';
import { checksIdOf, probeOf } from './checks.ts';
import { refusalCauseOf, type ReleaseContext } from './context.ts';
import { runHooks } from './hooks.ts';
import { pruneHistory } from './prune.ts';
import { rejectRevision } from './rollback.ts';
import { awaitRevision, awaitWorkloads, timeLeft } from './waiting.ts';

/**
 * Puts a deployed revision through the checks that the options ask for and that it has not passed yet. Of one that was
 * `justApplied`, the objects without a status are not read back.
 */
export async function verifyRevision(
  step: DeployStep,
  record: ReleaseRecord,
  context: ReleaseContext,
  { justApplied }: { justApplied: boolean },
): Promise<void> {
  const { records } = context;
  const { revision, marks } = record;
  const unwatched = step.options.wait && !marks.has('healthy');
  const untested = step.options.runTests && !marks.has('tested');
  const accepting = !marks.has('accepted') || marks.has('removing');

  if (unwatched) {
    const objects = async (): Promise<AnyObject[]> =>
      (await records.objectsOf(record)).filter((object) => !justApplied || !isInert(object));
    context.endChange();
    const patience = timeLeft(step.options, lastChangeOf(record));
    const cause = await awaitWorkloads(step, { revision, objects, patience }, context);
    if (cause !== undefined) {
      await rejectRevision(step, cause, context);
      await awaitWorkloads(step, { revision, objects }, context);
    }
  }
  const checks = checksIdOf(step.checks);
  if (checks && record.checked !== checks) {
    await runChecks(step, record, context);
    await records.amend(revision, { labels: checkedLabel(checks, revision) });
  }
  // Health is recorded first, so that it is kept if the tests fail or are interrupted.
  if (unwatched && untested) await records.mark(revision, { healthy: true });
  if (untested) await runTests(step, record, context);

  // Each write has the API server store and send the whole record, so the marks are written together.
  const passed = {
    ...(unwatched && !untested && { healthy: true }),
    ...(accepting && { accepted: true, rejected: false, removing: false }),
  };
  if (Object.keys(passed).length > 0) await records.mark(revision, passed);
  if (accepting) await pruneHistory(step, context);
}

async function runChecks(step: DeployStep, record: ReleaseRecord, context: ReleaseContext): Promise<void> {
  const { revision } = record;
  const { own = [], shared = [] } = step.checks ?? {};
  context.endChange();
  const checks = shared.length > 0 && (await context.isLastToDeploy()) ? [...own, ...shared] : own;
  const probe = probeOf(checks, context);
  const patience = timeLeft(step.options, record.marks.has('accepted') ? undefined : lastChangeOf(record));
  const cause = await awaitRevision(probe, { revision, patience }, context);
  if (cause === undefined) return;
  await rejectRevision(step, cause, context);
  await awaitRevision(probe, { revision }, context);
}

async function runTests(step: DeployStep, record: ReleaseRecord, context: ReleaseContext): Promise<void> {
  const { records } = context;
  await context.beginChange();
  const revision = await records.open(record);
  const ended = stageLabel(undefined, record.revision);
  try {
    await runHooks(step, revision, 'test', context);
  } catch (error) {
    const verdict = refusalCauseOf(error, await storedSecretsOf(revision, record));
    const cause = `the chart's tests failed on revision ${record.revision}: ${verdict}`;
    await records.save(revision, ended);
    await rejectRevision(step, cause, context);
    throw retry('TestFailed', `${cause}. Run helm test --logs on the cluster to see why.`);
  }
  await records.amend(record.revision, { labels: { ...ended, ...markLabels({ tested: true }, record.revision) } });
}
