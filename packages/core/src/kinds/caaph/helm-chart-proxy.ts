import { defineKind, type DefinedKind, type Resource } from '../../schema/define-kind.ts';
import { boolean, choice, described, integer, list, object, optional } from '../../schema/field.ts';
import { string, unsupported, type Field, type ValueOf } from '../../schema/field.ts';
import { conditions, observedGeneration, readyColumns } from '../conditions.ts';
import { labelSelector, objectReference, type SecretReference } from '../references.ts';

function ownSecret(description: string): Field<SecretReference> {
  return object(description, {
    name: optional(string('The name of the Secret.')),
    namespace: optional(string('Its namespace, which must be that of this object.')),
  });
}

const install = object('Options for the first install of the release.', {
  createNamespace: optional(boolean("Create the release's namespace if it is missing.", { default: true })),
  includeCRDs: optional(boolean("Makes no difference, as in Helm: only `skipCRDs` leaves out the chart's crds/.")),
});

const upgrade = object('Options for upgrades of the release.', {
  maxHistory: optional(integer('How many revisions to keep; 0 keeps all.', { default: 10 })),
  force: optional(boolean('Replace objects instead of patching them.')),
  resetValues: optional(boolean("Start from the chart's values, whatever the two options for reuse say.")),
  reuseValues: optional(boolean("Lay the values over all those of the last revision, its chart's included.")),
  resetThenReuseValues: optional(boolean("Start from the chart's values, then the last revision's, then these.")),
  cleanupOnFail: optional(boolean('Delete the objects that a failed upgrade created.')),
  recreate: unsupported(boolean("Restart the release's pods.")),
});

const uninstall = object('Options for removing the release.', {
  keepHistory: optional(boolean("Keep the release's records.")),
  description: unsupported(string('The text that `helm history` shows for the removal.')),
});

const options = object('How Helm is run.', {
  wait: optional(boolean('Count the release as deployed only once its workloads are ready.')),
  waitForJobs: optional(boolean('With `wait`, also wait for Jobs to complete.')),
  atomic: optional(boolean('Undo an install or upgrade that fails. Implies `wait`.')),
  timeout: optional(string('How long hooks and waiting may take, as a duration; 10m by default.')),
  skipCRDs: optional(boolean("Leave out the chart's crds/ folder.")),
  disableHooks: optional(boolean('Run no hooks at all.')),
  takeOwnership: optional(boolean('Adopt objects that exist already and belong to no release, or to another.')),
  options: optional(boolean('Render the notes of subcharts too.')),
  disableOpenAPIValidation: optional(
    boolean('Leave the checking of rendered objects to the API server, as Beachhead always does.'),
  ),
  enableClientCache: optional(
    boolean('Reuse what was pulled from the registry, as Beachhead always does.', { default: false }),
  ),
  dependencyUpdate: optional(boolean('Changes nothing, as a packaged chart contains its dependencies.')),
  install: optional(install),
  upgrade: optional(upgrade),
  uninstall: optional(uninstall),
});

const spec = object(
  'One chart, and the clusters of this namespace that should run it.',
  {
    clusterSelector: described('Selects clusters of this namespace. An empty selector selects all.', labelSelector),
    repoURL: string('The address of the repository, without the chart name: https://, http:// or oci://.'),
    chartName: string('The name of the chart in the repository.'),
    version: optional(string('An exact version or a range. Left out, it is the newest stable one, kept current.')),
    releaseName: optional(string("The name of the release; by default this object's name and a fixed suffix.")),
    namespace: optional(string('The namespace of the release on each cluster; `default` if left out.')),
    valuesTemplate: optional(
      string('Values as YAML text, which may be a Go template over `.Cluster`, `.ControlPlane` and `.InfraCluster`.'),
    ),
    reconcileStrategy: optional(
      choice(
        'Continuous follows changes. InstallOnce never upgrades or uninstalls what it has installed. It is immutable.',
        ['', 'InstallOnce', 'Continuous'],
        'Continuous',
      ),
    ),
    options: optional(options),
    credentials: optional(
      object('The login for the repository.', {
        secret: ownSecret('A Secret that holds a Docker config.'),
        key: optional(string('The key that holds it; `config.json` if left out.')),
      }),
    ),
    tlsConfig: optional(
      object("How the repository's certificate is checked.", {
        caSecret: optional(ownSecret('A Secret whose `ca.crt` is a CA to trust.')),
        insecureSkipTLSVerify: unsupported(boolean('Accept the certificate unchecked.')),
      }),
    ),
  },
  {
    'x-kubernetes-validations': [
      {
        rule: "(self.reconcileStrategy == 'InstallOnce') == (oldSelf.reconcileStrategy == 'InstallOnce')",
        message: 'reconcileStrategy cannot be changed. Create another HelmChartProxy',
      },
    ],
  },
);

const status = object('How the chart stands on the selected clusters.', {
  observedGeneration: optional(observedGeneration),
  conditions: optional(conditions),
  matchingClusters: optional(list('The selected clusters, or the first 100 of them.', objectReference)),
});

export type HelmChartProxy = Resource<ValueOf<typeof spec>, ValueOf<typeof status>>;

export const HelmChartProxy: DefinedKind<HelmChartProxy> = defineKind({
  apiVersion: 'addons.cluster.x-k8s.io/v1alpha1',
  kind: 'HelmChartProxy',
  plural: 'helmchartproxies',
  shortNames: ['hcp'],
  // `clusterctl move` looks only at CRDs with the first, and takes objects that no Cluster owns only for the second.
  labels: { 'clusterctl.cluster.x-k8s.io': '', 'clusterctl.cluster.x-k8s.io/move-hierarchy': 'true' },
  namespaced: true,
  description: 'A Helm chart for the clusters of one namespace, with values worked out for each.',
  columns: [{ name: 'Chart', jsonPath: '.spec.chartName' }, ...readyColumns],
  spec,
  status,
});
