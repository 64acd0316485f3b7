import { retry, stall, type AnyObject } from '@beachhead/core';
import { isCrd, placed } from '@beachhead/objects';
import { unmatchedBitsOf, type DeployStep } from '@beachhead/profiles';
import { secretsIn } from '../helm/masking.ts';
import { appliedIn, nextOriginOf } from '../record/release-history.ts';
import {
  customLabelsOf,
  labelsFor,
  markLabels,
  ORIGIN_LABEL,
  stageLabel,
  unmatchedLabel,
} from '../record/release-labels.ts';
import type { ReleaseRecord, Stamp } from '../record/release-labels.ts';
import { Revision } from '../record/revision.ts';
import type { ChartArchive, ReleaseValues } from '../release-source.ts';
import { unreadable } from '../render/chart-contents.ts';
import { RenderError } from '../render/render.ts';
import { renderRevision } from '../render/render-revision.ts';
import { storedSecretsOf } from '../render/stored-secrets.ts';
import type { ApplyOperation } from './apply-objects.ts';
import { abandonUnfinished, applyRevision, createRecord, markDeployed, UnhealthyRevision } from './apply-revision.ts';
import type { RevisionKind } from './apply-revision.ts';
import { checksIdOf } from './checks.ts';
import { refusalCauseOf, type ReleaseContext } from './context.ts';
import { applyCrds } from './crds.ts';
import { clearFailedInstall, install } from './install.ts';
import { createNamespacesOf, requireNamespace } from './namespaces.ts';
import { Claims } from './ownership.ts';
import { checkObjects, isPlain } from './plain-objects.ts';
import { pruneHistory } from './prune.ts';
import { labelsOfClaim } from './rivals.ts';
import { rejectRevision } from './rollback.ts';
import { upgrade } from './upgrade.ts';
import { awaitWorkloads, timeLeft } from './waiting.ts';

interface Pending {
  revision: Revision;
  change: RevisionKind;
  secrets: string[];
}

/** Renders a revision, takes it to `deployed`, and returns its number. Whether it is healthy is not known yet. */
export async function makeRevision(
  step: DeployStep & ReleaseValues,
  chart: ChartArchive,
  stamp: Stamp,
  context: ReleaseContext,
): Promise<number> {
  const { records } = context;
  if (step.options.noReplace && records.latest?.status === 'uninstalled' && !records.latest.marks.has('rejected')) {
    throw stall(
      'NameInUse',
      'an uninstalled release of this name still has its history. Set options.installOptions.replace: true.',
    );
  }
  await abandonUnfinished(step.options, context);
  await clearFailedInstall(step, context);
  const change = nextOriginOf(records.history) === 'upgrade' ? upgrade(step) : install(step);
  const pending = await begin(step, change, { chart, stamp }, context).catch((error: unknown) => {
    const cause =
      error instanceof RenderError
        ? error.message
        : refusalCauseOf(error, secretsIn(step.values, step.secretPaths ?? []));
    throw revisionFailureOf(step, change, causeOf(step, change, chart.version, cause));
  });
  await finish(step, pending, context);
  return pending.revision.number;
}

/** Resumes a revision whose record exists already. That needs neither the chart nor helm. */
export async function resumeRevision(step: DeployStep, record: ReleaseRecord, context: ReleaseContext): Promise<void> {
  const revision = await context.records.open(record);
  const change = record.origin === 'install' || record.origin === 'adoption' ? install(step) : upgrade(step);
  const known = step.options.previousValues ? undefined : step.secretPaths;
  const secrets = await storedSecretsOf(revision, record, known);
  if (record.status === 'failed') {
    const wait = { revision: revision.number, objects: () => revision.objects(), patience: timeLeft(step.options, 0) };
    const cause = step.options.atomic && (await awaitWorkloads(step, wait, context));
    if (cause) await rejectRevision(step, cause, context);
    return finishLate(step, { revision, change, secrets }, context);
  }
  await context.beginChange();
  await finish(step, { revision, change, secrets }, context);
}

/**
 * Renders and checks a revision, and writes its pending record. Nothing that runs on the cluster is changed before that
 * record exists, except CRDs under `upgradeCrds`.
 */
async function begin(
  step: DeployStep & ReleaseValues,
  change: RevisionKind,
  { chart, stamp }: { chart: ChartArchive; stamp: Stamp },
  context: ReleaseContext,
): Promise<Pending> {
  const { options } = step;
  const { records } = context;
  context.report({});
  // A template may look for the chart's own CRDs.
  const createCrds = (crds: AnyObject[]): Promise<AnyObject[]> => applyCrds(step, crds, context, { overwrite: false });
  const { payload, crds, secrets, plain, externalSchema, unmatched } = await renderRevision(
    step,
    chart,
    context,
    createCrds,
  );
  const info = { ...payload.info, status: `pending-${change.name}`, description: change.descriptions.pending };
  const revision = await Revision.of({ ...payload, info });
  const parsed = await revision.objects().catch((error: unknown) => {
    throw unreadable("the chart's manifest", error);
  });
  const objects = await placed(context, parsed, step.releaseNamespace);
  const earlier = await records.objectsOf(...appliedIn(records.history));
  const { absent, seen } = isPlain(step)
    ? { absent: await checkObjects(step, { objects, earlier }, context), seen: undefined }
    : await checkClaims(step, change, { objects, earlier }, context);

  context.checkHold();
  await context.beginChange();
  await change.beforeRecord(objects, context, chart.version);
  if (isPlain(step) && !step.objects.noNamespaces) await createNamespacesOf(objects, context);
  const overwrite = options.upgradeCrds === true;
  await applyCrds(step, overwrite ? crds : crds.filter((object) => !isCrd(object)), context, { overwrite }).catch(
    (error: unknown) => {
      if (!overwrite) throw error;
      const fix = 'Correct that on the cluster, or turn off options.upgradeOptions.upgradeCRDs.';
      throw retry('CrdUpgradeFailed', `${refusalCauseOf(error, [])}. ${fix}`);
    },
  );

  const adopts = change.takeOwnership ?? (isPlain(step) && absent.size < objects.length);
  const discreet = Boolean(step.extras?.secrets?.length ?? step.extras?.manifest?.secret);
  const origin = change.name === 'install' && adopts ? 'adoption' : nextOriginOf(records.history);
  const inherited = change.name === 'upgrade' && records.latest ? customLabelsOf(records.latest) : {};
  const ours = {
    ...labelsFor(step.owner, revision.number, stamp),
    ...markLabels({ plain, discreet, objects: isPlain(step), yielded: false }, revision.number),
    ...unmatchedLabel(unmatchedBitsOf(unmatched)),
    ...labelsOfClaim(step, context),
  };
  await createRecord(revision, { ...inherited, ...options.labels, ...ours, [ORIGIN_LABEL]: origin }, context);
  await change.afterRecord?.(context);
  if (externalSchema) {
    const message =
      "its chart's schema has a $ref that leads out of the chart. That part of the values is not checked.";
    context.announce({ type: 'Warning', reason: 'SchemaNotFollowed', message });
  }
  return { revision, change: { ...change, absent, seen }, secrets };
}

async function checkClaims(
  step: DeployStep,
  { takeOwnership }: RevisionKind,
  { objects, earlier }: Record<'objects' | 'earlier', readonly AnyObject[]>,
  context: ReleaseContext,
): Promise<Required<Pick<ApplyOperation, 'absent' | 'seen'>>> {
  const claims = new Claims(context, step, takeOwnership);
  const absent = await claims.check(objects, earlier, (rival) => context.isLeaving(rival));
  if (claims.awaited.size === 0) return { absent, seen: claims.seen };
  await requireNamespace(step, context);
  return context.awaitRemovals([...claims.awaited].sort());
}

async function finish(step: DeployStep, pending: Pending, context: ReleaseContext): Promise<void> {
  const { revision, change, secrets } = pending;
  const { records } = context;
  const { atomic, wait, runTests, description = change.descriptions.deployed } = step.options;
  try {
    // Pruning afterwards is not enough, since a process that is killed every time never gets that far.
    if (records.history[1]?.status === 'failed') await pruneHistory(step, context);
    await applyRevision(step, revision, change, context);
  } catch (error) {
    const verdict = refusalCauseOf(error, secrets);
    const unhealthy = error instanceof UnhealthyRevision;
    revision.info = { ...revision.info, status: 'failed', description: `${change.descriptions.failed}: ${verdict}` };
    await records.save(revision, unhealthy ? {} : stageLabel(undefined, revision.number));
    if (!unhealthy || atomic) await change.afterFailure?.(context, change.absent);
    await pruneHistory(step, context);
    const cause = unhealthy ? verdict : causeOf(step, change, revision.chartVersion, verdict);
    await rejectRevision(step, cause, context);
    if (unhealthy) return finishLate(step, pending, context);
    throw revisionFailureOf(step, change, cause);
  }
  const healthy = records.at(revision.number).stage?.name === `post-${change.name}` && wait;
  const marks = {
    ...(healthy && { healthy }),
    ...((healthy || !wait) && !runTests && !checksIdOf(step.checks) && { accepted: true }),
  };
  await markDeployed(revision, { description, labels: markLabels(marks, revision.number) }, context);
  await pruneHistory(step, context);
}

/**
 * Keeps waiting on a revision that is recorded as failed because it was unhealthy. If its objects become healthy after
 * all, its post hooks run and it becomes `deployed`.
 */
async function finishLate(step: DeployStep, pending: Pending, context: ReleaseContext): Promise<void> {
  const { revision, change } = pending;
  context.endChange();
  await awaitWorkloads(step, { revision: revision.number, objects: () => revision.objects() }, context);
  await context.beginChange();
  revision.info = { ...revision.info, status: `pending-${change.name}`, description: change.descriptions.pending };
  await context.records.save(revision, stageLabel({ name: `post-${change.name}`, started: 0 }, revision.number));
  await finish(step, pending, context);
}

function causeOf(
  { chart, objects }: DeployStep,
  { verb }: RevisionKind,
  version: string | undefined,
  cause: string,
): string {
  return objects ? cause : `cannot ${verb} ${chart.name} ${version}: ${cause}`;
}

function revisionFailureOf({ objects }: DeployStep, { reason }: RevisionKind, cause: string): Error {
  const input = objects ? `the object in its ${objects.source.split('/')[0]}` : 'the values or the chart version';
  return retry(reason, `${cause}. Correct ${input}, or what the error names on the cluster.`);
}
