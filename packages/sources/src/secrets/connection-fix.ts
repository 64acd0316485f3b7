import { keyOf, titleOf, type Bucket, type OCIRepository } from '@beachhead/core';

/** The Secret that a field names, or else how to name one. It completes "Put it in …". */
export function secretPlaceOf(
  source: Bucket | OCIRepository,
  field: 'secretRef' | 'certSecretRef' | 'proxySecretRef',
): string {
  const name = source.spec[field]?.name;
  return name
    ? `Secret ${keyOf({ namespace: source.metadata.namespace, name })}, the spec.${field} of ${titleOf(source)}`
    : `a Secret, and name it in spec.${field} of ${titleOf(source)}`;
}

/** The fix for a fault in the scheme or the certificates of a connection. Undefined for any other code. */
export function connectionFixFor(code: string, source: Bucket | OCIRepository): string | undefined {
  switch (code) {
    case 'server-is-http':
      return `Set spec.insecure: true on ${titleOf(source)}`;
    case 'server-is-https':
      return `Remove spec.insecure from ${titleOf(source)}`;
    case 'untrusted-certificate':
      return `Put that authority's certificate under ca.crt in ${secretPlaceOf(source, 'certSecretRef')}`;
    case 'client-certificate-refused':
      return `Put one under tls.crt and tls.key in ${secretPlaceOf(source, 'certSecretRef')}`;
    case 'bad-tls-settings':
      return `Correct ${secretPlaceOf(source, 'certSecretRef')}`;
    default:
      return undefined;
  }
}
