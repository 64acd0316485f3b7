import type { TProperties } from 'typebox';
import { anyObjects, choice, integer, list, object, optional, string, stringMap, time } from '../../schema/field.ts';
import type { Field, ValueOf } from '../../schema/field.ts';
import { conditions, observedGeneration } from '../conditions.ts';
import { localReference } from '../references.ts';

/** How every kind of source is served. */
export const SOURCE_API: { apiVersion: string; olderVersions: string[]; namespaced: boolean } = {
  apiVersion: 'source.toolkit.fluxcd.io/v1',
  olderVersions: ['v1beta2'],
  namespaced: true,
};

const fields = {
  provider: choice(
    'The tool that made the signature. Beachhead does not implement `notation`: using it stalls the object.',
    ['cosign', 'notation'],
    'cosign',
  ),
  secretRef: optional(localReference('A Secret with the public keys to trust, under keys that end in .pub.')),
  matchOIDCIdentity: optional(
    list(
      'The keyless signers to trust. Without `secretRef`, there must be at least one.',
      object('One signer.', {
        issuer: string("A regular expression for the issuer of the signer's identity."),
        subject: string("A regular expression for the signer's name."),
      }),
    ),
  ),
};

/** What `verify` has on both a HelmChart and an OCIRepository. */
export const verifyFields: typeof fields = fields;

export function interval(description: string): Field<string> {
  return string(`${description} A duration in ms, s, m or h, such as 1h30m.`, {
    pattern: '^([0-9]+(\\.[0-9]+)?(ms|s|m|h))+$',
  });
}

export const accessFrom: Field<{ namespaceSelectors: Record<string, unknown>[] }> = object(
  'Which other namespaces may refer to this source.',
  { namespaceSelectors: anyObjects('Label selectors for those namespaces.') },
);

export const lastHandledReconcileAt: Field<string> = string(
  'The value of the reconcile.fluxcd.io/requestedAt annotation that was last acted on.',
);

const storedFile = object('The file that was last stored for this source.', {
  path: string('Where the file is, below the root of the storage.'),
  url: string('Where to download the file.'),
  revision: string('What the file holds: the version of a chart, a commit, or the digest of an index or a listing.'),
  digest: string('The digest of the file, as algorithm:hex.', {
    pattern: '^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$',
  }),
  lastUpdateTime: time('When the file was stored.'),
  size: optional(integer('The size of the file in bytes.', { format: 'int64' })),
  metadata: optional(stringMap('What the origin said about the file, such as OCI annotations.')),
  checksum: optional(string('The form of `digest` that v1beta2 had. Beachhead does not write it.')),
});

export type Artifact = ValueOf<typeof storedFile>;
export const artifact: Field<Artifact> = storedFile;

export function timeout(description: string): Field<string> {
  return string(`${description} A duration in ms, s or m.`, {
    pattern: '^([0-9]+(\\.[0-9]+)?(ms|s|m))+$',
    default: '60s',
  });
}

const sharedStatus = {
  observedGeneration: optional(observedGeneration),
  conditions: optional(conditions),
  artifact: optional(artifact),
};

/** A status that starts with the fields that every source has. */
export function sourceStatus<P extends TProperties>(
  own: P,
  description = 'The stored archive, and how the last attempt to fetch it went.',
): ReturnType<typeof object<typeof sharedStatus & P>> {
  const fields: typeof sharedStatus & P = { ...sharedStatus, ...own };
  return object<typeof fields>(description, fields, { default: { observedGeneration: -1 } });
}

export const certSecretRef: Field<{ name: string }> = localReference(
  'A Secret with a CA to trust in `ca.crt`, a client certificate in `tls.crt` and `tls.key`, or both.',
);

export const proxySecretRef: Field<{ name: string }> = localReference(
  'A Secret with the `address` of a proxy, and its `username` and `password`.',
);
