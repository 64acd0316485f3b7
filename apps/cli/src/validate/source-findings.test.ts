import { expect, test } from '@jest/globals';
import { parseManifests } from '../manifests/parse-manifests.ts';
import { checkManifests } from './check-manifests.ts';

const FLUX = 'source.toolkit.fluxcd.io/v1';
const object = (kind, spec, apiVersion = FLUX) => ({ apiVersion, kind, metadata: { name: 'a' }, spec });
const ociSpec = (more) => ({ url: 'oci://registry.example/a', interval: '1m', ...more });
const oci = (more) => object('OCIRepository', ociSpec(more));
const secretRef = { name: 'keys' };
const signer = { issuer: '^https://issuer', subject: '.*' };
const chartSpec = (kind) => ({ chart: 'a', interval: '1m', sourceRef: { kind, name: 'a' }, verify: { secretRef } });
const chart = (kind = 'HelmRepository') => object('HelmChart', chartSpec(kind));
const template = (spec) => object('ServiceTemplate', spec, 'k0rdent.mirantis.com/v1beta1');
const problemsOf = (objects) => {
  const text = objects.map((each) => JSON.stringify(each)).join('\n---\n');
  return checkManifests(parseManifests(Buffer.from(text), 'f')).problems.map(({ message }) => message);
};

test.each([
  ['spec.url is not valid', oci({ url: 'oci://registry.example/a:1.0.0' })],
  ['spec.url is not valid', oci({ url: 'oci://registry.example:5000' })],
  ['spec.ref.digest is not a digest', oci({ ref: { digest: 'abc' } })],
  ['spec.ref.tag is not a tag', oci({ ref: { tag: '1.0.0+7' } })],
  ['spec.ref.semver is not valid', oci({ ref: { semver: 'newest' } })],
  ['spec.ref.semverFilter is not valid', oci({ ref: { semver: '*', semverFilter: '(?=rc)' } })],
  ['spec.ref.semverFilter has no range', oci({ ref: { semverFilter: 'rc' } })],
  ['spec.ignore cannot apply', oci({ ignore: '*.md', layerSelector: { operation: 'copy' } })],
  ['spec.provider is aws, but spec.url', oci({ provider: 'aws' })],
  ['spec.provider is gcp, but that works only', object('HelmRepository', { url: 'https://gcr.io', provider: 'gcp' })],
  ['spec.verify.provider is notation', oci({ verify: { provider: 'notation', secretRef } })],
  ['spec.verify is keyless with no identity', oci({ verify: { provider: 'cosign', matchOIDCIdentity: [] } })],
  ['spec.verify.matchOIDCIdentity is for keyless', oci({ verify: { secretRef, matchOIDCIdentity: [signer] } })],
  ['spec.verify.trustedRootSecretRef is for keyless', oci({ verify: { secretRef, trustedRootSecretRef: secretRef } })],
  [
    '[1] cannot be used: the subject "*"',
    oci({ verify: { matchOIDCIdentity: [signer, { ...signer, subject: '*' }] } }),
  ],
  ['[0] cannot be used: an empty issuer', oci({ verify: { matchOIDCIdentity: [{ ...signer, issuer: '' }] } })],
  ['spec.verify cannot apply, as GitRepository a', chart('GitRepository')],
  ['spec.verify cannot apply, as HelmRepository a', [chart(), object('HelmRepository', { url: 'https://a.example' })]],
  ['spec.helm.chartSpec.verify cannot apply', template({ helm: { chartSpec: chartSpec('Bucket') } })],
  [
    'spec.resources.remoteSourceSpec.oci.ref.digest',
    template({ resources: { path: '.', remoteSourceSpec: { oci: ociSpec({ ref: { digest: 'abc' } }) } } }),
  ],
])('says that %s', (message, objects) => {
  expect(problemsOf([objects].flat())).toEqual([expect.stringContaining(message)]);
});

test.each([
  ['a tag beside a digest', oci({ ref: { tag: '1.0.0', digest: `sha256:${'0'.repeat(64)}` } })],
  ["a cloud's own registry", oci({ provider: 'azure', url: 'oci://team.azurecr.io/a' })],
  ['a provider behind a ServiceAccount', oci({ provider: 'aws', serviceAccountName: 'puller' })],
  ['keyless with a root', oci({ verify: { matchOIDCIdentity: [signer], trustedRootSecretRef: secretRef } })],
  ['a key for a chart whose repository is not among the files', chart()],
  ['a key for a chart of a registry', [chart(), object('HelmRepository', { type: 'oci', url: 'oci://a.example' })]],
])('accepts %s', (_, objects) => {
  expect(problemsOf([objects].flat())).toEqual([]);
});
