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
