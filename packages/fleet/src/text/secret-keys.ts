export const MASK = '***';

/** A value under such a key is hidden in whatever the CLI and the dashboard show. */
export const SECRET_KEY: RegExp =
  /passw|passphrase|(^|[_.-])pass$|(token|secret|credential)s?$|(api|access|secret|private|license|encryption|signing)[_.-]?key$/i;
