import { defineController, HelmChart, HelmChartProxy, HelmRepository, Profile } from '@beachhead/core';
import { Failure } from '@beachhead/core';
import type { CachedObjects, Controller, Outcome, Pass, Sample } from '@beachhead/core';
import { exampleClusterOf, fleetDeclarationSample } from '@beachhead/profiles';
import {
  applyProxyProfile,
  isGeneratedFrom,
  isHeldByCaaph,
  removeProxyProfile,
  moveOf,
  proxyMetadataFor,
} from '@beachhead/profiles';
import { announceHealth } from '../declaration-inputs.ts';
import { healthOfProfile, proxyOutcomeOf, unresolvedOutcomeOf } from './proxy-status.ts';

export const helmChartProxies: Controller = defineController({
  for: HelmChartProxy,
  reads: [HelmRepository, HelmChart, Profile],
  debounce: 100,
  suspended: isHeldByCaaph,
  reconcile,
  measure,
  onFailure: (failure) => unresolvedOutcomeOf(failure),
  finalizer: { name: 'beachhead.dev/releases', when: (proxy) => !isHeldByCaaph(proxy), finalize: removeProxyProfile },
});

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
  try {
    const profile = await applyProxyProfile(proxy, pass);
    announceHealth(hub, proxy, healthOfProfile(profile));
    return proxyOutcomeOf(profile);
  } catch (error) {
    // The stored profile's releases keep running, so their health is still reported.
    const stored = hub.get(Profile, proxyMetadataFor(proxy));
    if (!(error instanceof Failure) || !stored || !isGeneratedFrom(stored, proxy)) throw error;
    announceHealth(hub, proxy, healthOfProfile(stored));
    return { ...unresolvedOutcomeOf(error, healthOfProfile(stored)), failure: error };
  }
}
