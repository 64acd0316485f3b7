import { choice, delegated, described, object, optional, string } from '../../schema/field.ts';
import type { Field, Schema, ValueOf } from '../../schema/field.ts';
import { bucketSpec } from '../sources/bucket.ts';
import { gitRepositorySpec } from '../sources/git-repository.ts';
import { ociRepositorySpec } from '../sources/oci-repository.ts';

export function exactlyOneOf(...names: string[]): Schema {
  const rule = `[${names.map((name) => `has(self.${name})`).join(', ')}].exists_one(given, given)`;
  const message = `set exactly one of ${names.slice(0, -1).join(', ')} and ${names.at(-1)}`;
  return { 'x-kubernetes-validations': [{ rule, message }] };
}

const localSourceRef = object('A source that exists already.', {
  kind: choice('The kind of the source.', ['ConfigMap', 'Secret', 'GitRepository', 'Bucket', 'OCIRepository']),
  name: string('The name of the source.', { minLength: 1, maxLength: 253 }),
  namespace: optional(
    string(
      "By default the template's. A k0rdent template may name another, for a Flux source that is labelled " +
        'beachhead.dev/shared: "true".',
    ),
  ),
});

const remoteSourceSpec = object(
  'A source to make for this template, under its name.',
  {
    git: optional(delegated(described('The spec of a GitRepository.', gitRepositorySpec))),
    bucket: optional(delegated(described('The spec of a Bucket.', bucketSpec))),
    oci: optional(delegated(described('The spec of an OCIRepository.', ociRepositorySpec))),
  },
  exactlyOneOf('git', 'bucket', 'oci'),
);

const source = object(
  'Where the files are.',
  {
    path: optional(string('The folder within the source; by default its root.')),
    deploymentType: optional(
      choice('Remote deploys to the cluster. Local, for the hub, is not implemented.', ['Local', 'Remote'], 'Remote'),
    ),
    localSourceRef: optional(localSourceRef),
    remoteSourceSpec: optional(remoteSourceSpec),
  },
  exactlyOneOf('localSourceRef', 'remoteSourceSpec'),
);

/** The source of a template's manifests, kustomization or unpackaged chart. */
export const templateSource: Field<ValueOf<typeof source>> = source;
