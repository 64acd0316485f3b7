import { defineController, HelmChart, HelmChartProxy, HelmRepository, Profile } from '@beachhead/core';
import { Failure, progressing, stateOf, titleOf, wait } from '@beachhead/core';
import type { CachedObjects, Controller, Hub, Outcome, Pass, Sample } from '@beachhead/core';
import { exampleClusterOf, fleetDeclarationSample } from '@beachhead/profiles';
import { isGeneratedFrom, moveOf, pauseOf, proxyMetadataFor, proxyProfileFor } from '@beachhead/profiles';
import { announceHealth } from '../health-condition.ts';
import { endPause, passOnPause } from '../pause.ts';
import { claim, keepSources } from './owned-sources.ts';
import { healthOfProfile, proxyOutcomeOf, unresolvedOutcomeOf } from './proxy-status.ts';

const CAAPH_FINALIZER = 'helmchartproxy.addons.cluster.x-k8s.io';

export const helmChartProxies: Controller = defineController({
  for: HelmChartProxy,
  reads: [HelmRepository, HelmChart, Profile],
  debounce: 100,
  suspended: isHeldByCaaph,
  reconcile,
  measure,
  onFailure: (failure) => unresolvedOutcomeOf(failure),
  finalizer: { name: 'beachhead.dev/releases', when: (proxy) => !isHeldByCaaph(proxy), finalize },
});

// On a hub where the switch was forgotten, every chart that CAAPH has installed would be installed a second time.
function isHeldByCaaph({ metadata }: HelmChartProxy): boolean {
  return metadata.finalizers?.includes(CAAPH_FINALIZER) ?? false;
}

function measure(cache: CachedObjects): Sample[] {
  return cache
    .list(HelmChartProxy)
    .filter((proxy) => cache.selects(proxy) && !isHeldByCaaph(proxy))
    .map((proxy) => {
      const profile = cache.get(Profile, proxyMetadataFor(proxy));
      return fleetDeclarationSample(HelmChartProxy, proxy, exampleClusterOf(profile));
    });
}

async function reconcile(proxy: HelmChartProxy, pass: Pass): Promise<Outcome<HelmChartProxy>> {
  const { hub } = pass;
  const move = moveOf(proxy);
  if (move) throw move;
  const stored = await storedProfileOf(proxy, pass);
  let profile: Profile;
  try {
    await holdIfPaused(proxy, stored, hub);
    claim(stored, proxy);
    await keepSources(proxy, hub);
    profile = proxyProfileFor(proxy, (kind, name) => hub.get(kind, name));
  } catch (error) {
    // What the stored profile has deployed goes on running, and being watched.
    if (!(error instanceof Failure) || !stored || !isGeneratedFrom(stored, proxy)) throw error;
    announceHealth(hub, proxy, healthOfProfile(stored));
    return { ...unresolvedOutcomeOf(error, healthOfProfile(stored)), failure: error };
  }
  const current = await endPause(hub, Profile, await hub.apply(Profile, profile));
  announceHealth(hub, proxy, healthOfProfile(current));
  return proxyOutcomeOf(current);
}

async function holdIfPaused(proxy: HelmChartProxy, profile: Profile | undefined, hub: Hub): Promise<void> {
  await passOnPause(hub, Profile, proxy, profile);
  const hold = pauseOf(proxy);
  if (hold) throw hold;
}

/** The deployer holds the profile until its releases are uninstalled. The sources are left to garbage collection. */
async function finalize(proxy: HelmChartProxy, pass: Pass): Promise<void> {
  // The proxy lives on at another hub. Its profile stays, as it does when clusterctl strips the finalizer first.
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

/** A miss in the cache is checked with the server, since it leads to writing over that name, or letting the proxy go. */
async function storedProfileOf(proxy: HelmChartProxy, { hub, signal }: Pass): Promise<Profile | undefined> {
  const name = proxyMetadataFor(proxy);
  return hub.get(Profile, name) ?? (await hub.client.get(Profile, name, { signal }));
}
