import { choice, list, object, optional, string } from '../../schema/field.ts';
import { localReference } from '../references.ts';

const fields = {
  provider: choice(
    'The tool that made the signature. Beachhead does not implement `notation`: using it stalls the object.',
    ['cosign', 'notation'],
    'cosign',
  ),
  secretRef: optional(localReference('A Secret with the public keys to trust, under keys that end in .pub.')),
  matchOIDCIdentity: optional(
    list(
      'The keyless signers to trust. Without `secretRef`, there must be at least one.',
      object('One signer.', {
        issuer: string("A regular expression for the issuer of the signer's identity."),
        subject: string("A regular expression for the signer's name."),
      }),
    ),
  ),
};

/** What `verify` has on both a HelmChart and an OCIRepository. */
export const verifyFields: typeof fields = fields;
