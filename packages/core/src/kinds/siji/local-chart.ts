import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { anyObject, boolean, integer, list, object, optional, string, strings } from '../../schema/field.ts';
import type { ValueOf } from '../../schema/field.ts';
import { conditions, observedGeneration, readyColumns } from '../conditions.ts';
import { localReference } from '../references.ts';

const instead = (name: string): string => `Under a CRD without this field, use the annotation beachhead.dev/${name}.`;

const spec = object('The chart, and its values. The release has the name and namespace of this object.', {
  chart: object('Where the chart comes from.', {
    path: string('The http:// or https:// URL of a chart archive, or an oci:// reference.', { minLength: 1 }),
    version: optional(
      string(`For an oci:// path without a tag, a version or a range; else the newest. ${instead('chart-version')}`),
    ),
    username: optional(string('The user to log in as.')),
    password: optional(string('The password. Whoever can read this object sees it, so prefer `secretRef`.')),
    secretRef: optional(
      localReference(`A Secret with \`username\` and \`password\`, or a Docker config. ${instead('chart-secret')}`),
    ),
    certSecretRef: optional(
      localReference(`A Secret with \`ca.crt\`, or \`tls.crt\` and \`tls.key\`. ${instead('chart-cert-secret')}`),
    ),
    plainHTTP: optional(boolean(`Speak HTTP to an oci:// registry, not HTTPS. ${instead('chart-plain-http')}`)),
  }),
  values: optional(anyObject("Laid over the chart's own values.")),
});

const status = object('What is installed, and how it is doing.', {
  observedGeneration: optional(observedGeneration),
  conditions: optional(conditions),
  chart: optional(
    object('The chart that was last applied in full.', {
      name: string('Its name.'),
      version: string('Its version.'),
      digest: string('The digest of its archive.'),
    }),
  ),
  objects: optional(integer('How many objects it came to.')),
  skippedHooks: optional(
    list(
      'The first 20 of its hooks. Hooks are never run.',
      object('One hook.', {
        kind: string('The kind of its object.'),
        name: string('The name of its object.'),
        events: strings('When Helm would have run it.'),
      }),
    ),
  ),
  skippedHookCount: optional(integer('How many hooks it has in all.')),
  hiddenLookups: optional(
    strings("The first 20 things that it looked up and was not shown, as they are not this HelmChart's."),
  ),
});

export type LocalChart = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

/** Its kind is `HelmChart`, like Flux's. */
export const LocalChart: DefinedKind<LocalChart> = defineKind({
  apiVersion: 'app.siji.io/v1',
  kind: 'HelmChart',
  plural: 'helmcharts',
  namespaced: true,
  state: 'annotation',
  shortNames: ['localchart', 'localcharts'],
  description: 'A chart whose objects chart-operator keeps on this very cluster, without a Helm release.',
  columns: [
    { name: 'Chart', jsonPath: '.status.chart.name' },
    { name: 'Version', jsonPath: '.status.chart.version' },
    ...readyColumns,
  ],
  spec,
  status,
});

/** What a HelmChart has installed. It is in the status, and is the `details` of `stateOf` under any CRD. */
export type LocalChartDetails = Omit<ValueOf<typeof status>, 'observedGeneration' | 'conditions'>;

/** Helm's limit, which binds the name of a `LocalChart`. */
export const LONGEST_RELEASE_NAME = 53;

/** `spec.chart`, with each field that it lacks taken from its annotation. */
export function chartLocationOf({ spec: { chart }, metadata }: LocalChart): LocalChart['spec']['chart'] {
  const annotation = (name: string): string | undefined => metadata.annotations?.[`beachhead.dev/chart-${name}`];
  const reference = (name?: string): { name: string } | undefined => (name ? { name } : undefined);
  return {
    ...chart,
    version: chart.version ?? annotation('version'),
    secretRef: chart.secretRef ?? reference(annotation('secret')),
    certSecretRef: chart.certSecretRef ?? reference(annotation('cert-secret')),
    plainHTTP: chart.plainHTTP ?? annotation('plain-http') === 'true',
  };
}

/** The field of `spec.chart` that makes its login unusable: `secretRef` beside an inline login, or `password` alone. */
export function loginFaultOf(chart: LocalChart): 'secretRef' | 'password' | undefined {
  const { username, password, secretRef } = chartLocationOf(chart);
  if (secretRef && (username || password)) return 'secretRef';
  return password && !username ? 'password' : undefined;
}
