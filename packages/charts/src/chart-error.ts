export type ChartErrorCode =
  /** HTTPS was used, but the server speaks plain HTTP. */
  | 'server-is-http'
  /** Plain HTTP was used, but the server speaks HTTPS. */
  | 'server-is-https'
  /** An HTTPS server pointed to a plain HTTP address, which was not followed. */
  | 'insecure-redirect'
  /** No known authority signed the server's certificate. */
  | 'untrusted-certificate'
  /** The server's certificate is out of date, or is for another host. */
  | 'invalid-certificate'
  /** Credentials were needed, or were refused. */
  | 'unauthorized'
  | 'client-certificate-refused'
  | 'unreachable'
  /** The proxy's address is malformed, or it cannot be reached, or it refused. */
  | 'proxy-failed'
  /** HTTP 429, now or a short while ago. */
  | 'rate-limited'
  /** The server answered, but with an error or with something its protocol does not allow. */
  | 'bad-response'
  | 'index-not-found'
  | 'chart-not-found'
  | 'version-not-found'
  | 'archive-not-found'
  | 'bad-url'
  | 'bad-chart-name'
  | 'bad-range'
  | 'bad-credentials'
  /** The CA or client certificate that the caller gave cannot be used. */
  | 'bad-tls-settings'
  | 'bad-index'
  | 'bad-archive'
  | 'bad-values'
  | 'too-large'
  | 'digest-mismatch'
  /** A public key, an identity or a trusted root that the caller gave cannot be used. */
  | 'bad-trust-policy'
  /** Keyless verification needs the public Sigstore's roots, which cannot be fetched. */
  | 'no-trusted-root'
  /** There is no signature, or none that the policy trusts. */
  | 'not-verified';

/**
 * The message gives the cause in plain words, with no full stop and no secret. The caller adds the fix, as only it
 * knows which field to edit.
 */
export class ChartError extends Error {
  readonly code: ChartErrorCode;

  constructor(code: ChartErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = 'ChartError';
    this.code = code;
  }
}
