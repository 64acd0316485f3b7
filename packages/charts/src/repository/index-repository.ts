import type { OutgoingHttpHeaders } from 'node:http';
import { ChartError } from '../chart-error.ts';
import { checkDigest } from '../digest.ts';
import { entriesOf } from '../index-file/contents.ts';
import { defaultLimits, gather } from '../limits.ts';
import { checkChartName } from '../oci/chart-name.ts';
import { largestDocument } from '../oci/manifest.ts';
import { versionOfTag } from '../oci/tag-list.ts';
import { parseUrl, refusal, shown, type Reply } from '../transport/address.ts';
import { basicAuthorization, loginsAt } from '../transport/credentials.ts';
import { poolKeyOf, transportFor, type RepositoryOptions } from '../transport/repository-options.ts';
import { chooseVersion } from '../versions/choose-version.ts';
import { conditionsFor, notingValidators } from './index-validators.ts';
import { openRegistry } from './registry.ts';
import type { ChartVersion, IndexRepository, Repository } from './repository.ts';

/** A repository that lists its charts in an index.yaml. */
export function openIndexRepository(options: RepositoryOptions): IndexRepository {
  const base = parseUrl(options.url, ['https:', 'http:']);
  const loginAt = loginsAt(base, options.credentials);
  const ownLogin = loginAt(base.pathname);
  const transport = transportFor(options);
  const limits = options.limits ?? defaultLimits;
  const authorizationFor =
    (...origins: string[]) =>
    (url: URL): string | undefined => {
      const login = url.origin === base.origin ? loginAt(url.pathname) : ownLogin;
      return login && origins.includes(url.origin) ? basicAuthorization(login) : undefined;
    };

  const indexUrl = urlIn(base, 'index.yaml');
  const source = `${poolKeyOf(options)} ${indexUrl.href}`;
  const askForIndex = (signal: AbortSignal, conditions: OutgoingHttpHeaders = {}): Promise<Reply> => {
    const authorization = authorizationFor(base.origin);
    return transport.get(indexUrl, { signal, authorization, compressed: true, headers: () => conditions });
  };
  const indexIn = (reply: Reply): AsyncIterable<Buffer> => {
    if (reply.status !== 200) throw refusal(reply, 'index-not-found');
    return reply.chunks(limits.index);
  };

  const isDowngraded = (url: URL): boolean => base.protocol === 'https:' && url.protocol === 'http:';
  const askForFile = (url: URL, name: string, signal: AbortSignal): Promise<Reply> => {
    if (url.protocol !== 'https:' && url.protocol !== 'http:') {
      throw new ChartError('bad-index', `the index gives a ${url.protocol} URL for chart "${name}"`);
    }
    const passedTo = options.passCredentials && !isDowngraded(url) ? [url.origin] : [];
    return transport.get(url, { signal, authorization: authorizationFor(base.origin, ...passedTo) });
  };

  const repository: IndexRepository = {
    async *downloadIndex(signal) {
      yield* indexIn(await askForIndex(signal));
    },

    async downloadChangedIndex(held, signal) {
      const conditions = held === undefined ? undefined : conditionsFor(source, held);
      const reply = await askForIndex(signal, conditions);
      return conditions && reply.status === 304 ? undefined : notingValidators(source, reply.headers, indexIn(reply));
    },

    choose(name, range, entries) {
      checkChartName(name);
      if (entries.length === 0) throw new ChartError('chart-not-found', `${shown(base)} has no chart "${name}"`);
      const chart = `chart "${name}" in ${shown(base)}`;
      const { version, url, digest } = chooseVersion(entries, range, chart);
      if (!url || !URL.canParse(url, base.href)) {
        throw new ChartError('archive-not-found', `the index gives no usable URL for version ${version} of ${chart}`);
      }
      return { name, version, url: urlIn(base, url).href, digest };
    },

    async resolve(name, range, signal) {
      checkChartName(name);
      return repository.choose(name, range, entriesOf(await gather(repository.downloadIndex(signal)), name));
    },

    async pull(chart, signal) {
      const url = new URL(chart.url);
      if (url.protocol === 'oci:') {
        const { registry, found } = await findInRegistry(url, chart, options, signal);
        return registry.pull(found, signal);
      }
      // Like Helm, we ignore the index's digest, as real ones go stale. After a downgrade to plain HTTP it is the only
      // safeguard, so then it is checked.
      const needsDigest = isDowngraded(url) && !options.plainHttp;
      if (needsDigest && !chart.digest) {
        throw new ChartError('insecure-redirect', `the index points to plain HTTP, ${shown(url)}, and gives no digest`);
      }
      const reply = await askForFile(url, chart.name, signal);
      if (reply.status !== 200) throw refusal(reply, 'archive-not-found');
      const archive = await reply.bytes(limits.archive);
      if (needsDigest && chart.digest) checkDigest(archive, chart.digest, shown(url));
      return archive;
    },

    async provenanceOf(chart, signal) {
      const url = new URL(chart.url);
      if (url.protocol === 'oci:') {
        const { registry, found } = await findInRegistry(url, chart, options, signal);
        return registry.provenanceOf?.(found, signal);
      }
      url.pathname += '.prov';
      const reply = await askForFile(url, chart.name, signal);
      if (reply.status === 404) return undefined;
      if (reply.status !== 200) throw refusal(reply, 'archive-not-found');
      return reply.bytes(largestDocument);
    },
  };
  return repository;
}

/** A relative reference lies below the repository's whole path and takes its query, unlike a link in a web page. */
function urlIn(base: URL, reference: string): URL {
  if (URL.canParse(reference)) return new URL(reference);
  const url = new URL(reference, `${base.origin}${base.pathname.replace(/\/?$/, '/')}`);
  if (base.search && url.origin === base.origin) url.search = base.search;
  return url;
}

/**
 * An index may point into a registry, as in `oci://host/charts/name:1.0.0`. The index's credentials are not sent there.
 */
async function findInRegistry(
  url: URL,
  chart: ChartVersion,
  options: RepositoryOptions,
  signal: AbortSignal,
): Promise<{ registry: Repository; found: ChartVersion }> {
  const [named = '', digest] = url.pathname.slice(1).split('@');
  const [path = '', tag = chart.version] = named.split(':');
  const registry = openRegistry({ ...options, url: `oci://${url.host}`, credentials: undefined });
  const found = await (digest
    ? registry.resolveDigest(path, chart.version, digest, signal)
    : registry.resolve(path, versionOfTag(tag), signal));
  return { registry, found };
}

/** Checks the URL and the credentials' form. Nothing is sent until a chart is asked for. */
export function openRepository(options: RepositoryOptions): Repository {
  const isRegistry = options.type
    ? options.type === 'oci'
    : parseUrl(options.url, ['oci:', 'https:', 'http:']).protocol === 'oci:';
  return isRegistry ? openRegistry(options) : openIndexRepository(options);
}
