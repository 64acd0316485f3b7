import { GitError } from './git-error.ts';

const PROTOCOLS: readonly string[] = ['http:', 'https:', 'ssh:'];

/** Undefined for anything that git must not be given, such as a local path or `ext::command`. */
function parseAddress(text: string): URL | undefined {
  const url = /^[a-z]+:\/\/[^\p{Cc}]+$/u.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  // To ssh, a leading dash would make an option of the user or the host.
  const sound = url && /^[\w[][\w.:\]-]*$/.test(url.hostname) && !/^(-|%2d)/i.test(url.username);
  return sound && PROTOCOLS.includes(url.protocol) ? url : undefined;
}

export function repositoryAddress(text: string): URL {
  const url = parseAddress(text);
  if (url) return url;
  throw new GitError('bad-url', 'spec.url is not a valid address', 'Write https://host/path or ssh://user@host/path');
}

/** A .gitmodules may also hold `../sibling.git` and `user@host:path`. */
export function submoduleAddress(text: string, parent: URL): URL | undefined {
  if (/^\.\.?\//.test(text)) return parseAddress(new URL(text, `${withoutLogin(parent).replace(/\/$/, '')}/`).href);
  const [, host, path] = /^([^/:]+):(?!\/\/|:)\/?(.*)$/.exec(text) ?? [];
  return parseAddress(host ? `ssh://${host}/${path}` : text);
}

/** Fit for a command line. The user of an SSH address is no secret, but that of an HTTP one may be a token. */
export function withoutLogin(address: URL): string {
  const url = new URL(address);
  url.password = '';
  if (url.protocol !== 'ssh:') url.username = '';
  return url.href;
}
