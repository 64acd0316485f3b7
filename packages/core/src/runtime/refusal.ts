import { stall, type Failure } from '../api/failure.ts';

const RESTART =
  "Put a checksum of the configuration in the Pod's annotations, or deploy a controller such as Reloader.";

const QUERY_IN_A_JOB = 'Query the metrics in a Job, as a Helm hook or a chart test, and let that fail.';
const JOIN_BY_AGENT = 'Join the cluster in pull mode, where the hub needs no login for it.';
const LOGIN_BY_SECRET = 'Put a token or keys for it in a Secret, and name that in secretRef.';

/** By the end of a field's path, what does the same job. */
const INSTEAD: Record<string, string> = {
  setRefs: 'Label the clusters and use clusterSelector, or name them in clusterRefs.',
  reloader: RESTART,
  reload: RESTART,
  'kind ExternalArtifact': 'Refer to a HelmChart or an OCIRepository.',
  remoteURL: 'Put the files in a GitRepository, a Bucket or a ConfigMap, and name that.',
  jobCheck: 'Deploy the Job with the profile, as a Helm hook or in policyRefs, and check its status with evaluateCEL.',
  metricSource: QUERY_IN_A_JOB,
  metricQueries: QUERY_IN_A_JOB,
  'upgradeOptions.recreate': "To restart Pods, put a checksum of their configuration in the Pod's annotations.",
  tokenRequestRenewalOption: JOIN_BY_AGENT,
  workloadIdentity: JOIN_BY_AGENT,
  readinessChecks: "Put the checks in a profile's preDeployChecks.",
  livenessChecks: "Put the checks in a profile's validateHealths.",
  'deploymentType Local': 'Register the hub as a cluster, and give it a profile of its own.',
  'upgrade.recreate': "To restart Pods, put a checksum of their configuration in the Pod's annotations.",
  'uninstall.description': 'Keep the reason in your commit. With keepHistory, helm history still shows the removal.',
  'tlsConfig.insecureSkipTLSVerify':
    "Put the server's certificate or its CA in a Secret, and name that in tlsConfig.caSecret.",
  provider: LOGIN_BY_SECRET,
  serviceAccountName: LOGIN_BY_SECRET,
  sts: LOGIN_BY_SECRET,
  accessFrom: 'To let other namespaces use a source, label it beachhead.dev/shared=true.',
  verify:
    'Pin a commit that you have verified in ref.commit, or publish the files as a signed OCI artifact and verify that.',
  include: 'Make the other repository a submodule and set recurseSubmodules, or give it a GitRepository of its own.',
  gitImplementation: 'Beachhead runs git itself, which serves every host that either library does.',
  'io/subresources': "Write an object's status from a Job that is deployed with it.",
};

/** Each field is a path, which may be followed by ` of KIND NAME`. */
export function refusalOf(fields: readonly string[]): Failure {
  const pronoun = fields.length === 1 ? 'it' : 'them';
  const advice = Object.entries(INSTEAD)
    .filter(([ending]) => fields.some((field) => field.replace(/ of .*/, '').endsWith(`.${ending}`)))
    .map(([, text]) => ` ${text}`);
  return stall(
    'UnsupportedField',
    `Beachhead does not implement ${fields.join(', ')}. Remove ${pronoun} to go on.${[...new Set(advice)].join('')}`,
  );
}
