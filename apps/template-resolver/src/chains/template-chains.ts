import {
  defineController,
  defineIndex,
  HelmChart,
  HelmRepository,
  keyOf,
  Namespace,
  sourceSamples,
} from '@beachhead/core';
import { progressing, titleOf, wait } from '@beachhead/core';
import type { Controller, Failure, Hub, Pass, ServiceTemplate } from '@beachhead/core';
import { apiOf, chainFailureOf, controllerNameIn, HMC, K0RDENT_MANAGED_LABEL, mayUseChart } from '@beachhead/profiles';
import type { AnyChain, AnyTemplate } from '@beachhead/profiles';
import { hasOwnRepository } from '../resolve-chart.ts';
import type { TemplateGroup } from '../template-group.ts';
import { copierOf, k0rdentTemplateCopy, templateCopy } from './template-copy.ts';

/** Checks each chain, and gives its namespace the system templates that it lists. */
export function templateChains(group: TemplateGroup): Controller {
  const { api = HMC, managedElsewhere } = group;
  const copiesByChain = defineIndex(api.template, (template) => {
    const name = copierOf(template);
    return name ? [keyOf({ namespace: template.metadata.namespace, name })] : [];
  });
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
      // Its copies go with the namespace, which takes no new ones.
      if (hub.get(Namespace, { name: chain.metadata.namespace ?? '' })?.metadata.deletionTimestamp) {
        throw progressing('its namespace is being deleted');
      }
      const names = new Set(chain.spec.supportedTemplates?.map(({ name }) => name));
      for (const copy of hub.find(copiesByChain, keyOf(chain.metadata))) {
        if (!names.has(copy.metadata.name)) await hub.delete(api.template, copy);
      }
      const failures: Failure[] = [];
      for (const name of names) {
        const failure = await provide(name, chain, group, pass);
        if (failure) failures.push(failure);
      }
      const [failure] = failures;
      return { status: verdict(failure), failure, ready: { message: `all ${names.size} templates exist` } };
    },
    onFailure: (failure) => ({ status: verdict(failure) }),
  });
}

async function provide(
  name: string,
  chain: AnyChain,
  group: TemplateGroup,
  { hub, signal }: Pass,
): Promise<Failure | undefined> {
  const { api = HMC, systemNamespace } = group;
  const { namespace, labels } = chain.metadata;
  // The cache may not yet show a template that was applied together with the chain.
  const existing =
    hub.get(api.template, { namespace, name }) ?? (await hub.client.get(api.template, { namespace, name }, { signal }));
  if (existing?.metadata.deletionTimestamp) return progressing(`${titleOf(existing)} is being deleted`);
  // k0rdent's templates cannot be changed.
  if (existing && (api !== HMC || copierOf(existing) !== chain.metadata.name)) return undefined;

  const copies = namespace !== systemNamespace && (api === HMC || labels?.[K0RDENT_MANAGED_LABEL] === 'true');
  const original = copies ? hub.get(api.template, { namespace: systemNamespace, name }) : undefined;
  const copy = original && copyOf(original, chain, group, hub);
  if (copy) await hub.apply(api.template, copy);
  if (copy ?? existing) return undefined;
  // The same words whether or not the original exists, so that they tell nothing about another namespace.
  const usable = api === HMC ? 'with a chart that this namespace may use' : 'that is valid';
  const uncopied = copies ? `, and namespace ${systemNamespace} has none of that name ${usable}` : '';
  const otherwise = api === HMC ? ', or remove it from spec.supportedTemplates' : '';
  return wait(
    'TemplateNotFound',
    `ServiceTemplate ${keyOf({ namespace, name })} does not exist${uncopied}. Create it${otherwise}.`,
  );
}

function copyOf(original: AnyTemplate, chain: AnyChain, group: TemplateGroup, hub: Hub): AnyTemplate | undefined {
  if (apiOf(chain) !== HMC) return k0rdentTemplateCopy(original, chain);
  const isShared = (name: string): boolean => {
    const chart = hub.get(HelmChart, { namespace: group.systemNamespace, name });
    return chart !== undefined && mayUseChart(chain.metadata.namespace, chart);
  };
  const shadowed = hasOwnRepository(chain, group, hub);
  return templateCopy(original as ServiceTemplate, chain, { ...group, isShared, shadowed });
}
