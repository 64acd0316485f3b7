import type { KubeObject } from '../../api/object.ts';
import { defineKind, type DefinedKind } from '../../schema/define-kind.ts';
import {
  anyObject,
  anyObjects,
  base64,
  boolean,
  choice,
  integer,
  object,
  optional,
  string,
  stringMap,
  time,
  unsupported,
  type ValueOf,
} from '../../schema/field.ts';
import { conditions, observedGeneration } from '../conditions.ts';

const spec = object('How to reach the cluster.', {
  kubeconfigName: optional(
    string('The Secret in this namespace that holds the kubeconfig; by default <name>-sveltos-kubeconfig.'),
  ),
  kubeconfigKeyName: optional(string('The key of the kubeconfig in that Secret, if it has several.')),
  paused: optional(boolean('Change nothing on the cluster while this is set.')),
  consecutiveFailureThreshold: optional(
    integer('How many checks in a row must fail before the connection counts as Down.', { default: 3 }),
  ),
  data: optional(stringMap('Facts of your own about the cluster.')),
  pullMode: optional(
    boolean('An agent in the cluster fetches its work from the hub, which needs no kubeconfig.', { default: false }),
  ),
  activeWindow: optional(
    object('When changes may begin. The times are in UTC, unless the annotation beachhead.dev/window names a zone.', {
      from: string('When the window opens, as a cron expression of five fields.', { minLength: 1 }),
      to: string('When it closes, in the same form.', { minLength: 1 }),
    }),
  ),
  tokenRequestRenewalOption: unsupported(anyObject("Renew the kubeconfig's token at intervals.")),
  workloadIdentity: unsupported(anyObject("Log in with a cloud's own identity instead of a kubeconfig.")),
  readinessChecks: unsupported(anyObjects('Checks that must pass before the cluster is ready.')),
  livenessChecks: unsupported(anyObjects('Checks that must keep passing for the cluster to be healthy.')),
});

const status = object('What the last check of the cluster found.', {
  observedGeneration: optional(observedGeneration),
  conditions: optional(conditions),
  ready: optional(boolean('Whether the cluster can be given releases.')),
  version: optional(string('The Kubernetes version of the cluster.')),
  connectionStatus: optional(choice('Whether the API server answers.', ['Healthy', 'Down'])),
  connectionFailures: optional(integer('How many checks in a row have failed.', { default: 0 })),
  failureMessage: optional(string('Why the last check failed, and the fix.')),
  agentLastReportTime: optional(
    time('In pull mode, when the agent last had news, to within five minutes, or when it was last seen.'),
  ),
  lastReconciledTokenRequestAt: optional(string('When the token was last renewed.')),
  activeWindowHash: optional(base64('A digest of the active window that the next two times come from.')),
  nextPause: optional(time('When the active window next closes.')),
  nextUnpause: optional(time('When the active window next opens.')),
});

/** Upstream's CRD stores one that has no spec as it is, where ours fills in an empty spec. */
export interface SveltosCluster extends KubeObject {
  spec?: ValueOf<typeof spec>;
  status?: ValueOf<typeof status>;
}

export const SveltosCluster: DefinedKind<SveltosCluster> = defineKind({
  apiVersion: 'lib.projectsveltos.io/v1beta1',
  kind: 'SveltosCluster',
  plural: 'sveltosclusters',
  namespaced: true,
  state: 'annotation',
  description: 'Registers a cluster with the fleet, by way of a kubeconfig in a Secret or of an agent.',
  columns: [
    { name: 'Ready', type: 'boolean', jsonPath: '.status.ready' },
    { name: 'Version', jsonPath: '.status.version' },
    { name: 'Connection', jsonPath: '.status.connectionStatus' },
    { name: 'Failure', jsonPath: '.status.failureMessage' },
  ],
  spec,
  status,
});
