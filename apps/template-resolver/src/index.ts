import { optionalFlag, textFlag, type App } from '@beachhead/core';
import { K0RDENT_SYSTEM_NAMESPACE, templateGroupsOf } from '@beachhead/profiles';
import { templateChains } from './chains/template-chains.ts';
import { serviceTemplates } from './service-templates.ts';
import { sharedCharts } from './shared-charts.ts';
import { templateUsers } from './template-users.ts';

const FLAGS = {
  defaultRepository: textFlag('HelmRepository in which a chartName is looked up', 'hmc-templates', 'name'),
  systemNamespace: optionalFlag('namespace whose default repository serves all; else the one it runs in', 'name'),
  k0rdentNamespace: textFlag("system namespace of k0rdent's kinds", K0RDENT_SYSTEM_NAMESPACE, 'name'),
};

export const templateResolver: App<typeof FLAGS> = {
  name: 'template-resolver',
  description: 'Gives each ServiceTemplate a HelmChart, and says whether the template is valid.',
  flags: FLAGS,
  start({ flags, namespace }) {
    const systemNamespace = flags.systemNamespace ?? namespace;
    const [hmc, k0rdent] = templateGroupsOf({ ...flags, systemNamespace });
    const ofGroups = [hmc, k0rdent].flatMap((one) => [serviceTemplates(one), templateUsers(one), templateChains(one)]);
    const { defaultRepository, k0rdentNamespace } = flags;
    return {
      controllers: [...ofGroups, sharedCharts(hmc)],
      settings: { systemNamespace, k0rdentNamespace, defaultRepository },
    };
  },
};
