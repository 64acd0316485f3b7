import { ChartError, identityMatcher } from '@beachhead/charts';
import { stall, type ChartEntry } from '@beachhead/core';
import { sourceKindIn } from './flux-source-url.ts';

const FIELDS = ['signatureVerification', 'provenanceVerification'] as const;

export function asksForVerification(entry: ChartEntry): boolean {
  return FIELDS.some((field) => entry[field] !== undefined);
}

/** Stalls on a check that cannot apply to the entry's chart. Sveltos would install such a chart unchecked. */
export function checkVerification(entry: ChartEntry, { pinned }: { pinned: boolean }): void {
  const fault = placeFaultOf(entry, pinned) ?? signatureFaultOf(entry) ?? provenanceFaultOf(entry);
  if (fault) throw stall('InvalidVerification', fault);
}

function placeFaultOf(entry: ChartEntry, pinned: boolean): string | undefined {
  const field = FIELDS.find((one) => entry[one]);
  if (!field) return undefined;
  const kind = sourceKindIn(entry.repositoryURL);
  if (pinned) {
    return `${field} does not apply to a chart that the annotation beachhead.dev/charts pins. Set spec.verify on its HelmChart, or remove the pin.`;
  }
  if (kind) {
    const fix =
      kind === 'OCIRepository'
        ? 'Set spec.verify on the OCIRepository'
        : 'Publish a signed chart to a Helm repository or a registry, and name that';
    return `${field} does not apply to a chart from a Flux source. ${fix}.`;
  }
  if (entry.signatureVerification && !entry.repositoryURL.startsWith('oci://')) {
    return 'signatureVerification applies only to an oci:// repositoryURL, since cosign signs in a registry. For an HTTP repository, use provenanceVerification.';
  }
  return undefined;
}

function signatureFaultOf({ signatureVerification }: ChartEntry): string | undefined {
  if (!signatureVerification) return undefined;
  const { provider, secretRef, matchOIDCIdentity = [] } = signatureVerification;
  if (provider === 'PublicKey') {
    if (matchOIDCIdentity.length > 0) {
      return 'signatureVerification.matchOIDCIdentity does not apply to provider PublicKey. Remove it, or use provider Keyless.';
    }
    return secretRef?.name
      ? undefined
      : 'signatureVerification.secretRef.name is required with provider PublicKey. Name a Secret that has the key in cosign.pub.';
  }
  if (secretRef && !secretRef.name) return 'signatureVerification.secretRef has no name. Give it one, or remove it.';
  try {
    identityMatcher(matchOIDCIdentity);
    return undefined;
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    return `signatureVerification.matchOIDCIdentity: ${error.message}. Give the issuer and the subject of each signer to trust.`;
  }
}

function provenanceFaultOf({ provenanceVerification }: ChartEntry): string | undefined {
  if (!provenanceVerification || provenanceVerification.keyringSecretRef?.name) return undefined;
  return 'provenanceVerification.keyringSecretRef.name is required. Name a Secret that has the keyring in keyring.gpg.';
}
