import type { DefinedKind } from '../../schema/define-kind.ts';
import { Bucket } from './bucket.ts';
import { GitRepository } from './git-repository.ts';
import { OCIRepository } from './oci-repository.ts';

/** A source whose artifact is an archive of files. */
export type FluxSource = GitRepository | Bucket | OCIRepository;

export const fluxSourceKinds: readonly DefinedKind<FluxSource>[] = [GitRepository, Bucket, OCIRepository];

/** Undefined for the name of any other kind. */
export function fluxSourceKindOf(name: string | undefined): DefinedKind<FluxSource> | undefined {
  return fluxSourceKinds.find(({ kind }) => kind === name);
}
