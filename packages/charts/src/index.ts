// Failures and limits
export { ChartError, type ChartErrorCode } from './chart-error.ts';
export { defaultLimits, type Limits } from './limits.ts';

// Finding and pulling a chart
export { namesOneVersion, parseChartPath, pullChartPath } from './repository/chart-path.ts';
export type { ChartPath, PathAccess } from './repository/chart-path.ts';
export { closestDockerKey, type Credentials, isDockerHub, loginFor } from './transport/credentials.ts';
export { openIndexRepository } from './repository/index-repository.ts';
export { openRepository } from './repository/index-repository.ts';
export type { ChartVersion, Repository } from './repository/repository.ts';
export type { RepositoryOptions } from './transport/repository-options.ts';
export { tlsSettingsIn } from './transport/repository-options.ts';
export { chooseVersion } from './versions/choose-version.ts';
export { compareVersions, isFullVersion, parseVersion } from './versions/version.ts';
export { contentsOf, entriesOf, parseIndex, parseSection } from './index-file/contents.ts';
export type { IndexContents, IndexSection } from './index-file/contents.ts';
export type { IndexEntry } from './index-file/entries.ts';

// Reading and building an archive
export { type Chart, readChart, readDefaults, readMetadata } from './archive/chart.ts';
export { type ChartOutline, needsOutline, outlineOf } from './archive/outline.ts';
export { digestOf } from './digest.ts';
export { fetchArchive } from './archive/fetch-archive.ts';
export { mapTemplates } from './archive/pack.ts';
export { packChart } from './archive/pack.ts';
export { type Files, unpackTree } from './archive/unpack.ts';
export type { ChartMetadata } from './archive/metadata.ts';
export { buildChart, type BuildRequest, type BuiltChart, identifyChart, versionWith } from './build/build-chart.ts';
export type { BuildError } from './build/build-error.ts';
export type { Dependency } from './build/requirements.ts';

// Values
export { type ChartTree, chartTreeOf, coalesce, enabledTreeOf } from './schema/chart-tree.ts';
export { checkValues } from './schema/check-values.ts';
export { withIndentedContinuation } from './values/continuation-lines.ts';
export { withHelmScalars } from './values/yaml-documents.ts';
export { parseValues } from './values/parse-values.ts';
export { ValuesReader } from './values/values-reader.ts';
export { isWithinValuesLimits } from './values/values-size.ts';
export { mergeValues, type Values } from './values/values.ts';

// Bundles, for sites without a network
export { BundleError } from './bundle/layout.ts';
export { BUNDLE_FORMAT } from './bundle/bundle-index.ts';
export type { BundleBlob, BundledChart } from './bundle/check-layout.ts';
export { isRepositoryName } from './bundle/layout.ts';
export { type Bundle, openBundle } from './bundle/open-bundle.ts';
export { pushBundle } from './bundle/push-bundle.ts';
export { type ChartToBundle, writeBundle } from './bundle/write-bundle.ts';

// HTTP
export type { ProxyChoice } from '@beachhead/network';
export { environmentProxy, parseProxy } from './transport/repository-options.ts';
export { refusal, type Reply } from './transport/address.ts';
export { createTransport, type Transport, type TransportOptions } from './transport/transport.ts';
export { isRepositoryRequest } from './transport/transport.ts';

// Any OCI artifact, and its cosign signatures
export { type ArtifactRepository, openArtifactRepository, referrersTagOf } from './oci/artifact-repository.ts';
export type { OciDescriptor, OciManifest } from './oci/manifest.ts';
export { CHART_LAYER_TYPES, CHART_TYPE } from './oci/manifest.ts';
export { tagChooser } from './oci/tag-choice.ts';
export { isTag } from './oci/tag-list.ts';
export { type SignatureArtifact, signatureArtifactsOf } from './signatures/signature-artifacts.ts';
export { identityMatcher, type SignerIdentity, type TrustPolicy } from './signatures/trust-policy.ts';
export { verifySignature } from './signatures/verify-signature.ts';

// Signatures and sources in bundles
export type { OciArtifact, SignedArtifact } from './bundle/artifact.ts';
export type { BundledSource } from './bundle/check-layout.ts';
export { copyArtifact, copySignatures } from './bundle/origin-artifact.ts';
export { filesArtifactOf, findFilesArtifact } from './bundle/artifact.ts';
export { provenanceIn, type SourceToBundle } from './bundle/write-bundle.ts';

// Escaping and wildcard matching, shared with other packages
export { escapeForHelm, escapeLiteralValues } from './values/escape-for-helm.ts';
export { characterClass, matchesWildcard, STAR, type Wildcard } from './build/wildcard.ts';

// Earlier names
export * from './deprecated.ts';
