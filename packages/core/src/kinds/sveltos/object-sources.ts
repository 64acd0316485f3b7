import { anyObject, boolean, choice, integer, list, object, optional, string } from '../../schema/field.ts';
import { stringMap, strings, unsupported, type Field, type ValueOf } from '../../schema/field.ts';
import { textSource } from '../references.ts';

const off = { default: false };

const source = {
  kind: optional(
    choice('The kind of the source.', ['GitRepository', 'OCIRepository', 'Bucket', 'ConfigMap', 'Secret']),
  ),
  name: optional(string('The name of the source, which may be a template.')),
  namespace: optional(string('Its namespace, which may be a template; by default that of the cluster.')),
  optional: optional(boolean('If the source does not exist, go on without it. What it has deployed stays.', off)),
  deploymentType: optional(
    choice('Remote deploys to the cluster. Local, for the hub, is not implemented.', ['Local', 'Remote'], 'Remote'),
  ),
  tier: optional(
    integer('When entries of this profile have the same object, the lowest tier gets it.', {
      format: 'int32',
      default: 100,
      minimum: 1,
    }),
  ),
  skipNamespaceCreation: optional(boolean('Do not create the namespaces that the objects are in.', off)),
  force: optional(boolean('Delete and create anew an object whose immutable field has changed.', off)),
  remoteURL: unsupported(anyObject('An address to download from, in place of a source.')),
};

const oneSource = {
  'x-kubernetes-validations': [
    { rule: 'has(self.kind) != has(self.remoteURL)', message: 'set exactly one of kind and remoteURL' },
  ],
};

const manifests = object(
  'A source of plain objects, which become one release.',
  { ...source, path: optional(string('The folder or file of a Flux source; by default all of it.')) },
  oneSource,
);

const kustomization = object(
  'A kustomization, whose objects become one release. A ConfigMap or Secret holds it as kustomize.tar.gz.',
  {
    ...source,
    path: optional(string('The folder that has the kustomization.yaml; by default the root. It may be a template.')),
    components: optional(strings('More Kustomize components, as paths from that folder.')),
    targetNamespace: optional(string('The namespace to put every object in.', { minLength: 1, maxLength: 63 })),
    values: optional(stringMap('Variables. If there are any, what was built is a Go template over them.')),
    valuesFrom: optional(list('More variables, which replace those of `values`.', textSource('one variable'))),
  },
  oneSource,
);

export type PolicyRef = ValueOf<typeof manifests>;
export const policyRef: Field<PolicyRef> = manifests;

export type KustomizationRef = ValueOf<typeof kustomization>;
export const kustomizationRef: Field<KustomizationRef> = kustomization;
