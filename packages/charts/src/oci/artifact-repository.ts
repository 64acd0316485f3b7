import { ChartError } from '../chart-error.ts';
import { checkDigest, isDigest } from '../digest.ts';
import { parseUrl, refusal } from '../transport/address.ts';
import type { RepositoryOptions } from '../transport/repository-options.ts';
import { checkChartName } from './chart-name.ts';
import { descriptorsIn, INDEX_TYPE, largestDocument, manifestTypes, parseDocument } from './manifest.ts';
import type { OciDescriptor, OciManifest } from './manifest.ts';
import { connectToRegistry, type RegistryConnection } from './registry-connection.ts';
import { isTag, listTags, nextPageOf } from './tag-list.ts';

/** One repository of a registry, whatever it holds. A `reference` is a tag or a digest. */
export interface ArtifactRepository {
  /** `oci://HOST/REPOSITORY`, fit for a message. */
  readonly shown: string;
  tags(signal: AbortSignal): Promise<string[]>;
  /** The manifest's digest, or undefined if there is none. It uses HEAD where it can, which counts as no pull. */
  resolve(reference: string, signal: AbortSignal): Promise<string | undefined>;
  /** Undefined if there is no such manifest. One that is asked for by digest is checked against it. */
  manifest(reference: string, signal: AbortSignal): Promise<OciManifest | undefined>;
  /** Checked against its digest. */
  blob(digest: string, limit: number, signal: AbortSignal): Promise<Buffer>;
  /** The manifests whose `subject` is this digest. */
  referrers(digest: string, signal: AbortSignal): Promise<OciDescriptor[]>;
}

/** The statuses with which a registry answers that it has no referrers API. */
const NO_REFERRERS_API = [400, 404, 405, 406];
const MOST_REFERRER_PAGES = 20;

/** `options.url` is `oci://HOST/REPOSITORY`. Nothing is sent until something is asked for. */
export function openArtifactRepository(options: RepositoryOptions): ArtifactRepository {
  const url = parseUrl(options.url, ['oci:']);
  const parts = url.pathname.split('/').filter(Boolean);
  const name = parts.pop();
  if (name === undefined || url.search || url.hash || /[:@]/.test(url.pathname)) {
    throw new ChartError('bad-url', 'the URL must have the form oci://HOST/REPOSITORY, with no tag or digest');
  }
  checkChartName([...parts, name].join('/'));
  url.pathname = `/${parts.join('/')}`;
  return artifactsAt(connectToRegistry({ ...options, url: url.href }), name);
}

/** Where a registry without the referrers API keeps an index of them. */
export function referrersTagOf(digest: string): string {
  return digest.replace(':', '-');
}

/** Where cosign 2 keeps the signatures of a digest. */
export function signatureTagOf(digest: string): string {
  return `${referrersTagOf(digest)}.sig`;
}

export function artifactsAt(registry: RegistryConnection, name: string): ArtifactRepository {
  const { base, send, pathOf, endpoint, manifestOf } = registry;
  const shown = `oci://${base.host}/${pathOf(name)}`;
  const manifest: ArtifactRepository['manifest'] = async (reference, signal) =>
    manifestOf(name, checked(reference), signal);

  return {
    shown,
    manifest,
    tags: (signal) => listTags(endpoint(name, 'tags/list'), (url) => send(name, url, { signal, compressed: true })),

    async resolve(reference, signal) {
      const url = endpoint(name, `manifests/${checked(reference)}`);
      const reply = await send(name, url, { signal, accept: manifestTypes, method: 'HEAD' });
      if (reply.status === 200) await reply.bytes(largestDocument);
      const stated = isDigest(reference) ? reference : reply.headers['docker-content-digest'];
      return reply.status === 200 && isDigest(stated) ? stated : (await manifest(reference, signal))?.digest;
    },

    async blob(digest, limit, signal) {
      const reply = await send(name, endpoint(name, `blobs/${checked(digest)}`), { signal });
      if (reply.status !== 200) throw refusal(reply, 'archive-not-found');
      const bytes = await reply.bytes(limit);
      checkDigest(bytes, digest, `a layer of ${shown}`);
      return bytes;
    },

    async referrers(digest, signal) {
      const found: OciDescriptor[] = [];
      let url: URL | undefined = endpoint(name, `referrers/${checked(digest)}`);
      for (let page = 0; url && page < MOST_REFERRER_PAGES; page++) {
        const reply = await send(name, url, { signal, accept: INDEX_TYPE, compressed: true });
        if (page === 0 && NO_REFERRERS_API.includes(reply.status)) {
          return (await manifest(referrersTagOf(digest), signal))?.manifests ?? [];
        }
        if (reply.status !== 200) throw refusal(reply, 'bad-response');
        found.push(...descriptorsIn(parseDocument(await reply.bytes(largestDocument), url).manifests));
        url = nextPageOf(reply);
      }
      return found;
    },
  };
}

/** Validates a reference, since it becomes part of a URL. */
function checked(reference: string): string {
  if (isTag(reference) || isDigest(reference)) return reference;
  const forms = 'a tag of up to 128 letters, digits, ".", "_" and "-", nor "sha256:" and 64 hex digits';
  throw new ChartError('bad-url', `${JSON.stringify(String(reference).slice(0, 200))} is neither ${forms}`);
}
