// Signatures and sources in bundles
export type { OciArtifact, SignedArtifact } from './bundle/artifact.ts';
export type { BundledSource } from './bundle/check-layout.ts';
export { copyArtifact, copySignatures } from './bundle/origin-artifact.ts';
export { filesArtifactOf, findFilesArtifact } from './bundle/source-artifact.ts';
export { provenanceIn, type SourceToBundle } from './bundle/write-bundle.ts';
