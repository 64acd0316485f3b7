import { defineController, HelmChart, HelmRepository, Namespace, sourceSamples } from '@beachhead/core';
import { progressing } from '@beachhead/core';
import type { Controller, Failure } from '@beachhead/core';
import { chainFailureOf, controllerNameIn, HMC, provideTemplates, type TemplateGroup } from '@beachhead/profiles';
import type { AnyChain } from '@beachhead/profiles';

/** Checks each chain, and gives its namespace the system templates that it lists. */
export function templateChains(group: TemplateGroup): Controller {
  const { api = HMC, managedElsewhere } = group;
  // k0rdent's own CRD keeps no conditions.
  const verdict = (failure: Failure | undefined): object =>
    api === HMC ? {} : { valid: failure?.reason !== 'InvalidChain', validationError: failure?.message };

  return defineController<AnyChain>({
    for: api.chain,
    name: controllerNameIn(api, api.chain.kind),
    managedElsewhere,
    reads: [api.template, HelmChart, HelmRepository, Namespace],
    debounce: 100,
    measure: (cache) => sourceSamples(api.chain, cache.list(api.chain).filter(cache.selects)),

    async reconcile(chain, pass) {
      const { hub } = pass;
      const invalid = chainFailureOf(chain);
      if (invalid) throw invalid;
      // A terminating namespace deletes the chain's copies of templates, and accepts no new ones.
      if (hub.get(Namespace, { name: chain.metadata.namespace ?? '' })?.metadata.deletionTimestamp) {
        throw progressing('its namespace is being deleted');
      }
      const failures = await provideTemplates(chain, group, pass);
      const names = new Set(chain.spec.supportedTemplates?.map(({ name }) => name));
      const [failure] = failures;
      return { status: verdict(failure), failure, ready: { message: `all ${names.size} templates exist` } };
    },
    onFailure: (failure) => ({ status: verdict(failure) }),
  });
}
