import { codeOf, Failure, findCondition, messageOf, retry } from '@beachhead/core';
import type { Artifact, EventReport, Fact } from '@beachhead/core';
import { VERIFICATION_ERROR } from '@beachhead/sources';
import type { Source } from '../store/artifact-store.ts';
import { repositoryFactsOf } from './repository-failure.ts';
import { SOURCE_VERIFIED, currentVerifiedConditionOf } from './verification.ts';

/** A failure to get content that is known to be newer than the artifact. */
export class OutdatedFailure extends Failure {
  /** The reason and message of the ArtifactOutdated condition. */
  readonly news: { reason: string; message: string };

  constructor({ remedy, reason, message, cause }: Failure, news: OutdatedFailure['news']) {
    super(remedy, reason, message, { cause });
    this.news = news;
  }
}

/** The condition type for each failure reason. Any other reason goes to FetchFailed. */
const TYPES: Record<string, string> = {
  ArchiveOperationFailed: 'StorageOperationFailed',
  DirectoryCreationFailed: 'StorageOperationFailed',
  StatOperationFailed: 'StorageOperationFailed',
  InvalidPath: 'StorageOperationFailed',
  ValuesFilesError: 'BuildFailed',
  MetadataPatchError: 'BuildFailed',
  DependencyBuildError: 'BuildFailed',
  ChartPackageError: 'BuildFailed',
};

const CATCH_ALL_REASONS: Record<string, string> = {
  HelmChart: 'Unknown',
  GitRepository: 'GitOperationFailed',
  OCIRepository: 'OCIArtifactPullFailed',
  Bucket: 'BucketOperationFailed',
};

/** The conditions that go with a failure, besides Ready, Reconciling and Stalled. */
export function failureConditionsOf(failure: Failure, source: Source, kept: Artifact | undefined): Fact[] {
  const { reason, message } = failure;
  const unverified = reason === VERIFICATION_ERROR;
  const own: Fact = unverified
    ? { type: SOURCE_VERIFIED, status: 'False', reason, message }
    : { type: TYPES[reason] ?? 'FetchFailed', status: 'True', reason, message };
  const facts = failure.progressing ? [] : [own, ...repositoryFactsOf(failure)];
  if (!kept) return facts;
  const verdict = currentVerifiedConditionOf(source);
  if (verdict && !unverified) facts.push(verdict);
  if (failure instanceof OutdatedFailure) facts.push({ type: 'ArtifactOutdated', status: 'True', ...failure.news });
  const inStorage = findCondition(source.status?.conditions, 'ArtifactInStorage');
  return inStorage ? [...facts, inStorage] : facts;
}

/** Network errors are typed by the time they get here, so a bare system error is the disk's. */
export function sourceFailureFrom(error: unknown, { kind }: Source, signal: AbortSignal): Failure {
  if (error instanceof Failure) return error;
  const syscall = (error as NodeJS.ErrnoException | undefined)?.syscall;
  if (!syscall) {
    const cause: unknown = signal.aborted ? signal.reason : error;
    return retry(CATCH_ALL_REASONS[kind] ?? 'Failed', messageOf(cause), { cause });
  }
  return retry(
    syscall === 'mkdir' ? 'DirectoryCreationFailed' : 'ArchiveOperationFailed',
    `source-fetcher cannot write to its storage: ${codeOf(error)}. ` +
      'Make the folder at --storage-path writable, with room to spare.',
    { cause: error },
  );
}

/** One event for a new digest or for a recovery, and none for a pass that found nothing new. */
export function successEvents(
  { status }: Source,
  artifact: Artifact,
  { reason, message }: { reason: string; message: string },
): EventReport[] {
  const isNew = status?.artifact?.digest !== artifact.digest;
  if (!isNew && findCondition(status?.conditions, 'Ready')?.status !== 'False') return [];
  // A HelmChart keeps its own reason, for both a new digest and a recovery.
  const named = isNew && reason === 'Succeeded' ? 'NewArtifact' : reason;
  return [{ type: 'Normal', reason: named, message, annotations: annotationsOf(artifact) }];
}

export function lossEvent(artifact: Artifact): EventReport {
  return {
    type: 'Warning',
    reason: 'ArtifactVerificationFailed',
    message: `the stored file of revision '${artifact.revision}' is gone or altered, and is being fetched again`,
    annotations: annotationsOf(artifact),
  };
}

function annotationsOf({ revision, digest }: Artifact): Record<string, string> {
  return { 'source.toolkit.fluxcd.io/revision': revision, 'source.toolkit.fluxcd.io/digest': digest };
}
