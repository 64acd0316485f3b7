import { optionalFlag, switchFlag, textFlag, type App } from '@beachhead/core';
import { K0RDENT_SYSTEM_NAMESPACE } from '@beachhead/profiles';
import { clusterServices } from './cluster-services.ts';
import { fleetServices } from './fleet-services.ts';
import { hmcGroup, k0rdentGroup } from './groups/service-group.ts';
import { helmChartProxies } from './proxies/helm-chart-proxies.ts';

const FLAGS = {
  helmChartProxies: switchFlag('serve HelmChartProxies; turn it off where CAAPH runs', true),
  systemNamespace: optionalFlag('namespace whose shared charts serve all; else the one it runs in', 'name'),
  k0rdentNamespace: textFlag("system namespace of k0rdent's kinds", K0RDENT_SYSTEM_NAMESPACE, 'name'),
};

export const profileGenerator: App<typeof FLAGS> = {
  name: 'profile-generator',
  description: 'Turns declared services and charts into profiles, and reports how they stand.',
  flags: FLAGS,
  start({ flags, namespace }) {
    const { watchNamespace, systemNamespace = namespace } = flags;
    const [hmc, k0rdent] = [hmcGroup(systemNamespace), k0rdentGroup(flags.k0rdentNamespace)];
    return {
      controllers: [
        ...[hmc, k0rdent].map(clusterServices),
        // A generator that cannot see all that a MultiClusterService reads leaves it to one that can.
        ...((watchNamespace ?? systemNamespace) === systemNamespace ? [fleetServices(hmc)] : []),
        ...(watchNamespace ? [] : [fleetServices(k0rdent)]),
        ...(flags.helmChartProxies ? [helmChartProxies] : []),
      ],
      settings: { systemNamespace, k0rdentNamespace: flags.k0rdentNamespace, helmChartProxies: flags.helmChartProxies },
    };
  },
};
