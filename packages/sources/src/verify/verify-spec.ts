import { identityMatcher } from '@beachhead/charts';
import { HelmRepository, type HelmChartSpec, type OCIRepository } from '@beachhead/core';
import { causeOf, type SpecFault } from '../spec-fault.ts';

/** The reason of SourceVerified when it is False. */
export const VERIFICATION_ERROR = 'VerificationError';

/** Flux would silently ignore some of these faults, and so verify less than the spec says. `at` is the spec's path. */
export function verifyFaultsOf(verify: OCIRepository['spec']['verify'], at = 'spec'): SpecFault[] {
  if (!verify) return [];
  const { provider, secretRef, matchOIDCIdentity: identities = [], trustedRootSecretRef } = verify;
  const fault = (field: string, cause: string, fix: string, reason = VERIFICATION_ERROR): SpecFault[] => [
    { field: `${at}.verify${field}`, reason, cause, fix },
  ];
  if (provider === 'notation') {
    const fix = 'Sign with cosign, and set it to cosign';
    return fault('.provider', 'is notation, which Beachhead does not implement', fix, 'UnsupportedField');
  }
  if (secretRef) {
    const keyless = identities.length > 0 ? '.matchOIDCIdentity' : trustedRootSecretRef && '.trustedRootSecretRef';
    const cause = `is for keyless signatures, but ${at}.verify.secretRef asks for a key`;
    return keyless ? fault(keyless, cause, 'Remove one of them') : [];
  }
  if (identities.length === 0) {
    const fix = `List the signers in ${at}.verify.matchOIDCIdentity, or name public keys in ${at}.verify.secretRef`;
    return fault('', 'is keyless with no identity, which would trust anyone who signs', fix);
  }
  return identities.flatMap((identity, index) => {
    const cause = causeOf(() => identityMatcher([identity]));
    return cause ? fault(`.matchOIDCIdentity[${index}]`, `cannot be used: ${cause}`, 'Correct it') : [];
  });
}

/** `repository` is the spec of the HelmRepository that the chart names, where that is known. */
export function chartVerifyFaultsOf(
  { verify, sourceRef }: HelmChartSpec,
  repository: Pick<HelmRepository['spec'], 'type'> | undefined,
  at = 'spec',
): SpecFault[] {
  const inRegistry = sourceRef.kind === HelmRepository.kind && (!repository || repository.type === 'oci');
  if (!verify || inRegistry) return verifyFaultsOf(verify, at);
  return [
    {
      field: `${at}.verify`,
      reason: VERIFICATION_ERROR,
      cause: `cannot apply, as ${sourceRef.kind} ${sourceRef.name} is not an OCI registry and so has no cosign signatures`,
      fix: 'Take the chart from a HelmRepository of type oci, or remove it',
    },
  ];
}
