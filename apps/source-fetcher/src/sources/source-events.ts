import { findCondition, type Artifact, type EventReport } from '@beachhead/core';
import type { Source } from '../store/artifact-store.ts';

/** One event for a new digest or for a recovery, and none for a pass that found nothing new. */
export function successEvents(
  { status }: Source,
  artifact: Artifact,
  { reason, message }: { reason: string; message: string },
): EventReport[] {
  const isNew = status?.artifact?.digest !== artifact.digest;
  if (!isNew && findCondition(status?.conditions, 'Ready')?.status !== 'False') return [];
  // A chart's own reason serves for both.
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
