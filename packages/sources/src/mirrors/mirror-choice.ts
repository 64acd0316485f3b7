import { defineIndex, HelmRepository, titleOf, wait, type Hub, type KubeObject } from '@beachhead/core';
import { checkSupported } from '../spec-fault.ts';
import { addressOf, MIRROR_FOR } from './mirror-place.ts';

const mirrorsByNamespace = defineIndex(HelmRepository, ({ metadata }) =>
  metadata.annotations?.[MIRROR_FOR] ? [metadata.namespace ?? ''] : [],
);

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

/** As with image mirrors, the longest prefix wins, and an address that already names a mirror stays. */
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
