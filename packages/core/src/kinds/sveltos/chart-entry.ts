import { boolean, choice, list, object, optional, string, type Field, type ValueOf } from '../../schema/field.ts';
import { secretReference, textSource } from '../references.ts';
import { helmOptions } from './helm-options.ts';

const valuesFrom = list(
  'More values, laid over `values` in order: first the plain sources, then those annotated projectsveltos.io/template.',
  textSource('values as YAML'),
);

const registryCredentialsConfig = object('How to reach the repository.', {
  plainHTTP: optional(boolean('Speak plain HTTP to an OCI registry.')),
  insecureSkipTLSVerify: optional(boolean("Accept the server's certificate unchecked. Prefer `ca`.")),
  ca: optional(secretReference('A Secret whose `ca.crt` is a CA to trust.')),
  credentials: optional(secretReference('A Secret with `username` and `password`, or with a Docker config.')),
  key: optional(string('The key of the credentials Secret that holds the Docker config.')),
});

const signatureVerification = object('Install an oci:// chart only if it has a cosign signature that is trusted.', {
  provider: choice('PublicKey trusts a key. Keyless trusts the signers in `matchOIDCIdentity`.', [
    'PublicKey',
    'Keyless',
  ]),
  secretRef: optional(
    secretReference(
      'For PublicKey, a Secret with the key in `cosign.pub`. For Keyless, one with a `trusted_root.json` to use in ' +
        "place of the deployer's Sigstore roots.",
    ),
  ),
  matchOIDCIdentity: optional(
    list(
      'For Keyless, the signers to trust. At least one is needed.',
      object('One signer. Each expression matches anywhere, unless it is anchored with ^ and $.', {
        issuer: string("A Go regular expression for the issuer of the signer's identity.", { minLength: 1 }),
        subject: string("A Go regular expression for the signer's name.", { minLength: 1 }),
      }),
    ),
  ),
});

const provenanceVerification = object('Install the chart only if `helm verify` accepts its provenance file.', {
  keyringSecretRef: secretReference('A Secret whose `keyring.gpg` is a binary keyring of the public keys to trust.'),
});

const entry = object(
  'One Helm release. Its names and its version may be Go templates.',
  {
    repositoryURL: string(
      'The address of the repository, without the chart name. Or a chart in a Flux source, as ' +
        'KIND://NAMESPACE/NAME/PATH, where KIND is gitrepository, bucket or ocirepository.',
      { minLength: 1 },
    ),
    repositoryName: optional(string('A short name for the repository, which `chartName` may begin with.')),
    chartName: optional(string('The chart, as `name` or `repositoryName/name`.')),
    chartVersion: optional(string('The version of the chart. A Flux source has only one, and that is taken.')),
    releaseName: string('The name of the release.', { minLength: 1 }),
    releaseNamespace: string('The namespace of the release on each cluster.', { minLength: 1 }),
    helmChartAction: optional(
      choice('Whether the release should be present or absent.', ['Install', 'Uninstall'], 'Install'),
    ),
    values: optional(string('Values for the chart, as YAML text, which may be a Go template over `.Cluster`.')),
    valuesFrom: optional(valuesFrom),
    options: optional(helmOptions),
    registryCredentialsConfig: optional(registryCredentialsConfig),
    signatureVerification: optional(signatureVerification),
    provenanceVerification: optional(provenanceVerification),
  },
  {
    'x-kubernetes-validations': ['chartName', 'chartVersion'].map((field) => ({
      rule: `!(self.repositoryURL.startsWith('http') || self.repositoryURL.startsWith('oci://')) || has(self.${field})`,
      message: `${field} is required with an http, https or oci repositoryURL`,
    })),
  },
);

/** An item of a profile's `helmCharts`. */
export type ChartEntry = ValueOf<typeof entry>;
export const chartEntry: Field<ChartEntry> = entry;
