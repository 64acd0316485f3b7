import { choice, list, object, optional, string, time, type ValueOf } from '../../schema/field.ts';
import { conditions, observedGeneration } from '../conditions.ts';

const identity = {
  name: string('The name of the release.'),
  namespace: string('The namespace of the release.'),
  template: string('The ServiceTemplate that it is made from now.'),
};

const state = object('How one service stands. For a fleet, it is the worst of any cluster.', {
  ...identity,
  type: choice('What the template holds.', ['Helm', 'Kustomize', 'Resource']),
  version: optional(string('The version of the chart that runs, or else of the template.')),
  state: choice('Pending means that it is held back or its cluster does not answer.', [
    'Deployed',
    'Provisioning',
    'Failed',
    'Pending',
    'Deleting',
    'Deleted',
  ]),
  failureMessage: optional(string('Why it is Failed or Pending, and the fix.')),
  lastStateTransitionTime: time('When `state` last changed.'),
});

const step = object('One step.', {
  name: string('The ServiceTemplate.'),
  version: optional(string('Its version.')),
});

const paths = object('Where one service can go by its chain.', {
  ...identity,
  availableUpgrades: optional(
    list(
      'One path for each template within reach.',
      object('A path.', { versions: optional(list('Its steps.', step)) }),
    ),
  ),
});

export type K0rdentServiceState = ValueOf<typeof state>;

const fields = {
  observedGeneration: optional(observedGeneration),
  conditions: optional(conditions),
  services: optional(list('The enabled services, then the releases that are still being removed.', state)),
  servicesUpgradePaths: optional(list('The services that name a chain.', paths)),
  profile: optional(string('The name of the ClusterProfile that is generated from this object.')),
};

/** What a ClusterDeployment and a MultiClusterService both report. */
export const servicesStatus: typeof fields = fields;
