import { optionalFlag, runApp, textFlag } from '@beachhead/core';
import { HMC, K0RDENT, K0RDENT_REPOSITORY, K0RDENT_SYSTEM_NAMESPACE, kcmPresence } from '@beachhead/profiles';
import { templateChains } from './chains/template-chains.ts';
import { serviceTemplates } from './service-templates.ts';
import { sharedCharts } from './shared-charts.ts';
import type { TemplateGroup } from './template-group.ts';
import { templateUsers } from './template-users.ts';

runApp({
  name: 'template-resolver',
  description: 'Gives each ServiceTemplate a HelmChart, and says whether the template is valid.',
  flags: {
    defaultRepository: textFlag('HelmRepository in which a chartName is looked up', 'hmc-templates', 'name'),
    systemNamespace: optionalFlag('namespace whose default repository serves all; else the one it runs in', 'name'),
    k0rdentNamespace: textFlag("system namespace of k0rdent's kinds", K0RDENT_SYSTEM_NAMESPACE, 'name'),
  },
  start({ flags, namespace }) {
    const hmc = { api: HMC, repository: flags.defaultRepository, systemNamespace: flags.systemNamespace ?? namespace };
    const k0rdent: TemplateGroup = {
      api: K0RDENT,
      repository: K0RDENT_REPOSITORY,
      systemNamespace: flags.k0rdentNamespace,
      managedElsewhere: kcmPresence(flags.k0rdentNamespace),
    };
    const ofGroups = [hmc, k0rdent].flatMap((one) => [serviceTemplates(one), templateUsers(one), templateChains(one)]);
    const { defaultRepository, k0rdentNamespace } = flags;
    return {
      controllers: [...ofGroups, sharedCharts(hmc)],
      settings: { systemNamespace: hmc.systemNamespace, k0rdentNamespace, defaultRepository },
    };
  },
});
