import { extendController, runApp, ServiceTemplate, stall } from '@beachhead/core';
import { templateResolver } from '@beachhead/template-resolver';

const EXACT_VERSION = /^v?\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/;

runApp(
  extendController(templateResolver, ServiceTemplate, (stock) => ({
    ...stock,
    reconcile(template, pass) {
      const { chartName, chartVersion, chartSpec } = template.spec.helm ?? {};
      if ((chartName || chartSpec) && !EXACT_VERSION.test(chartVersion ?? chartSpec?.version ?? '')) {
        throw stall(
          'VersionNotPinned',
          'this fleet takes only exact versions. Set spec.helm.chartVersion or chartSpec.version to one such as 1.2.3.',
        );
      }
      return stock.reconcile(template, pass);
    },
  })),
);
