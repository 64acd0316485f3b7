import {
  defineIndex,
  defineKeyController,
  HelmChart,
  HelmRepository,
  isApiError,
  keyOf,
  nameOfKey,
  ServiceTemplate,
  trigger,
  type Controller,
  type Pass,
} from '@beachhead/core';
import { hasOwnRepository, isSharedChart, sharedChartNameOf, type Defaults } from '@beachhead/profiles';

/** Deletes each shared HelmChart that no template needs. Owner references cannot, as they do not cross namespaces. */
export function sharedCharts(defaults: Defaults): Controller {
  const chartsOf = (template: ServiceTemplate): string[] => {
    const name = sharedChartNameOf(template, defaults);
    return name ? [keyOf(name)] : [];
  };
  const templatesByChart = defineIndex(ServiceTemplate, chartsOf);

  return defineKeyController({
    name: 'shared-charts',
    reads: [ServiceTemplate, HelmRepository],
    triggers: [
      trigger(HelmChart, ({ metadata }) => (metadata.namespace === defaults.systemNamespace ? [keyOf(metadata)] : [])),
    ],
    async reconcile(key, pass) {
      const { hub } = pass;
      const needsIt = (template: ServiceTemplate): boolean =>
        chartsOf(template).includes(key) &&
        !(template.spec.helm.chartName && hasOwnRepository(template, defaults, hub));

      const chart = hub.get(HelmChart, nameOfKey(key));
      if (!chart || !isSharedChart(chart) || hub.find(templatesByChart, key).some(needsIt)) return;
      if (!(await templatesOfAllShards(pass)).some(needsIt)) await hub.delete(HelmChart, chart);
    },
  });
}

async function templatesOfAllShards({ hub, signal }: Pass): Promise<ServiceTemplate[]> {
  try {
    return await hub.client.list(ServiceTemplate, { signal });
  } catch (error) {
    // A resolver that is confined to one namespace has only its cache to go by.
    if (isApiError(error, 403)) return [];
    throw error;
  }
}
