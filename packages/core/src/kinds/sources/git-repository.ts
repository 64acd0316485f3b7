import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { boolean, choice, list, object, optional, string, strings, unsupported } from '../../schema/field.ts';
import type { Field, ValueOf } from '../../schema/field.ts';
import { readyColumns } from '../conditions.ts';
import { localReference } from '../references.ts';
import {
  accessFrom,
  artifact,
  interval,
  lastHandledReconcileAt,
  proxySecretRef,
  SOURCE_API,
  sourceStatus,
  timeout,
} from './source.ts';

const inclusion = object('Files to take from another GitRepository.', {
  repository: localReference('The GitRepository that has the files.'),
  fromPath: optional(string('The folder to take; its root by default.')),
  toPath: optional(string('Where to put it; a folder named after that GitRepository by default.')),
});

const spec = object('Where the repository is, and which of its commits and files to store.', {
  url: string('The address to clone: http://, https://, or ssh://user@host/path.', {
    pattern: '^(http|https|ssh)://.*$',
  }),
  ref: optional(
    object('What to follow. The first that is set counts, of commit, name, tag, semver and branch.', {
      commit: optional(string('The full hash of one commit.')),
      name: optional(string('A full reference, such as refs/pull/7/head.')),
      tag: optional(string('A tag.')),
      semver: optional(string('A range such as ^2.0.0. The highest tag in it is taken.')),
      branch: optional(string('A branch; master by default.')),
    }),
  ),
  interval: interval('How often to look for a new commit.'),
  timeout: optional(timeout('How long one look, with its download, may take.')),
  secretRef: optional(
    localReference(
      'A Secret. For HTTP: `username` and `password`, or `bearerToken`; `ca.crt`; `tls.crt` and `tls.key`. ' +
        'For SSH: `identity`, `known_hosts`, and the passphrase of the key in `password`.',
    ),
  ),
  proxySecretRef: optional(proxySecretRef),
  ignore: optional(string('Files to leave out, written like a .gitignore. It replaces the default exclusions.')),
  recurseSubmodules: optional(boolean('Store the files of submodules too.')),
  sparseCheckout: optional(strings('Store only these folders.')),
  suspend: optional(boolean('Stop looking for commits. The stored archive stays.')),
  provider: unsupported(
    choice(
      "Log in with a platform's own identity, unless `generic`.",
      ['generic', 'aws', 'azure', 'github'],
      'generic',
    ),
  ),
  serviceAccountName: unsupported(string('The ServiceAccount whose cloud identity `provider` uses.')),
  verify: unsupported(
    object('Check signatures before storing a commit.', {
      mode: optional(choice('What must be signed.', ['head', 'HEAD', 'Tag', 'TagAndHEAD'], 'HEAD')),
      secretRef: localReference('A Secret with the public keys to trust.'),
    }),
  ),
  include: unsupported(list('Other GitRepositories to copy into the archive.', inclusion)),
  gitImplementation: unsupported(choice('The Git library that v1beta2 could choose.', ['go-git', 'libgit2'])),
  accessFrom: unsupported(accessFrom),
});

const status = sourceStatus({
  observedIgnore: optional(string('The `ignore` that the archive was made with.')),
  observedRecurseSubmodules: optional(boolean('The `recurseSubmodules` that the archive was made with.')),
  observedSparseCheckout: optional(strings('The `sparseCheckout` that the archive was made with.')),
  lastHandledReconcileAt: optional(lastHandledReconcileAt),
  observedInclude: optional(list('The `include` that was used. Beachhead does not write it.', inclusion)),
  includedArtifacts: optional(list('The archives that were included. Beachhead does not write it.', artifact)),
  sourceVerificationMode: optional(string('The `verify.mode` that was used. Beachhead does not write it.')),
  contentConfigChecksum: optional(string('A digest of the settings, in v1beta2. Beachhead does not write it.')),
  url: optional(string('The address of the newest archive, in v1beta2. Beachhead does not write it.')),
});

export const gitRepositorySpec: Field<ValueOf<typeof spec>> = spec;

export type GitRepository = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const GitRepository: DefinedKind<GitRepository> = defineKind({
  ...SOURCE_API,
  kind: 'GitRepository',
  plural: 'gitrepositories',
  shortNames: ['gitrepo'],
  description: 'The files of one commit of a Git repository, stored as an archive that charts are built from.',
  columns: [{ name: 'URL', jsonPath: '.spec.url' }, ...readyColumns],
  spec,
  status,
});
