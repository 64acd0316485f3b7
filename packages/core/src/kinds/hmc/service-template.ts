import { defineKind, type DefinedKind, type PrinterColumn, type Resource } from '../../schema/define-kind.ts';
import {
  anything,
  boolean,
  choice,
  delegated,
  described,
  integer,
  object,
  optional,
  string,
  strings,
  type ValueOf,
} from '../../schema/field.ts';
import { conditions, observedGeneration } from '../conditions.ts';
import { helmChartSpec } from '../sources/helm-chart.ts';
import { artifact } from '../sources/source.ts';
import { templateSource } from './template-source.ts';

const chartRef = object('A HelmChart, or an OCIRepository that holds a chart, that exists already.', {
  apiVersion: optional(string('The group and version of the object.')),
  kind: choice('The kind of the object.', ['HelmChart', 'OCIRepository']),
  name: string('The name of the object.', { minLength: 1, maxLength: 253 }),
  namespace: optional(string('The namespace of the object.', { minLength: 1, maxLength: 63 })),
});

const helm = object(
  'The chart, given as exactly one of `chartName`, `chartSpec` and `chartRef`. It is empty if there is none.',
  {
    chartName: optional(
      string(
        'A chart of the default HelmRepository: the one in this namespace, else the one in the system namespace.',
        {
          minLength: 1,
        },
      ),
    ),
    chartVersion: optional(string('The version or range for `chartName`; by default the newest stable version.')),
    chartSpec: optional(delegated(described('The spec of a HelmChart to make for this template.', helmChartSpec))),
    chartRef: optional(chartRef),
  },
  {
    // Programs that know of charts alone find the field on every template.
    default: {},
    'x-kubernetes-validations': [
      {
        rule: 'size([has(self.chartName), has(self.chartSpec), has(self.chartRef)].filter(given, given)) <= 1',
        message: 'set exactly one of chartName, chartSpec and chartRef',
      },
      {
        rule: '!has(self.chartVersion) || has(self.chartName)',
        message: 'chartVersion goes with chartName; with chartSpec, set chartSpec.version',
      },
    ],
  },
);

const spec = object(
  'What the template stands for: exactly one of `helm`, `resources` and `kustomize`.',
  {
    helm,
    resources: optional(described('Plain manifests, in place of a chart.', templateSource)),
    kustomize: optional(described('A kustomization, in place of a chart.', templateSource)),
    k8sConstraint: optional(
      string('The Kubernetes versions that the chart is for, as a range. A cluster outside it keeps what it has.'),
    ),
    providers: optional(strings('The Cluster API providers that the chart is for. They are published in the status.')),
  },
  {
    'x-kubernetes-validations': [
      {
        rule:
          '[has(self.helm.chartName) || has(self.helm.chartSpec) || has(self.helm.chartRef), has(self.resources), ' +
          'has(self.kustomize)].exists_one(given, given)',
        message: 'set exactly one of helm.chartName, helm.chartSpec, helm.chartRef, resources and kustomize',
      },
    ],
  },
);

const findings = {
  observedGeneration: optional(observedGeneration),
  conditions: optional(conditions),
  valid: optional(boolean('Whether the chart or the source was fetched and can be installed.')),
  validationError: optional(string('Why the template is not valid, and the fix.')),
  chartRef: optional(described('The HelmChart that the template resolves to.', chartRef)),
  chartVersion: optional(string('The exact version of the chart.')),
  sourceStatus: optional(
    object('The source that the template resolves to, unless that is a HelmChart.', {
      kind: string('The kind of the source.'),
      name: string('The name of the source.'),
      namespace: string('The namespace of the source.'),
      artifact: optional(artifact),
    }),
  ),
  description: optional(string("The chart's description.")),
  config: optional(anything("The chart's default values, unless they are too large to store.")),
  k8sConstraint: optional(
    string("`spec.k8sConstraint`, or else the chart's annotation k8s-version-constraint of this API group."),
  ),
  usedBy: optional(
    object('The objects that have releases from this template. It cannot be deleted until there is none.', {
      count: integer('How many there are.'),
      objects: strings('The kind and name of the first ten.'),
    }),
  ),
};

/** What the templates of both groups report. */
export const templateFindings: typeof findings = findings;
export const templateColumns: PrinterColumn[] = [
  { name: 'Valid', type: 'boolean', jsonPath: '.status.valid' },
  { name: 'Version', jsonPath: '.status.chartVersion' },
  { name: 'Users', type: 'integer', jsonPath: '.status.usedBy.count' },
  { name: 'Error', jsonPath: '.status.validationError' },
  { name: 'Description', jsonPath: '.status.description', priority: 1 },
];

const status = object('Whether the template can be used, and what its chart says of itself.', {
  ...findings,
  providers: optional(strings("`spec.providers`, or else the chart's cluster.x-k8s.io/provider annotation.")),
});

export type ServiceTemplate = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const ServiceTemplate: DefinedKind<ServiceTemplate> = defineKind({
  apiVersion: 'hmc.mirantis.com/v1alpha1',
  kind: 'ServiceTemplate',
  plural: 'servicetemplates',
  shortNames: ['svctmpl'],
  namespaced: true,
  description: 'An add-on that the clusters of this namespace may list: a chart, plain manifests or a kustomization.',
  columns: templateColumns,
  spec,
  status,
});
