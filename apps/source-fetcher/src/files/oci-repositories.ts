import type { ArtifactRepository } from '@beachhead/charts';
import { findCondition, HelmRepository, OCIRepository, sameJson, withDeadline } from '@beachhead/core';
import type { Artifact, Controller, Pass } from '@beachhead/core';
import { ociFailure, ociFaultsOf, openOciRepository, pullOciArchive, resolveOciRef } from '@beachhead/sources';
import { stallOnFaults, timeoutOf, type OciRevision } from '@beachhead/sources';
import { cloudLogin } from '../cloud/cloud-login.ts';
import { copyInMirror } from '../mirrors/mirrored-source.ts';
import { handledRequest } from '../sources/source.ts';
import { sourceController } from '../sources/source-controller.ts';
import { verificationIn, verificationOf } from '../sources/verification.ts';
import type { ArtifactStore } from '../store/artifact-store.ts';
import { failureToStore, storeRevision } from './stored-files.ts';

interface Settings {
  maxSize: number;
  /** The file of --sigstore-trusted-root. */
  rootFile: string | undefined;
}

/** Where a source's artifacts are. */
interface Origin {
  repository: ArtifactRepository;
  /** Gives an error the fix that fits this origin. */
  failureOf: (error: unknown) => unknown;
}

/** Keeps an archive of the artifact that each `ref` names. A pass that finds nothing new pulls nothing. */
export function ociRepositories(store: ArtifactStore, { maxSize, rootFile }: Settings): Controller {
  async function pull(
    source: OCIRepository,
    repository: ArtifactRepository,
    { digest, revision }: OciRevision,
    signal: AbortSignal,
  ): Promise<Artifact> {
    const { annotations, content } = await pullOciArchive(source, repository, digest, { maxSize, signal });
    return { ...(await storeRevision(store, source, content, revision)), metadata: annotations };
  }

  async function archive(source: OCIRepository, kept: Artifact | undefined, pass: Pass): Promise<Artifact> {
    const { signal } = pass;
    const verification = await verificationOf(source, rootFile, pass);
    const { repository, failureOf } = (await copyInMirror(source, pass)) ?? (await originOf(source, pass));
    let found: OciRevision | undefined;
    try {
      found = await resolveOciRef(source, repository, signal);
      const same = kept?.revision === found.revision ? kept : undefined;
      const known = verification && same && !mustVerifyAgain(source) ? verificationIn(same, verification) : undefined;
      const record = known ?? (await verification?.check(repository, found.digest, signal));
      const artifact = same && hasSameSelection(source) ? same : await pull(source, repository, found, signal);
      // A publisher must not be able to write the record of a verification.
      const annotations = Object.entries(artifact.metadata ?? {}).filter(([key]) => !key.startsWith('beachhead.dev/'));
      const metadata = { ...Object.fromEntries(annotations), ...record };
      return { ...artifact, metadata: Object.keys(metadata).length > 0 ? metadata : undefined };
    } catch (error) {
      const failure = failureOf(error);
      throw found ? failureToStore(failure, found.revision, kept) : failure;
    }
  }

  return sourceController<OCIRepository>(
    {
      for: OCIRepository,
      reads: [HelmRepository],
      alias: 'latest.tar.gz',

      async fetch(source, kept, pass) {
        const { spec } = source;
        stallOnFaults(source, ociFaultsOf(spec));
        const artifact = await withDeadline(timeoutOf(spec), pass.signal, (signal) =>
          archive(source, kept, { ...pass, signal }),
        ).catch((error: unknown) => {
          throw ociFailure(error, source);
        });
        return {
          artifact,
          stored: { reason: 'Succeeded', message: `stored artifact for digest '${artifact.revision}'` },
          status: selectionOf(spec),
        };
      },
    },
    store,
  );
}

async function originOf(source: OCIRepository, pass: Pass): Promise<Origin> {
  const repository = await openOciRepository(source, { ...pass, otherLogin: () => cloudLogin(source, pass.signal) });
  return { repository, failureOf: (error) => ociFailure(error, source) };
}

/** The spec fields, besides the manifest, that determine an archive's content. */
function selectionOf({ ignore, layerSelector = {} }: OCIRepository['spec']): OCIRepository['status'] {
  const isSet = Object.keys(layerSelector).length > 0;
  return { observedIgnore: ignore, observedLayerSelector: isSet ? layerSelector : undefined };
}

function hasSameSelection({ spec, status }: OCIRepository): boolean {
  const { observedIgnore, observedLayerSelector } = status ?? {};
  return sameJson(selectionOf(spec), { observedIgnore, observedLayerSelector });
}

/** Whether to verify an unchanged revision and policy again: after a spec change, a failure or a reconcile request. */
function mustVerifyAgain(source: OCIRepository): boolean {
  const { conditions, lastHandledReconcileAt: handled } = source.status ?? {};
  const ready = findCondition(conditions, 'Ready');
  const settled = ready?.status === 'True' && ready.observedGeneration === source.metadata.generation;
  return !settled || (handledRequest(source).lastHandledReconcileAt ?? handled) !== handled;
}
