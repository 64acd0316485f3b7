import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { boolean, choice, object, optional, string } from '../../schema/field.ts';
import type { Field, ValueOf } from '../../schema/field.ts';
import { readyColumns } from '../conditions.ts';
import { localReference } from '../references.ts';
import {
  certSecretRef,
  interval,
  lastHandledReconcileAt,
  proxySecretRef,
  SOURCE_API,
  sourceStatus,
  timeout,
  verifyFields,
} from './source.ts';

const layerSelector = object('Which layer of the artifact to store, and how.', {
  mediaType: optional(string('Take the first layer of this type. The first of any type by default.')),
  operation: optional(
    choice('`extract`, the default, stores the files of a gzipped tar. `copy` stores the layer as it is.', [
      'extract',
      'copy',
    ]),
  ),
});

const spec = object('Where the artifact is, and which of its versions and files to store.', {
  url: string('The repository, as oci://HOST/NAME, with no tag or digest.', { pattern: '^oci://.*$' }),
  ref: optional(
    object('What to follow. The first that is set counts, of digest, semver and tag.', {
      digest: optional(string('The digest of one manifest, as sha256:HEX.')),
      semver: optional(string('A range such as ^2.0.0. The highest tag in it is taken.')),
      semverFilter: optional(string('A regular expression that a tag must match before `semver` is applied.')),
      tag: optional(string('A tag; latest by default.')),
    }),
  ),
  layerSelector: optional(layerSelector),
  interval: interval('How often to look for a new artifact.'),
  timeout: optional(timeout('How long one look, with its download, may take.')),
  secretRef: optional(localReference('A Secret with a Docker config that has the login.')),
  serviceAccountName: optional(string('A ServiceAccount whose pull Secrets have the login.')),
  provider: optional(
    choice("Log in with a cloud's own identity, unless `generic`.", ['generic', 'aws', 'azure', 'gcp'], 'generic'),
  ),
  certSecretRef: optional(certSecretRef),
  proxySecretRef: optional(proxySecretRef),
  insecure: optional(boolean('Speak plain HTTP to the registry.')),
  ignore: optional(string('Files to leave out, written like a .gitignore.')),
  suspend: optional(boolean('Stop looking for artifacts. The stored archive stays.')),
  verify: optional(
    object("Check the artifact's signature before storing it.", {
      ...verifyFields,
      trustedRootSecretRef: optional(localReference('A Secret with the Sigstore roots in `trusted_root.json`.')),
    }),
  ),
});

const status = sourceStatus({
  url: optional(string('An address that always gives the newest stored archive.')),
  observedIgnore: optional(string('The `ignore` that the archive was made with.')),
  observedLayerSelector: optional(layerSelector),
  lastHandledReconcileAt: optional(lastHandledReconcileAt),
});

export const ociRepositorySpec: Field<ValueOf<typeof spec>> = spec;

export type OCIRepository = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const OCIRepository: DefinedKind<OCIRepository> = defineKind({
  ...SOURCE_API,
  kind: 'OCIRepository',
  plural: 'ocirepositories',
  shortNames: ['ocirepo'],
  description: 'One artifact of an OCI registry, such as a chart or a folder of manifests, stored as an archive.',
  columns: [{ name: 'URL', jsonPath: '.spec.url' }, ...readyColumns],
  spec,
  status,
});
