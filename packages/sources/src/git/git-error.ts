import { Failure, titleOf, type GitRepository, type Remedy } from '@beachhead/core';

const OUTCOMES: Record<GitError['kind'], [Remedy, string]> = {
  failed: ['retry', 'GitOperationFailed'],
  empty: ['retry', 'EmptyGitRepository'],
  'bad-url': ['stall', 'URLInvalid'],
  'bad-spec': ['stall', 'GitOperationFailed'],
  'bad-secret': ['wait', 'AuthenticationFailed'],
};

/**
 * git exits with 128 whatever happened, so the advice is chosen by its message. Whether to retry never depends on that.
 */
const FIXES: [RegExp, string][] = [
  [/host key/i, "Put the server's current key under known_hosts in the Secret of spec.secretRef"],
  [/permission denied \(/i, 'Give the public key of the identity in spec.secretRef access to the repository'],
  [/proxy|CONNECT tunnel/, 'Check the proxy, and the Secret of spec.proxySecretRef'],
  [
    /authentication failed|could not read (username|password)|error: 40[13]/i,
    'Put a valid username and password, or bearerToken, in a Secret, and name it in spec.secretRef',
  ],
  [
    /certificate|TLS|SSL/,
    "Put the server's CA under ca.crt, and any client certificate under tls.crt and tls.key, in the Secret of spec.secretRef",
  ],
  [/error: 30\d/, 'A bearerToken does not follow redirects, so put the final address in spec.url'],
];

/** What went wrong, and what to do about it where the thrower knows. */
export class GitError extends Error {
  readonly kind: 'failed' | 'bad-url' | 'bad-spec' | 'bad-secret' | 'empty';
  readonly fix: string | undefined;

  constructor(kind: GitError['kind'], cause: string, fix?: string) {
    super(cause);
    this.name = 'GitError';
    this.kind = kind;
    this.fix = fix;
  }
}

export function badSecret(cause: string, fix: string, field = 'secretRef'): GitError {
  return new GitError('bad-secret', `the Secret of spec.${field} ${cause}`, fix);
}

/** Adds the fix to a GitError's cause. Any other error is returned as it is. */
export function gitFailure(error: unknown, repository: GitRepository): unknown {
  if (!(error instanceof GitError)) return error;
  const fix =
    error.fix ??
    FIXES.find(([symptom]) => symptom.test(error.message))?.[1] ??
    'Check that the server is up, and that spec.url is right';
  return new Failure(...OUTCOMES[error.kind], `${titleOf(repository)}: ${error.message}. ${fix}.`, { cause: error });
}
