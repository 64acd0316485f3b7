// The files of a Git repository or a bucket
export type { BucketLimits } from './buckets/bucket-contents.ts';
export { defaultBucketLimits, readBucket } from './buckets/read-bucket.ts';
export { DEFAULT_GIT_SIZE, readGitRepository, sweepGitWork } from './git/read-git-repository.ts';
export type { RemoteFiles, SourceReader } from './remote-files.ts';

// The Secrets that a source names
export { type NamedSecret, secretIn, tlsIn } from './secrets/named-secret.ts';
