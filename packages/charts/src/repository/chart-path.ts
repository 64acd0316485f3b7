import { ChartError } from '../chart-error.ts';
import { isDigest } from '../digest.ts';
import { defaultLimits } from '../limits.ts';
import { checkChartName } from '../oci/chart-name.ts';
import { versionOfTag } from '../oci/tag-list.ts';
import { parseUrl, refusal, shown } from '../transport/address.ts';
import { basicAuthorization, loginsAt } from '../transport/credentials.ts';
import { transportFor, type RepositoryOptions } from '../transport/repository-options.ts';
import { openRegistry } from './registry.ts';

/** One chart, named as `helm install` takes it. Only `shown` is fit for a message. */
export type ChartPath = { shown: string } & (
  | { type: 'archive'; url: string }
  | { type: 'oci'; repository: string; name: string; tag: string | undefined; digest: string | undefined }
);

export interface PathAccess extends Omit<RepositoryOptions, 'url' | 'type' | 'passCredentials'> {
  /** A version or a range, for a reference with neither tag nor digest. Defaults to the newest stable version. */
  version?: string;
}

/** Whether a path leaves no version to choose. */
export function namesOneVersion(path: ChartPath): boolean {
  return path.type === 'archive' || Boolean(path.tag || path.digest);
}

const REFERENCE = /^((?:\/[^/:@]+)*)\/([^/:@]+)(?::([^/:@]*))?(?:@([^/@]*))?$/;

/** Reads the URL of an archive, or `oci://HOST/PATH/NAME[:TAG][@DIGEST]`. */
export function parseChartPath(text: string): ChartPath {
  const url = parseUrl(text, ['https:', 'http:', 'oci:']);
  if (url.protocol !== 'oci:') return { type: 'archive', url: url.href, shown: shown(url) };

  const [, folder = '', name, tag, digest] = REFERENCE.exec(url.pathname) ?? [];
  if (name === undefined || url.search || url.hash) {
    throw new ChartError('bad-url', 'the reference must have the form oci://HOST/PATH/NAME[:TAG][@DIGEST]');
  }
  checkChartName(`${folder}/${name}`.slice(1));
  if (tag !== undefined && !/^\w[\w.+-]{0,127}$/.test(tag)) {
    throw new ChartError('bad-url', 'the tag must be up to 128 letters, digits, ".", "_", "+" and "-"');
  }
  if (digest !== undefined && !isDigest(digest)) {
    throw new ChartError('bad-url', 'the digest must be "sha256:" and 64 hex digits');
  }
  const repository = Object.assign(new URL(url), { pathname: folder }).href;
  return { type: 'oci', repository, name, tag, digest, shown: shown(url) };
}

/** The packaged chart, byte for byte. Credentials go to the path's own origin, and not where it redirects to. */
export async function pullChartPath(path: ChartPath, access: PathAccess, signal: AbortSignal): Promise<Buffer> {
  if (path.type === 'archive') return download(new URL(path.url), access, signal);
  const { repository, name, tag, digest } = path;
  const registry = openRegistry({ ...access, url: repository });
  if (digest) return registry.pull(await registry.resolveDigest(name, digest, digest, signal), signal);
  if (tag) return registry.pull(await registry.resolveTag(name, versionOfTag(tag), signal), signal);
  return registry.pull(await registry.resolve(name, access.version ?? '', signal), signal);
}

async function download(url: URL, access: PathAccess, signal: AbortSignal): Promise<Buffer> {
  const loginAt = loginsAt(url, access.credentials);
  const reply = await transportFor({ ...access, url: url.href }).get(url, {
    signal,
    authorization(hop) {
      const login = hop.origin === url.origin ? loginAt(hop.pathname) : undefined;
      return login && basicAuthorization(login);
    },
  });
  if (reply.status !== 200) throw refusal(reply, 'archive-not-found');
  return reply.bytes((access.limits ?? defaultLimits).archive);
}
