import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import {
  boolean,
  choice,
  object,
  optional,
  string,
  strings,
  unsupported,
  type Field,
  type ValueOf,
} from '../../schema/field.ts';
import { readyColumns } from '../conditions.ts';
import { accessFrom, interval, lastHandledReconcileAt, SOURCE_API, sourceStatus, verifyFields } from './source.ts';

const spec = object('Which chart to fetch, and from where.', {
  chart: string('The name of the chart in a HelmRepository, or the path of its folder or archive in any other source.'),
  version: optional(
    string('For a HelmRepository: an exact version, or a range such as ^2.0.0. `*` is the newest stable version.', {
      default: '*',
    }),
  ),
  sourceRef: object('The source that has the chart, in this namespace.', {
    apiVersion: optional(string('The group and version of the source.')),
    kind: choice('The kind of the source.', ['HelmRepository', 'GitRepository', 'Bucket']),
    name: string('The name of the source.'),
  }),
  interval: interval('How often to look for a newer version that fits.'),
  suspend: optional(boolean('Stop looking for the chart. The stored archive stays.')),
  reconcileStrategy: optional(
    choice(
      'What makes a new archive: a new chart version, or any new revision of a GitRepository or Bucket.',
      ['ChartVersion', 'Revision'],
      'ChartVersion',
    ),
  ),
  valuesFiles: optional(
    strings(
      "Files to merge, in order, in place of the chart's values.yaml. Paths start at the root of a GitRepository or Bucket, or else of the chart.",
    ),
  ),
  valuesFile: optional(string('The form of `valuesFiles` that v1beta2 had, for one file. It is merged first.')),
  ignoreMissingValuesFiles: optional(boolean('Skip those of `valuesFiles` that do not exist.')),
  verify: optional(object("Check the chart's signature before storing it. Only for an OCI registry.", verifyFields)),
  accessFrom: unsupported(accessFrom),
});

const status = sourceStatus({
  url: optional(string('An address that always gives the newest stored archive.')),
  observedChartName: optional(string('The name that the stored chart gives itself.')),
  observedSourceArtifactRevision: optional(string('The revision of the source that the chart was found in.')),
  observedValuesFiles: optional(strings('The values files that were merged into the stored chart.')),
  lastHandledReconcileAt: optional(lastHandledReconcileAt),
});

export type HelmChartSpec = ValueOf<typeof spec>;
export const helmChartSpec: Field<HelmChartSpec> = spec;

export type HelmChart = Resource<HelmChartSpec, ValueOf<typeof status>>;

export const HelmChart: DefinedKind<HelmChart> = defineKind({
  ...SOURCE_API,
  kind: 'HelmChart',
  plural: 'helmcharts',
  shortNames: ['hc'],
  description: 'One chart from a source, downloaded once and served to the fleet as an archive with a digest.',
  columns: [
    { name: 'Chart', jsonPath: '.spec.chart' },
    { name: 'Version', jsonPath: '.spec.version' },
    { name: 'Source Kind', jsonPath: '.spec.sourceRef.kind', priority: 1 },
    { name: 'Source Name', jsonPath: '.spec.sourceRef.name' },
    ...readyColumns,
  ],
  spec,
  status,
});
