import { anything, boolean, choice, described, integer, list, object, optional, string } from '../../schema/field.ts';
import { unsupported, type Field, type ValueOf } from '../../schema/field.ts';
import { serviceLayers, serviceOverrides } from '../hmc/service-layers.ts';
import { checkLists } from '../sveltos/check.ts';
import { policyRef } from '../sveltos/object-sources.ts';
import { objectTarget, patch } from '../sveltos/patch.ts';
import { driftExclusions, SYNC_MODES } from '../sveltos/profile-spec.ts';
import { templateResourceRefs } from '../sveltos/template-resource.ts';
import { k0rdentHelmOptions } from './api.ts';

/** The fields of a service that k0rdent's own CRDs lack. */
const additions = {
  patches: serviceLayers.patches,
  driftExclusions: optional(driftExclusions),
  ...checkLists,
  overrides: optional(serviceOverrides),
};

const extras = object("One service's part of the annotation beachhead.dev/services.", additions);

export type ServiceAdditions = ValueOf<typeof extras>;
export const serviceAdditions: Field<ServiceAdditions> = extras;

const dependency = object('Another service of this list.', {
  name: string('Its name.'),
  namespace: optional(string('Its namespace; by default `default`.')),
});

const service = object('One add-on, which becomes one Helm release.', {
  name: string('The name of the release.', { minLength: 1, maxLength: 253 }),
  namespace: optional(string('The namespace of the release on the cluster.', { default: 'default' })),
  template: string("A ServiceTemplate of the cluster's namespace.", { minLength: 1, maxLength: 253 }),
  templateChain: optional(string('A ServiceTemplateChain of that namespace, whose steps an upgrade takes one by one.')),
  version: optional(string("The version to run: the template's own, or one that an upgrade of the chain leads to.")),
  values: optional(string('Values for the chart, as YAML text, which may be a Go template over `.Cluster`.')),
  valuesFrom: serviceLayers.valuesFrom,
  dependsOn: optional(list('Services that must be deployed and healthy first.', dependency)),
  disable: optional(boolean('Stop handling the service. A release that is installed stays as it is.')),
  helmAction: optional(
    choice('Whether the release should be present, as by default, or not.', ['Install', 'Uninstall']),
  ),
  helmOptions: optional(described("How Helm is run. Each option replaces the template's.", k0rdentHelmOptions)),
  ...additions,
});

const settings = {
  priority: optional(
    integer('When several objects want the same release on a cluster, the highest priority gets it.', {
      format: 'int32',
      default: 100,
      minimum: 1,
      maximum: 2147483646,
    }),
  ),
  stopOnConflict: optional(boolean('Skip later services when another object holds a release.', { default: false })),
  continueOnError: optional(boolean('Go on to later services when one fails.', { default: false })),
  syncMode: optional(
    choice(
      `${SYNC_MODES} DryRun changes nothing, and reports what it would do.`,
      ['OneTime', 'Continuous', 'ContinuousWithDriftDetection', 'DryRun'],
      'Continuous',
    ),
  ),
  templateResourceRefs: optional(templateResourceRefs),
  policyRefs: optional(list('Sources of plain objects to deploy beside the services.', policyRef)),
  driftExclusions: optional(driftExclusions),
  driftIgnore: optional(list('Objects that drift repair leaves alone altogether.', objectTarget)),
};

const RELOAD = 'Restart workloads when a ConfigMap or Secret they mount changes.';

const config = object('What `provider.config` may hold.', {
  ...settings,
  reloader: unsupported(boolean(RELOAD)),
  patches: optional(list('Changes to the objects of every service.', patch)),
  stopMatchingBehavior: optional(
    choice('Whether releases stay when a cluster is deselected or this object is deleted.', [
      'WithdrawPolicies',
      'LeavePolicies',
    ]),
  ),
  maxConsecutiveFailures: optional(integer('Stop trying after this many failures in a row.')),
});

export type ProviderConfig = ValueOf<typeof config>;
export const providerConfig: Field<ProviderConfig> = config;

const provider = object('Who deploys the services, and how.', {
  name: optional(string('ksm-projectsveltos is the only provider.')),
  selfManagement: optional(
    boolean(
      'On a MultiClusterService: deploy to the hub too, which is the SveltosCluster mgmt/mgmt, with the templates ' +
        'of the system namespace.',
    ),
  ),
  config: optional(
    anything(
      'The place for the fields beside `services`, once this or `name` is set. It also takes `patches`, ' +
        '`stopMatchingBehavior` and `maxConsecutiveFailures`.',
    ),
  ),
});

const spec = object('The add-ons, and how they are deployed.', {
  services: optional(
    list('The add-ons, in the order of installation. Removing one uninstalls it.', service, {
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['name', 'namespace'],
    }),
  ),
  provider: optional(provider),
  ...settings,
  reload: unsupported(boolean(RELOAD)),
});

export type ServiceSpec = ValueOf<typeof spec>;
export const serviceSpec: Field<ServiceSpec> = spec;
