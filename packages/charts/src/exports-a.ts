// Any OCI artifact, and its cosign signatures
export { type ArtifactRepository, openArtifactRepository, referrersTagOf } from './oci/artifact-repository.ts';
export type { OciDescriptor, OciManifest } from './oci/manifest.ts';
export { tagChooser } from './oci/tag-choice.ts';
export { type SignatureArtifact, signatureArtifactsOf } from './signatures/signature-artifacts.ts';
export { identityMatcher, type SignerIdentity, type TrustPolicy } from './signatures/trust-policy.ts';
export { verifySignature } from './signatures/verify-signature.ts';
