import {
  copyArtifact,
  copySignatures,
  filesArtifactOf,
  type Credentials,
  type SourceToBundle,
} from '@beachhead/charts';
import { Bucket, keyOf, messageOf, OCIRepository, Secret, ServiceAccount, withDeadline } from '@beachhead/core';
import type { FluxSource, GitRepository, Kind } from '@beachhead/core';
import { type HubOverlay } from '@beachhead/fleet';
import { addressOfSource, DEFAULT_GIT_SIZE, defaultBucketLimits, nameInMirror, tagInMirror } from '@beachhead/sources';
import { DEFAULT_OCI_SIZE, ociFailure, openOciRepository, pullOciArchive, resolveOciRef } from '@beachhead/sources';
import { readBucket, readGitRepository, type RemoteFiles } from '@beachhead/sources';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { ChartDownloads } from '../chart-downloads.ts';
import { requireProofs, type Proofs } from '../chart-proofs.ts';
import type { UserLogins } from '../user-logins.ts';

export interface SourceDownload {
  /** What source-fetcher would store. */
  archive: Buffer;
  bundled: SourceToBundle;
}

export interface SourceAccess {
  hub: HubOverlay;
  downloads: ChartDownloads;
  logins: UserLogins;
  ca: string | undefined;
  signal: AbortSignal;
}

/** One artifact may have to cross a slow link. */
const TIMEOUT = 600_000;

/** Secrets that are missing from the files are skipped, since the machine that makes a bundle may not need them. */
export async function fetchForBundle(declared: FluxSource, access: SourceAccess): Promise<SourceDownload> {
  const absent = absentReferences(declared, access.hub);
  const spec = { ...declared.spec, ...Object.fromEntries(absent.map(({ field }) => [field, undefined])) };
  const source = { ...declared, spec } as FluxSource;
  const isArtifact = source.kind === OCIRepository.kind;
  try {
    return await (isArtifact
      ? downloadArtifact(source as OCIRepository, access)
      : downloadFiles(source as GitRepository | Bucket, access));
  } catch (error) {
    const titles = [...new Set(absent.map(({ title }) => title))].join(' and ');
    const hints = [
      titles && `It was tried without ${titles}, which the files lack.`,
      !isArtifact && 'If the site can reach this source, add --skip-unpackaged.',
    ];
    throw new Error([messageOf(error), ...hints].filter(Boolean).join(' '), { cause: error });
  }
}

function absentReferences({ spec, metadata }: FluxSource, hub: HubOverlay): { field: string; title: string }[] {
  const { secretRef, certSecretRef, proxySecretRef, serviceAccountName } = spec as OCIRepository['spec'];
  const references: [string, Kind, string | undefined][] = [
    ['secretRef', Secret, secretRef?.name],
    ['certSecretRef', Secret, certSecretRef?.name],
    ['proxySecretRef', Secret, proxySecretRef?.name],
    ['serviceAccountName', ServiceAccount, serviceAccountName],
  ];
  return references.flatMap(([field, kind, name]) => {
    const place = name && { namespace: metadata.namespace, name };
    return place && !hub.get(kind, place) ? { field, title: `${kind.kind} ${keyOf(place)}` } : [];
  });
}

function downloadFiles(source: GitRepository | Bucket, access: SourceAccess): Promise<SourceDownload> {
  const save = (files: RemoteFiles): Promise<SourceDownload> =>
    files.save(async (content, revision) => {
      const archive = await buffer(Readable.from(content));
      const artifact = filesArtifactOf(archive, revision);
      return { archive, bundled: { ...placeOf(source), tag: tagInMirror(source), revision, artifact } };
    });
  return source.kind === Bucket.kind
    ? readBucket(source as Bucket, { ...access, limits: defaultBucketLimits }, save)
    : readGitRepository(source as GitRepository, { ...access, maxSize: DEFAULT_GIT_SIZE }, save);
}

/** The whole artifact is kept, under its own tag, so the site selects, verifies and unpacks it as at the origin. */
function downloadArtifact(source: OCIRepository, access: SourceAccess): Promise<SourceDownload> {
  return withDeadline(TIMEOUT, access.signal, async (signal) => {
    const otherLogin = async (): Promise<Credentials | undefined> =>
      (await access.logins.accessTo(source.spec.url)).credentials;
    const repository = await openOciRepository(source, { ...access, signal, otherLogin });
    const {
      digest,
      revision,
      tag = `digest-${digest.split(':').at(-1)}`,
    } = await resolveOciRef(source, repository, signal);
    const copy = await copyArtifact(repository, { digest, limit: DEFAULT_OCI_SIZE }, signal);
    const proofs = await copySignatures(repository, digest, signal).then(
      (signatures): Proofs => ({ artifact: { ...copy, signatures } }),
      (error: unknown): Proofs => ({ unread: messageOf(error) }),
    );
    requireProofs(proofs, source.spec.verify ? ['signature'] : [], `${repository.shown} at ${revision}`);

    const blob = (part: string): Promise<Buffer> => Promise.resolve(copy.contents.get(part) ?? Buffer.of());
    const { content } = await pullOciArchive(source, { ...repository, blob }, digest, {
      maxSize: DEFAULT_OCI_SIZE,
      signal,
    });
    const artifact = proofs.artifact ?? { ...copy, signatures: [] };
    return { archive: await buffer(Readable.from(content)), bundled: { ...placeOf(source), tag, revision, artifact } };
  }).catch((error: unknown) => {
    throw ociFailure(error, source);
  });
}

function placeOf(source: FluxSource): Pick<SourceToBundle, 'kind' | 'name' | 'origins'> {
  return { kind: source.kind, name: nameInMirror(source), origins: [addressOfSource(source)] };
}
