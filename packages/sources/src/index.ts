// The files of a Git repository or a bucket
export type { BucketLimits } from './buckets/bucket-contents.ts';
export { defaultBucketLimits, readBucket } from './buckets/read-bucket.ts';
export { DEFAULT_GIT_SIZE, readGitRepository, sweepGitWork } from './git/read-git-repository.ts';
export { type RemoteFiles, type SourceReader, timeoutOf } from './remote-files.ts';

// The artifact of an OCIRepository
export { openOciRepository } from './oci/oci-access.ts';
export { DEFAULT_OCI_SIZE, type OciRevision, pullOciArchive, resolveOciRef } from './oci/oci-artifact.ts';
export { ociFailure } from './oci/oci-failure.ts';

// The registries of AWS
export { type EcrEndpoint, ecrEndpointOf } from './cloud/ecr-hosts.ts';

// What is wrong with a spec, as far as can be told offline
export { providerFaultsOf, registryHostOf } from './cloud/provider-spec.ts';
export { ociFaultsOf } from './oci/oci-spec.ts';
export { checkSupported, type SpecFault, stallOnFaults } from './spec-fault.ts';
export { chartVerifyFaultsOf, VERIFICATION_ERROR } from './verify/verify-spec.ts';

// Where a mirror has its copy of a source
export { mirrorFor } from './mirrors/mirrors.ts';
export { addressOf, addressOfSource, MIRROR_FOR, nameInMirror, tagInMirror } from './mirrors/mirrors.ts';

// The Secrets that a source names
export { namedSecret, type NamedSecret, secretIn, tlsIn } from './secrets/named-secret.ts';
