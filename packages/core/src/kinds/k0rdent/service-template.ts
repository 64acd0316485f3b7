import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { choice, delegated, derived, described, object, optional, string, type ValueOf } from '../../schema/field.ts';
import { templateColumns, templateFindings } from '../hmc/service-template.ts';
import { exactlyOneOf, templateSource } from '../hmc/template-source.ts';
import { helmChartSpec, type HelmChartSpec } from '../sources/helm-chart.ts';
import { immutable, K0RDENT_API, k0rdentHelmOptions } from './api.ts';

type ChartSpec = Partial<HelmChartSpec> & Pick<HelmChartSpec, 'chart'>;

const chartSpec = described(
  'The spec of a HelmChart to make for this template. By default `sourceRef` is the HelmRepository kcm-templates, ' +
    'and `interval` is 10m.',
  derived<ChartSpec>(helmChartSpec, (schema) => ({ ...schema, required: ['chart'] })),
);

const chartRef = object('A HelmChart, or an OCIRepository that holds a chart, that exists already.', {
  apiVersion: optional(string('The group and version of the object.')),
  kind: choice('The kind of the object. ExternalArtifact is not implemented.', [
    'HelmChart',
    'OCIRepository',
    'ExternalArtifact',
  ]),
  name: string('The name of the object.', { minLength: 1, maxLength: 253 }),
  namespace: optional(
    string('By default the template\'s. In another, the object needs the label beachhead.dev/shared: "true".'),
  ),
});

const helm = object(
  'The chart, given as exactly one of `chartSpec`, `chartRef` and `chartSource`.',
  {
    chartSpec: optional(delegated(chartSpec)),
    chartRef: optional(chartRef),
    chartSource: optional(described('A GitRepository, Bucket or OCIRepository that has the chart.', templateSource)),
  },
  exactlyOneOf('chartSpec', 'chartRef', 'chartSource'),
);

const spec = object(
  'What the template stands for: exactly one of `helm`, `resources` and `kustomize`. It cannot be changed.',
  {
    helm: optional(helm),
    resources: optional(described('Plain manifests, in place of a chart.', templateSource)),
    kustomize: optional(described('A kustomization, in place of a chart.', templateSource)),
    version: optional(string("The add-on's version, for chains and statuses; by default the chart's, or the name.")),
    k8sConstraint: optional(
      string('The Kubernetes versions that the add-on is for, as a range. A cluster outside it keeps what it has.'),
    ),
    helmOptions: optional(described('Options for each service that does not set them itself.', k0rdentHelmOptions)),
  },
  immutable(exactlyOneOf('helm', 'resources', 'kustomize'), 'make a template with another name'),
);

const status = object('Whether the template can be used, and what its chart says of itself.', templateFindings);

export type K0rdentServiceTemplate = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const K0rdentServiceTemplate: DefinedKind<K0rdentServiceTemplate> = defineKind({
  ...K0RDENT_API,
  kind: 'ServiceTemplate',
  plural: 'servicetemplates',
  shortNames: ['svctmpl'],
  namespaced: true,
  description: 'One version of an add-on, for the clusters of this namespace: a chart, manifests or a kustomization.',
  columns: templateColumns,
  spec,
  status,
});
