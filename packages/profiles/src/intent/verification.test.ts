import { expect, test } from '@jest/globals';
import { checkVerification } from './verification.ts';

const secretRef = { name: 'trust' };
const matchOIDCIdentity = [{ issuer: '^https://issuer$', subject: '^https://git/team/' }];
const signed = (fields) => ({ signatureVerification: { provider: 'PublicKey', secretRef, ...fields } });
const keyless = (fields) => ({ signatureVerification: { provider: 'Keyless', ...fields } });
const provenance = { provenanceVerification: { keyringSecretRef: secretRef } };

const check =
  (repositoryURL, fields, pinned = false) =>
  () =>
    checkVerification({ repositoryURL, releaseName: 'a', releaseNamespace: 'a', ...fields }, { pinned });

test.each([
  ['oci://host', signed()],
  ['oci://host', keyless({ matchOIDCIdentity })],
  ['oci://host', keyless({ matchOIDCIdentity, secretRef })],
  ['oci://host', { ...signed(), ...provenance }],
  ['https://host', provenance],
  ['bucket://a/b', {}],
])('accepts %s with %j', (url, fields) => {
  expect(check(url, fields)).not.toThrow();
});

test.each([
  ['https://host', signed(), /^signatureVerification applies only to an oci:.* use provenanceVerification/],
  ['ocirepository://a/b', signed(), /^signatureVerification does not apply .* spec.verify on the OCIRepository/],
  ['GitRepository://a/b', signed(), /^signatureVerification does not apply to a chart from a Flux source/],
  ['bucket://a/b', provenance, /^provenanceVerification does not apply to a chart from a Flux source/],
  ['oci://host', signed({ secretRef: undefined }), /secretRef.name is required with provider PublicKey/],
  ['oci://host', signed({ matchOIDCIdentity }), /matchOIDCIdentity does not apply to provider PublicKey/],
  ['oci://host', keyless(), /matchOIDCIdentity: .* no identity/],
  ['oci://host', keyless({ matchOIDCIdentity: [{ issuer: '(', subject: 'a' }] }), /not a Go regular expression/],
  ['oci://host', keyless({ matchOIDCIdentity, secretRef: {} }), /secretRef has no name/],
  ['https://host', { provenanceVerification: { keyringSecretRef: {} } }, /keyringSecretRef.name is required/],
])('refuses %s with %j', (url, fields, message) => {
  expect(check(url, fields)).toThrow(message);
});

test('refuses to vouch for an archive that a pin chooses', () => {
  expect(check('oci://host', signed(), true)).toThrow('Set spec.verify on its HelmChart');
});
