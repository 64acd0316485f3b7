export interface NetworkFault {
  kind:
    'server-is-http' | 'client-certificate-refused' | 'untrusted-certificate' | 'invalid-certificate' | 'unreachable';
  message: string;
}

const unknownAuthority = new Set([
  'DEPTH_ZERO_SELF_SIGNED_CERT',
  'SELF_SIGNED_CERT_IN_CHAIN',
  'UNABLE_TO_GET_ISSUER_CERT',
  'UNABLE_TO_GET_ISSUER_CERT_LOCALLY',
  'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
  'CERT_SIGNATURE_FAILURE',
  'CERT_UNTRUSTED',
  'INVALID_CA',
]);

const certificateFaults: Record<string, string> = {
  CERT_HAS_EXPIRED: 'has expired',
  CERT_NOT_YET_VALID: 'is not valid yet',
  ERR_TLS_CERT_ALTNAME_INVALID: 'was issued for another host name',
  INVALID_PURPOSE: 'was not issued for a server',
};

const socketFaults: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was closed early',
  EPIPE: 'the connection was closed early',
  ENOTFOUND: 'its name does not resolve',
  EAI_AGAIN: 'its name does not resolve',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
  ETIMEDOUT: 'the connection timed out',
};

/** Whether the code of a TLS error says that no trusted CA signed the server's certificate. */
export function isTrustFault(code: string | undefined): boolean {
  return unknownAuthority.has(code ?? '');
}

/** Puts a socket or TLS error into plain words. */
export function networkFaultOf(error: unknown, host: string): NetworkFault {
  const code = String((error as NodeJS.ErrnoException | undefined)?.code ?? 'unknown error');
  // A TLS error during a write has only the code EPROTO; OpenSSL's reason is then in the message alone.
  const tlsReason = code === 'EPROTO' ? (error as Error).message : code.replaceAll('_', ' ');

  if (/wrong version number|packet length too long/i.test(tlsReason)) {
    return { kind: 'server-is-http', message: `${host} speaks plain HTTP, but HTTPS was used` };
  }
  if (/alert (certificate required|bad certificate|unknown ca)/i.test(tlsReason)) {
    return { kind: 'client-certificate-refused', message: `${host} wants a client certificate that it trusts` };
  }
  if (isTrustFault(code)) {
    const message = `the certificate of ${host} is signed by an authority that is not trusted`;
    return { kind: 'untrusted-certificate', message };
  }
  if (code in certificateFaults) {
    return { kind: 'invalid-certificate', message: `the certificate of ${host} ${certificateFaults[code]}` };
  }
  return { kind: 'unreachable', message: `${host} cannot be reached: ${socketFaults[code] ?? code}` };
}
