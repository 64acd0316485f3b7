import type { Failure, KubeObject } from '@beachhead/core';
import { HMC, K0RDENT, K0RDENT_REPOSITORY, type ServiceApi } from '../../templates/service-apis.ts';
import type { Defaults } from '../../templates/template-chart.ts';
import { kcmPresence } from '../kcm-presence.ts';
import type { WritingPass } from '../writing-pass.ts';

/** The templates of one API group, and where they find what they do not name. */
export interface TemplateGroup extends Defaults {
  /** By default HMC's. */
  api?: ServiceApi;
  managedElsewhere?: (object: KubeObject, pass: WritingPass) => Promise<Failure | undefined>;
}

/** HMC's and k0rdent's, from template-resolver's flags. */
export function templateGroupsOf(flags: Record<'systemNamespace' | 'k0rdentNamespace' | 'defaultRepository', string>): [TemplateGroup, TemplateGroup] {
  const { systemNamespace, k0rdentNamespace, defaultRepository } = flags;
  return [
    { api: HMC, repository: defaultRepository, systemNamespace },
    { api: K0RDENT, repository: K0RDENT_REPOSITORY, systemNamespace: k0rdentNamespace, managedElsewhere: kcmPresence(k0rdentNamespace) },
  ];
}
