import { anything, boolean, choice, integer, list, object, optional, string, strings } from '../../schema/field.ts';
import type { Field, ValueOf } from '../../schema/field.ts';
import { checkLists } from '../sveltos/check.ts';
import { serviceOptions } from '../sveltos/helm-options.ts';
import { driftExclusions, SYNC_MODES } from '../sveltos/profile-spec.ts';
import { templateResourceRefs } from '../sveltos/template-resource.ts';
import { serviceLayers, serviceOverrides } from './service-layers.ts';

const template = string(
  'The name of a ServiceTemplate in this namespace, or in the system one for a MultiClusterService.',
  { minLength: 1, maxLength: 253 },
);

const settings = {
  name: optional(string("The name of the Helm release; by default the template's.", { minLength: 1, maxLength: 253 })),
  namespace: optional(
    string(
      "The namespace of the release on the cluster; by default the release's name. If it is set, a kustomization's " +
        'objects all go there. Plain manifests keep their own.',
    ),
  ),
  ...serviceLayers,
  options: optional(serviceOptions),
  driftExclusions: optional(driftExclusions),
  ...checkLists,
  dependsOn: optional(
    list(
      'Services of this object that must be healthy first, and that are removed after this one.',
      anything('The release of another service, as NAME, NAMESPACE/NAME or {name, namespace}.'),
    ),
  ),
  disable: optional(boolean('Leave the service out, which uninstalls it.')),
  install: optional(boolean('The opposite of `disable`; true by default.')),
  config: optional(
    object(
      'Settings of the release. Values for the chart go in `values`.',
      {
        releaseName: optional(string('Another spelling of `name`.')),
        releaseNamespace: optional(string('Another spelling of `namespace`.')),
        createNamespace: optional(boolean("Create the release's namespace if it is missing; true by default.")),
      },
      // Chart values put here by mistake must be reported, where pruning would install the chart without them.
      { 'x-kubernetes-preserve-unknown-fields': true },
    ),
  ),
};

const ONE_ADD_ON = 'One add-on, which becomes one Helm release.';
const ALL_ADD_ONS = 'The add-ons, in the order of installation. Removing one uninstalls it.';

const entry = object(ONE_ADD_ON, { template, ...settings });
const fleetEntry = object(ONE_ADD_ON, { template, ...settings, overrides: optional(serviceOverrides) });
const earlierEntry = object(ONE_ADD_ON, { serviceTemplate: template, ...settings });

export type ServiceEntry = ValueOf<typeof fleetEntry>;
export const fleetServices: Field<ServiceEntry[]> = list(ALL_ADD_ONS, fleetEntry);
export const earlierServiceEntry: Field<ValueOf<typeof earlierEntry>> = earlierEntry;

const shared = {
  services: optional(list(ALL_ADD_ONS, entry)),
  templateResourceRefs: optional(templateResourceRefs),
  servicesPriority: optional(
    integer('When several objects want the same release on the cluster, the highest priority gets it.', {
      format: 'int32',
      default: 100,
      minimum: 1,
      maximum: 2147483646,
    }),
  ),
  syncMode: optional(choice(SYNC_MODES, ['OneTime', 'Continuous', 'ContinuousWithDriftDetection'], 'Continuous')),
  stopOnConflict: optional(boolean('Skip later services when another object holds a release.', { default: false })),
  dryRun: optional(boolean('Report what would change on a cluster, and change nothing there.')),
};

const facts = {
  name: optional(string('The name of the release.')),
  namespace: optional(string('The namespace of the release.')),
  template: optional(string('The ServiceTemplate that the service names.')),
  availableUpgrades: optional(strings('The templates that a ServiceTemplateChain lets this service move to.')),
};

const state = choice('Deployed means that all is as the current spec asks. For the others, see `message`.', [
  'Pending',
  'Deployed',
  'Failed',
  'Conflict',
  'Removing',
  'Unreachable',
  'Held',
]);

const health = {
  health: optional(
    choice('How its workloads and checks stand now, as opposed to when it was deployed.', [
      'Healthy',
      'Degraded',
      'Unknown',
    ]),
  ),
  healthMessage: optional(string('The workload and the cause, unless it is Healthy.')),
};

/** What a ManagedCluster and a MultiClusterService both declare, and both report. */
export const serviceSettings: typeof shared = shared;
export const serviceFacts: typeof facts = facts;
export const serviceHealth: typeof health = health;
export const serviceState: typeof state = state;
