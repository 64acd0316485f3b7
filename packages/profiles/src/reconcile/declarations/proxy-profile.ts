import { defineIndex, HelmChart, HelmRepository, Profile, progressing, stateOf, titleOf, wait } from '@beachhead/core';
import type { HelmChartProxy, KubeObject } from '@beachhead/core';
import { moveOf, pauseOf } from '../../clusters/cluster-api.ts';
import { isGeneratedFrom } from '../../generate/cluster-profile-for.ts';
import { proxyProfileFor } from '../../proxies/proxy-profile-for.ts';
import { proxyMetadataFor, proxySourcesFor } from '../../proxies/proxy-sources.ts';
import type { WritingHub, WritingPass } from '../writing-pass.ts';
import { endPause, passOnPause } from './generated-profile.ts';

const CAAPH_FINALIZER = 'helmchartproxy.addons.cluster.x-k8s.io';

const repositoriesByOwner = defineIndex(HelmRepository, ({ metadata }) =>
  (metadata.ownerReferences ?? []).map(({ uid }) => `${metadata.namespace}/${uid}`),
);

/** Whether CAAPH's finalizer is on a proxy. If both controllers acted on it, its chart would be installed twice. */
export function isHeldByCaaph({ metadata }: HelmChartProxy): boolean {
  return metadata.finalizers?.includes(CAAPH_FINALIZER) ?? false;
}

/** Writes the sources and the Profile of a proxy. If it throws, the stored Profile's spec is unchanged. */
export async function applyProxyProfile(proxy: HelmChartProxy, pass: WritingPass): Promise<Profile> {
  const { hub } = pass;
  const stored = await storedProfileOf(proxy, pass);
  await holdIfPaused(proxy, stored, hub);
  claim(stored, proxy);
  await keepProxySources(proxy, hub);
  const profile = proxyProfileFor(proxy, (kind, name) => hub.get(kind, name));
  return endPause(hub, Profile, await hub.apply(Profile, profile));
}

/** Throws if `stored` was not generated from this proxy, or is being deleted. */
function claim(stored: KubeObject | undefined, proxy: HelmChartProxy): void {
  if (stored && !isGeneratedFrom(stored, proxy)) {
    throw wait('NameTaken', `${titleOf(stored)} exists and was not generated from this object. Delete or rename it.`);
  }
  if (stored?.metadata.deletionTimestamp) {
    throw progressing(`${titleOf(stored)} is being deleted, and will be generated again once it is gone`);
  }
}

/** Writes the objects through which the chart is fetched, and deletes those that the proxy no longer uses. */
export async function keepProxySources(proxy: HelmChartProxy, hub: WritingHub): Promise<void> {
  const { repository, chart } = proxySourcesFor(proxy);
  const { namespace, uid } = proxy.metadata;
  const earlier = hub.find(repositoriesByOwner, `${namespace}/${uid}`).filter((one) => isGeneratedFrom(one, proxy));
  claim(hub.get(HelmRepository, repository.metadata), proxy);
  claim(hub.get(HelmChart, chart.metadata), proxy);

  await hub.apply(HelmRepository, repository);
  await hub.apply(HelmChart, chart);
  for (const one of earlier) if (one.metadata.name !== repository.metadata.name) await hub.delete(HelmRepository, one);
}

async function holdIfPaused(proxy: HelmChartProxy, profile: Profile | undefined, hub: WritingHub): Promise<void> {
  await passOnPause(hub, Profile, proxy, profile);
  const hold = pauseOf(proxy);
  if (hold) throw hold;
}

/**
 * The deployer's finalizer keeps the profile until its releases are uninstalled. Garbage collection deletes the
 * sources.
 */
export async function removeProxyProfile(proxy: HelmChartProxy, pass: WritingPass): Promise<void> {
  // The proxy has moved to another hub. Its profile stays, as it does when clusterctl strips the finalizer first.
  if (moveOf(proxy)) return;
  const profile = await storedProfileOf(proxy, pass);
  if (!profile || !isGeneratedFrom(profile, proxy)) return;
  await holdIfPaused(proxy, profile, pass.hub);
  await pass.hub.delete(Profile, profile);

  const waiting = `waiting for the releases of ${titleOf(profile)} to be uninstalled`;
  const { ready } = stateOf(Profile, profile);
  const stuck = profile.metadata.deletionTimestamp && ready?.status === 'False' && ready.reason !== 'Progressing';
  throw stuck ? wait(ready.reason, `${waiting}: ${ready.message}`) : progressing(waiting);
}

/** A cache miss is checked with the API server, since it leads to overwriting that name or removing the finalizer. */
async function storedProfileOf(proxy: HelmChartProxy, { hub, signal }: WritingPass): Promise<Profile | undefined> {
  const name = proxyMetadataFor(proxy);
  return hub.get(Profile, name) ?? (await hub.client.get(Profile, name, { signal }));
}
