import { defineIndex, HelmChart, keyOf, progressing, titleOf, wait } from '@beachhead/core';
import type { Failure, Index, KubeObject, ServiceTemplate } from '@beachhead/core';
import { mayUseChart } from '../../profile/profile-annotations.ts';
import { apiOf, HMC, K0RDENT, K0RDENT_MANAGED_LABEL, K0RDENT_REPOSITORY, SERVICE_APIS } from '../../templates/service-apis.ts';
import type { AnyChain, AnyTemplate, ServiceApi } from '../../templates/service-apis.ts';
import type { Defaults } from '../../templates/template-chart.ts';
import { kcmPresence } from '../kcm-presence.ts';
import type { WritingHub, WritingPass } from '../writing-pass.ts';
import { hasOwnRepository } from './resolve-chart.ts';
import { copierOf, k0rdentTemplateCopy, templateCopy } from './template-copy.ts';

const COPIES_BY_CHAIN = new Map(SERVICE_APIS.map((api) => [api, copiesByChain(api)]));

/** The templates of one API group, and the defaults for a repository and a system namespace. */
export interface TemplateGroup extends Defaults {
  /** By default HMC's. */
  api?: ServiceApi;
  managedElsewhere?: (object: KubeObject, pass: WritingPass) => Promise<Failure | undefined>;
}

function copiesByChain(api: ServiceApi): Index<AnyTemplate> {
  return defineIndex(api.template, (template) => {
    const name = copierOf(template);
    return name ? [keyOf({ namespace: template.metadata.namespace, name })] : [];
  });
}

/**
 * Copies the system templates that a chain lists into its namespace, and deletes the copies that it no longer lists.
 * Returns a failure for each template that is still missing.
 */
export async function provideTemplates(chain: AnyChain, group: TemplateGroup, pass: WritingPass): Promise<Failure[]> {
  const { api = HMC } = group;
  const names = new Set(chain.spec.supportedTemplates?.map(({ name }) => name));
  for (const copy of pass.hub.find(COPIES_BY_CHAIN.get(api) as Index<AnyTemplate>, keyOf(chain.metadata))) {
    if (!names.has(copy.metadata.name)) await pass.hub.delete(api.template, copy);
  }
  const failures: Failure[] = [];
  for (const name of names) {
    const failure = await provide(name, chain, group, pass);
    if (failure) failures.push(failure);
  }
  return failures;
}

async function provide(
  name: string,
  chain: AnyChain,
  group: TemplateGroup,
  { hub, signal }: WritingPass,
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
  // The message is the same whether or not the original exists, so that it reveals nothing about another namespace.
  const usable = api === HMC ? 'with a chart that this namespace may use' : 'that is valid';
  const uncopied = copies ? `, and namespace ${systemNamespace} has none of that name ${usable}` : '';
  const otherwise = api === HMC ? ', or remove it from spec.supportedTemplates' : '';
  return wait(
    'TemplateNotFound',
    `ServiceTemplate ${keyOf({ namespace, name })} does not exist${uncopied}. Create it${otherwise}.`,
  );
}

function copyOf(original: AnyTemplate, chain: AnyChain, group: TemplateGroup, hub: WritingHub): AnyTemplate | undefined {
  if (apiOf(chain) !== HMC) return k0rdentTemplateCopy(original, chain);
  const isShared = (name: string): boolean => {
    const chart = hub.get(HelmChart, { namespace: group.systemNamespace, name });
    return chart !== undefined && mayUseChart(chain.metadata.namespace, chart);
  };
  const shadowed = hasOwnRepository(chain, group, hub);
  return templateCopy(original as ServiceTemplate, chain, { ...group, isShared, shadowed });
}

/** HMC's and k0rdent's, from template-resolver's flags. */
export function templateGroupsOf(flags: Record<'systemNamespace' | 'k0rdentNamespace' | 'defaultRepository', string>): [TemplateGroup, TemplateGroup] {
  const { systemNamespace, k0rdentNamespace, defaultRepository } = flags;
  return [
    { api: HMC, repository: defaultRepository, systemNamespace },
    { api: K0RDENT, repository: K0RDENT_REPOSITORY, systemNamespace: k0rdentNamespace, managedElsewhere: kcmPresence(k0rdentNamespace) },
  ];
}
