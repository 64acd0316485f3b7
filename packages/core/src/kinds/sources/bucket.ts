import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import {
  boolean,
  choice,
  object,
  optional,
  string,
  unsupported,
  type Field,
  type ValueOf,
} from '../../schema/field.ts';
import { readyColumns } from '../conditions.ts';
import { localReference } from '../references.ts';
import {
  accessFrom,
  certSecretRef,
  interval,
  lastHandledReconcileAt,
  proxySecretRef,
  SOURCE_API,
  sourceStatus,
  timeout,
} from './source.ts';

const spec = object('Where the bucket is, and which of its objects to store.', {
  endpoint: string('The host of the S3-compatible server, with its port if it needs one, and no scheme.'),
  bucketName: string('The name of the bucket.'),
  region: optional(string('The region that requests are signed for.')),
  prefix: optional(string('Store only the objects whose keys start with this. It stays part of their paths.')),
  insecure: optional(boolean('Speak plain HTTP. It does not turn off certificate checks.')),
  interval: interval('How often to list the objects.'),
  timeout: optional(timeout('How long the listing and the downloads may take.')),
  secretRef: optional(localReference('A Secret with `accesskey` and `secretkey`.')),
  certSecretRef: optional(certSecretRef),
  proxySecretRef: optional(proxySecretRef),
  ignore: optional(string('Objects to leave out, written like a .gitignore.')),
  suspend: optional(boolean('Stop listing the objects. The stored archive stays.')),
  provider: unsupported(
    choice("Use a cloud's own API and identity, unless `generic`.", ['generic', 'aws', 'gcp', 'azure'], 'generic'),
  ),
  serviceAccountName: unsupported(string('The ServiceAccount whose cloud identity `provider` uses.')),
  sts: unsupported(
    object('Get short-lived keys from a token service.', {
      provider: choice('The kind of service.', ['aws', 'ldap']),
      endpoint: string('The address of the service.', { pattern: '^(http|https)://.*$' }),
      secretRef: optional(localReference('A Secret with the LDAP `username` and `password`.')),
      certSecretRef: optional(localReference('A Secret with certificates for the service.')),
    }),
  ),
  accessFrom: unsupported(accessFrom),
});

const status = sourceStatus({
  url: optional(string('An address that always gives the newest stored archive.')),
  observedIgnore: optional(string('The `ignore` that the archive was made with.')),
  lastHandledReconcileAt: optional(lastHandledReconcileAt),
});

export const bucketSpec: Field<ValueOf<typeof spec>> = spec;

export type Bucket = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const Bucket: DefinedKind<Bucket> = defineKind({
  ...SOURCE_API,
  kind: 'Bucket',
  plural: 'buckets',
  description: 'The objects of an S3-compatible bucket, stored as an archive that charts are built from.',
  columns: [{ name: 'Endpoint', jsonPath: '.spec.endpoint' }, ...readyColumns],
  spec,
  status,
});
