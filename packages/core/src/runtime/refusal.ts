import { stall, type Failure } from './failure.ts';

const RESTART =
  "Put a checksum of the configuration in the Pod's annotations, or deploy a controller such as Reloader.";

/** By the end of a field's path, what does the same job. */
const INSTEAD: Record<string, string> = {
  setRefs: 'Label the clusters and use clusterSelector, or name them in clusterRefs.',
  reloader: RESTART,
  reload: RESTART,
  'kind ExternalArtifact': 'Refer to a HelmChart or an OCIRepository.',
  remoteURL: 'Put the files in a GitRepository, a Bucket or a ConfigMap, and name that.',
  'deploymentType Local': 'Register the hub as a cluster, and give it a profile of its own.',
};

export function refusalOf(fields: readonly string[]): Failure {
  const pronoun = fields.length === 1 ? 'it' : 'them';
  const advice = Object.entries(INSTEAD)
    .filter(([ending]) => fields.some((field) => field.endsWith(`.${ending}`)))
    .map(([, text]) => ` ${text}`);
  return stall(
    'UnsupportedField',
    `Beachhead does not implement ${fields.join(', ')}. Remove ${pronoun} to go on.${advice.join('')}`,
  );
}
