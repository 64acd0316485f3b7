import { ChartError } from '../chart-error.ts';
import { checkDigest, isDigest } from '../digest.ts';
import { defaultLimits } from '../limits.ts';
import { artifactsAt, type ArtifactRepository } from '../oci/artifact-repository.ts';
import { largestDocument, PROVENANCE_TYPE } from '../oci/manifest.ts';
import { connectToRegistry } from '../oci/registry-connection.ts';
import { listTags, tagOf, versionOfTag } from '../oci/tag-list.ts';
import { refusal, shown } from '../transport/address.ts';
import type { RepositoryOptions } from '../transport/repository-options.ts';
import { chooseVersion } from '../versions/choose-version.ts';
import { parseRange } from '../versions/range.ts';
import { isFullVersion, parseVersion } from '../versions/version.ts';
import type { ChartVersion, Repository } from './repository.ts';

interface Registry extends Repository {
  artifactsOf(name: string): ArtifactRepository;
  /** The chart whose manifest has this digest, whatever its tags are. */
  resolveDigest(name: string, version: string, digest: string, signal: AbortSignal): Promise<ChartVersion>;
  /** The chart with exactly this tag, which need not be a version. */
  resolveTag(name: string, tag: string, signal: AbortSignal): Promise<ChartVersion>;
}

/** The charts below one path of an OCI registry. */
export function openRegistry(options: RepositoryOptions): Registry {
  const connection = connectToRegistry(options);
  const { base, send, pathOf, endpoint, manifestOf } = connection;
  const described = (name: string): string => `chart "${name}" in ${shown(base)}`;

  async function look(
    name: string,
    version: string,
    signal: AbortSignal,
    reference = tagOf(version),
  ): Promise<ChartVersion | undefined> {
    const manifest = await manifestOf(name, reference, signal);
    if (!manifest) return undefined;
    let own: typeof manifest | undefined = manifest;
    for (const listed of manifest.listed) if (!own?.chartLayer) own = await manifestOf(name, listed, signal);
    const digest = own?.chartLayer;
    if (digest) {
      const provenanceDigest = own?.layers.find(({ mediaType }) => mediaType === PROVENANCE_TYPE)?.digest;
      const url = endpoint(name, `blobs/${digest}`).href;
      return { name, version, digest, manifestDigest: manifest.digest, provenanceDigest, url };
    }
    const address = `oci://${base.host}/${pathOf(name)}:${tagOf(version)}`;
    throw new ChartError('bad-archive', `${address} is not a Helm chart: its manifest has no chart layer`);
  }

  async function choose(name: string, range: string, signal: AbortSignal): Promise<string> {
    const request = { signal, compressed: true };
    const tags = await listTags(endpoint(name, 'tags/list'), (url) => send(name, url, request));
    if (tags.length === 0) throw new ChartError('chart-not-found', `${shown(base)} has no chart "${name}"`);
    const versions = tags.map(versionOfTag);
    const full = versions.filter(isFullVersion);
    // "1.5" is a range to Flux and a tag to Helm. The tag is used if the range matches nothing.
    const inRange = parseRange(range);
    if (versions.includes(range) && !full.flatMap((each) => parseVersion(each) ?? []).some(inRange)) return range;
    return chooseVersion(
      full.map((version) => ({ version })),
      range,
      described(name),
    ).version;
  }

  const noSuchVersion = (name: string, version: string): ChartError =>
    new ChartError('version-not-found', `${described(name)} has no version ${version}`);

  return {
    chooseTag: choose,
    artifactsOf: (name) => artifactsAt(connection, name),

    async resolve(name, range, signal) {
      // A bad range is reported as such even while the registry is down.
      parseRange(range);
      const exact = isFullVersion(range);
      // Some registries do not list tags, so an exact version must not depend on the list.
      const found = exact ? await look(name, range, signal) : undefined;
      if (found) return found;

      let version: string;
      try {
        version = await choose(name, range, signal);
      } catch (error) {
        const code = error instanceof ChartError ? error.code : '';
        if (!exact || !['unauthorized', 'bad-credentials', 'bad-response', 'chart-not-found'].includes(code))
          throw error;
        const respelled = await look(name, range.startsWith('v') ? range.slice(1) : `v${range}`, signal);
        if (respelled) return respelled;
        throw code === 'chart-not-found' ? error : noSuchVersion(name, range);
      }
      // A pinned version may lack the tag's "v", but another build of it is another chart.
      const substitute = exact && version.replace(/^v/, '') !== range.replace(/^v/, '');
      if (substitute)
        throw new ChartError('version-not-found', `${noSuchVersion(name, range).message}, only ${version}`);
      const chosen = await look(name, version, signal);
      if (!chosen) throw noSuchVersion(name, version);
      return chosen;
    },

    async resolveDigest(name, version, digest, signal) {
      const found = isDigest(digest) ? await look(name, version, signal, digest) : undefined;
      if (!found) throw noSuchVersion(name, version);
      return found;
    },

    async resolveTag(name, tag, signal) {
      const found = await look(name, tag, signal);
      if (!found) throw noSuchVersion(name, tag);
      return found;
    },

    async pull({ name, version, url, digest = '' }, signal) {
      const reply = await send(name, new URL(url), { signal });
      if (reply.status !== 200) throw refusal(reply, 'archive-not-found');
      const archive = await reply.bytes((options.limits ?? defaultLimits).archive);
      checkDigest(archive, digest, `version ${version} of ${described(name)}`);
      return archive;
    },

    async provenanceOf({ name, provenanceDigest }, signal) {
      if (!provenanceDigest) return undefined;
      return artifactsAt(connection, name).blob(provenanceDigest, largestDocument, signal);
    },
  };
}
