import { retry, type AnyObject } from '@beachhead/core';
import { awaitGone, identityOf, type Found } from '@beachhead/objects';
import type { RemoveStep } from '@beachhead/profiles';
import { appliedIn, ownerOf } from '../record/release-history.ts';
import { markLabels, stageLabel } from '../record/release-labels.ts';
import { storedSecretsOf } from '../render/stored-secrets.ts';
import { yieldToOthers } from './apply-revision.ts';
import { passChecks } from './checks.ts';
import { refusalCauseOf, type ReleaseContext } from './context.ts';
import { runHooks } from './hooks.ts';
import { RESOURCE_POLICY } from './ownership.ts';
import { deleteObjects } from './prune.ts';
import { deferToWinner, isTakenByAnotherHub } from './rivals.ts';
import { timeLeft, within } from './waiting.ts';

type Removal = Pick<RemoveStep, 'releaseName' | 'releaseNamespace' | 'options'>;

const PROPAGATION = { orphan: 'Orphan', foreground: 'Foreground' } as const;

/**
 * Carries out a Remove step. Another owner's release is left alone, and one that is gone only runs `postDeleteChecks`.
 */
export async function removeRelease(step: RemoveStep, context: ReleaseContext): Promise<void> {
  const { owners, options } = step;
  const { records } = context;
  const { latest, history } = records;
  const ours = owners === 'any' || owners.some((owner) => owner === ownerOf(history) || owner === latest?.heir);
  if (latest && (!ours || isTakenByAnotherHub(step, context))) return;
  if (latest && latest.status !== 'uninstalled') {
    context.checkHold();
    deferToWinner(step, context);
    if (latest.status !== 'uninstalling') await passChecks('preDeleteChecks', options.checksBefore, options, context);
    await context.confirmStep();
    context.checkHold();
    if (latest.status !== 'uninstalling') yieldToOthers(options, context);
    await uninstall(step, context);
  } else if (latest?.marks.has('rejected') && !step.dryRun) {
    // The `rejected` record that `atomic` left must not block a profile that is created later.
    await (options.keepHistory ? records.mark(latest.revision, { rejected: false }) : records.delete(history));
  }
  if (!step.dryRun) await passChecks('postDeleteChecks', options.checksAfter, options, context);
}

/** Deletes a release's objects, except those that outlive it, and waits until they are gone. Resumes if interrupted. */
export async function uninstall(release: Removal, context: ReleaseContext): Promise<void> {
  const { options } = release;
  const { records } = context;
  const { latest } = records;
  if (!latest) return;
  await context.beginChange();
  const revision = await records.open(latest);
  const { number } = revision;
  if (latest.status !== 'uninstalling' || !latest.marks.has('removing')) {
    const description = 'Deletion in progress (or silently failed)';
    revision.info = { ...revision.info, status: 'uninstalling', deleted: new Date().toISOString(), description };
    await records.save(revision, { ...markLabels({ removing: true }, number), ...stageLabel(undefined, number) });
  }

  let event: 'pre-delete' | 'post-delete' | undefined;
  try {
    if (records.at(number).stage?.name !== 'post-delete') {
      if (!options.noHooks) await runHooks(release, revision, (event = 'pre-delete'), context);
      event = undefined;
      await deleteAll(release, context);
    }
    if (!options.noHooks) await runHooks(release, revision, (event = 'post-delete'), context);
  } catch (error) {
    const cause = refusalCauseOf(error, await storedSecretsOf(revision, latest));
    // The next try runs the hooks of that event from the first.
    if (event) await records.save(revision, stageLabel({ name: event, started: 0 }, number));
    const fix = `Correct that on the cluster${event ? ', or run helm uninstall --no-hooks there' : ''}.`;
    throw retry('UninstallFailed', `cannot uninstall it: ${cause}. ${fix}`);
  }

  if (!options.keepHistory) return records.delete(records.history);
  for (const record of records.history.filter(({ status }) => status === 'deployed')) {
    await records.setStatus(record, { status: 'superseded' });
  }
  revision.info = { ...revision.info, status: 'uninstalled', description: 'Uninstallation complete' };
  await records.save(revision, stageLabel(undefined, number));
}

async function deleteAll(release: Removal, context: ReleaseContext): Promise<void> {
  const { records } = context;
  const { cascade } = release.options;
  // On uninstall, helm keeps each object that has a resource-policy annotation in the latest manifest, of any value.
  const hasPolicy = ({ metadata }: AnyObject): boolean => metadata.annotations?.[RESOURCE_POLICY] !== undefined;
  const spared = new Set((await records.objectsOf(records.latest)).filter(hasPolicy).map(identityOf));
  const objects = (await records.objectsOf(...appliedIn(records.history))).filter(
    (object) => !spared.has(identityOf(object)),
  );
  const awaitOne = async (found: Found): Promise<true> => {
    const report = (what: string): void => context.report({ detail: `waiting for ${what}` });
    if ((await within(timeLeft(release.options), context, (access) => awaitGone(access, found, report))) !== 'late')
      return true;
    const fix = 'Check the controller that should remove the finalizer, or remove it yourself.';
    context.endChange();
    await awaitGone(context, found, (what) =>
      context.report({ failure: retry('UninstallFailed', `it is still waiting for ${what}. ${fix}`) }),
    );
    await context.beginChange();
    return true;
  };
  await deleteObjects(release, objects, context, { propagation: cascade && PROPAGATION[cascade], await: awaitOne });
}
