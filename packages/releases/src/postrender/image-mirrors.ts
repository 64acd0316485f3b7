import { isRecord, stall, titleOf, type KubeObject } from '@beachhead/core';

export const MIRRORS_ANNOTATION = 'beachhead.dev/image-mirrors';

const PREFIX = /^[a-z0-9][\w.-]*(:\d+)?(\/[a-z0-9][\w.-]*)*\/?$/i;

export function hasMirrors({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[MIRRORS_ANNOTATION] !== undefined;
}

/** Stalls on a damaged annotation: reading it as empty would send a closed site to the public registries. */
export function mirrorsOf(cluster: KubeObject): Record<string, string> {
  const invalid = (cause: string): Error =>
    stall(
      'InvalidImageMirrors',
      `annotation ${MIRRORS_ANNOTATION} of ${titleOf(cluster)} ${cause}. Write one such as {"quay.io": "mirror.example:5000/quay"}.`,
    );
  let mirrors: unknown;
  try {
    mirrors = JSON.parse(cluster.metadata.annotations?.[MIRRORS_ANNOTATION] ?? '{}');
  } catch {
    throw invalid('is not JSON');
  }
  if (!isRecord(mirrors)) throw invalid('is not a JSON object');
  const entries = Object.entries(mirrors).map(([prefix, mirror]) => {
    if (!PREFIX.test(prefix) || typeof mirror !== 'string' || !PREFIX.test(mirror)) {
      throw invalid(`does not map "${prefix}" from the start of an image's name to another, with no scheme or tag`);
    }
    return [prefix.replace(/\/$/, ''), mirror.replace(/\/$/, '')] as const;
  });
  return Object.fromEntries(entries);
}

/** The longest prefix wins. It counts only up to a slash or a tag, and sees `nginx` as `docker.io/library/nginx`. */
export function mirrored(image: string, mirrors: Readonly<Record<string, string>>): string {
  const full = withRegistry(image);
  const covers = (prefix: string, name: string): boolean =>
    name.startsWith(prefix) && (prefix.includes('/') ? /^([/:@]|$)/ : /^\//).test(name.slice(prefix.length));
  const [best] = Object.entries(mirrors)
    .map(([prefix, mirror]) => ({
      prefix: isHost(prefix) ? prefix.replace(/^index\.docker\.io/, 'docker.io') : withRegistry(prefix, true),
      mirror,
    }))
    .flatMap((one) => [one, { ...one, prefix: one.prefix.replace(/^docker\.io\/(?=[^/]+$)/, 'docker.io/library/') }])
    .filter(({ prefix }) => covers(prefix, full))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  // A mirror may lie under its own prefix, and a chart's values may name it already.
  const isMirrored = best && best.mirror.length > best.prefix.length && covers(best.mirror, full);
  return best && !isMirrored ? best.mirror + full.slice(best.prefix.length) : image;
}

function isHost(name: string): boolean {
  return /^(localhost(\/|$)|[^/]*[.:])/.test(name);
}

function withRegistry(name: string, isPrefix = false): string {
  const hosted =
    name.includes('/') && isHost(name) ? name.replace(/^index\.docker\.io\//, 'docker.io/') : `docker.io/${name}`;
  return isPrefix ? hosted : hosted.replace(/^docker\.io\/(?=[^/]+$)/, 'docker.io/library/');
}
