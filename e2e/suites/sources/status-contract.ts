import { findCondition, type Artifact, type Condition, type KubeObject } from '@beachhead/core';

interface Source extends KubeObject {
  status?: { observedGeneration?: number; conditions?: Condition[]; artifact?: Artifact; url?: string };
}

/** In the order in which Ready takes their reason. */
const FAILURES = ['StorageOperationFailed', 'FetchFailed', 'BuildFailed', 'IncludeUnavailable', 'ArtifactOutdated'];
const ALIASES: Record<string, string> = {
  HelmRepository: 'index.yaml',
  HelmChart: 'latest.tar.gz',
  Bucket: 'latest.tar.gz',
  OCIRepository: 'latest.tar.gz',
};

/** The rules of Flux's contract that a source's status breaks. It must have been written for the present spec. */
export function contractBreaches({ kind, metadata, status = {} }: Source): string[] {
  const { conditions = [], observedGeneration, artifact, url } = status;
  const [ready, reconciling, stalled, inStorage] = ['Ready', 'Reconciling', 'Stalled', 'ArtifactInStorage'].map(
    (type) => findCondition(conditions, type),
  );
  const verified = findCondition(conditions, 'SourceVerified');
  const [other] = FAILURES.flatMap((type) => findCondition(conditions, type) ?? []);
  const failure = verified?.status === 'False' ? verified : other;
  const isReady = ready?.status === 'True';
  const cause = isReady ? inStorage : failure;
  const folder = `${kind.toLowerCase()}/${metadata.namespace}/${metadata.name}`;
  const alias = artifact && ALIASES[kind];
  const rules = {
    'no type of condition comes twice': new Set(conditions.map(({ type }) => type)).size === conditions.length,
    'each condition has the generation': conditions.every((one) => one.observedGeneration === metadata.generation),
    'only Ready and SourceVerified are ever not True': conditions.every(
      (one) => one === ready || one === verified || one.status === 'True',
    ),
    'it is exactly one of Ready, Reconciling and Stalled': [isReady, reconciling, stalled].filter(Boolean).length === 1,
    'Ready is False when there is a failure, and only then': (ready?.status === 'False') === Boolean(failure),
    'Ready repeats its cause':
      ready?.status === 'Unknown' || (cause && cause.reason === ready?.reason && cause.message === ready.message),
    "Stalled has the failure's reason": !stalled || stalled.reason === failure?.reason,
    'Reconciling has a known reason': !reconciling || /^Progressing(WithRetry)?$/.test(reconciling.reason),
    'success and a stall advance observedGeneration': reconciling ?? observedGeneration === metadata.generation,
    'the finalizer is set': metadata.finalizers?.includes('finalizers.fluxcd.io'),
    'ArtifactInStorage goes with an artifact': Boolean(inStorage) === Boolean(artifact),
    'ArtifactOutdated needs an artifact': artifact ?? !findCondition(conditions, 'ArtifactOutdated'),
    "the artifact lies in the source's folder": !artifact || artifact.path.replace(/\/[^/]+$/, '') === folder,
    "the artifact's URL ends in its path": !artifact || new URL(artifact.url).pathname === `/${artifact.path}`,
    'the digest is SHA-256': !artifact || /^sha256:[0-9a-f]{64}$/.test(artifact.digest),
    "status.url ends in the kind's fixed name": alias ? url?.endsWith(`/${folder}/${alias}`) : url === undefined,
  };
  return Object.entries(rules).flatMap(([rule, holds]) => (holds ? [] : [rule]));
}
