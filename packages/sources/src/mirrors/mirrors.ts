import { digestOf } from '@beachhead/charts';
import { Bucket, defineIndex, HelmRepository, titleOf, wait } from '@beachhead/core';
import type { FluxSource, GitRepository, Hub, KubeObject } from '@beachhead/core';
import { checkSupported } from '../spec-fault.ts';

const mirrorsByNamespace = defineIndex(HelmRepository, ({ metadata }) =>
  metadata.annotations?.[MIRROR_FOR] ? [metadata.namespace ?? ''] : [],
);

/** On a HelmRepository that has a bundle's contents: the addresses that it stands in for, within its namespace. */
export const MIRROR_FOR = 'beachhead.dev/mirror-for';

/** The mirror that `user` must ask in place of `url`, if there is one. The origin is then never tried. */
export function mirrorFor(user: KubeObject, url: string, hub: Pick<Hub, 'find'>): HelmRepository | undefined {
  const mirrors = hub.find(mirrorsByNamespace, user.metadata.namespace ?? '');
  const mirror = closestMirror(mirrors, addressOf(url));
  if (mirror) checkSupported(mirror, 'HelmRepository');
  if (!mirror || mirror.spec.type === 'oci') return mirror;
  throw wait(
    'InvalidMirror',
    `${titleOf(mirror)} has the annotation ${MIRROR_FOR}, but only a registry can be a mirror. Set its spec.type: oci.`,
  );
}

/** As with image mirrors, the longest prefix wins, and an address that already names a mirror is not redirected. */
export function closestMirror(mirrors: readonly HelmRepository[], address: string): HelmRepository | undefined {
  const covers = (prefix: string): boolean => prefix === '' || `${address}/`.startsWith(`${prefix}/`);
  if (mirrors.some(({ spec }) => spec.type === 'oci' && covers(addressOf(spec.url)))) return undefined;
  const offers = mirrors.flatMap((mirror) =>
    (mirror.metadata.annotations?.[MIRROR_FOR]?.match(/[^\s,]+/g) ?? [])
      .map((prefix) => (prefix === '*' ? '' : addressOf(prefix) || prefix))
      .filter(covers)
      .map(({ length }) => ({ mirror, length })),
  );
  offers.sort((a, b) => b.length - a.length || (a.mirror.metadata.name < b.mirror.metadata.name ? -1 : 1));
  return offers[0]?.mirror;
}

// Bundles store the names below, and source-fetcher of any later release must arrive at the same ones.

/** `HOST/PATH`, without what may differ between two ways of writing one URL: scheme, login, query and `.git`. */
export function addressOf(url: string): string {
  const [, host = '', path = ''] = /^(?:\w+:\/\/)?(?:[^/]*@)?([^/?#]*)([^?#]*)/.exec(url) ?? [];
  const parts = path.split('/').filter(Boolean);
  return [host.toLowerCase(), ...parts].join('/').replace(/(\/.+)\.git$/, '$1');
}

export function addressOfSource(source: FluxSource): string {
  const { spec } = source;
  return addressOf('bucketName' in spec ? `${spec.endpoint}/${spec.bucketName}` : spec.url);
}

/**
 * The repository that holds a source's copies, below a mirror's path. It is one level, as some registries allow no
 * more.
 */
export function nameInMirror(source: FluxSource): string {
  const address = addressOfSource(source);
  const kind = source.kind.replace('Repository', '').toLowerCase();
  const words = address
    .slice(address.lastIndexOf('/') + 1, address.lastIndexOf('/') + 41)
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  return [kind, ...(words ?? []), shortHash(address)].join('-');
}

/** A hash of everything else in the spec that decides which files there are. */
export function tagInMirror(source: GitRepository | Bucket): string {
  if (source.kind === Bucket.kind) {
    const { prefix = '', ignore = '' } = (source as Bucket).spec;
    return shortHash([prefix, ignore]);
  }
  const { ref = {}, ignore = '', recurseSubmodules = false, sparseCheckout = [] } = (source as GitRepository).spec;
  const { commit = '', name = '', tag = '', semver = '', branch = '' } = ref;
  return shortHash([commit, name, tag, semver, branch, ignore, recurseSubmodules, sparseCheckout]);
}

function shortHash(value: unknown): string {
  return digestOf(JSON.stringify(value)).slice(-20);
}
