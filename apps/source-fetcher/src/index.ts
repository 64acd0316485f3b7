import { defaultLimits } from '@beachhead/charts';
import { addressFlag, countFlag, durationFlag, optionalFlag, textFlag, type App } from '@beachhead/core';
import { DEFAULT_GIT_SIZE, DEFAULT_OCI_SIZE, defaultBucketLimits } from '@beachhead/sources';
import { helmCharts } from './charts/helm-charts.ts';
import { allowCloudProviders, cloudProvidersFlag } from './cloud/cloud-login.ts';
import { buckets } from './files/buckets.ts';
import { gitRepositories } from './files/git-repositories.ts';
import { ociRepositories } from './files/oci-repositories.ts';
import { helmRepositories } from './repositories/helm-repositories.ts';
import { runSources } from './sources/run-sources.ts';
import { startArchiveServer } from './store/archive-server.ts';
import { ArtifactStore } from './store/artifact-store.ts';

const FLAGS = {
  cloudProviders: cloudProvidersFlag,
  storagePath: textFlag('folder for indexes and archives', '/data', 'folder'),
  storageAddr: addressFlag('where they are served', ':9090'),
  storageAdvAddr: optionalFlag("where others reach them; else --storage-addr, on this host's name", 'host[:port]'),
  storagePeerAddr: optionalFlag('where other replicas reach this one; else --storage-addr, on its own IP', 'host:port'),
  storageCheckInterval: durationFlag('how often stored files are checked for loss or change', '2s'),
  artifactRetentionTtl: durationFlag('age at which a replaced file is deleted', '1m'),
  artifactRetentionRecords: countFlag('most files kept for one source', 2),
  helmIndexMaxSize: countFlag('largest index, in bytes', defaultLimits.index),
  helmChartMaxSize: countFlag('largest chart archive, in bytes', defaultLimits.archive),
  helmChartMaxUnpackedSize: countFlag('largest chart once unpacked, in bytes', defaultLimits.unpacked),
  gitMaxSize: countFlag('largest Git download, and largest sum of the files kept from it, in bytes', DEFAULT_GIT_SIZE),
  helmChartMaxNesting: countFlag('most levels of subcharts', defaultLimits.nesting),
  bucketMaxSize: countFlag('most bytes stored from one bucket', defaultBucketLimits.size),
  bucketMaxObjects: countFlag('most objects listed from one bucket', defaultBucketLimits.objects),
  ociMaxSize: countFlag(
    "largest layer of an OCIRepository, and largest sum of that layer's files, in bytes",
    DEFAULT_OCI_SIZE,
  ),
  sigstoreTrustedRoot: optionalFlag("trusted_root.json for keyless signatures; else the public Sigstore's", 'file'),
};

export const sourceFetcher: App<typeof FLAGS> = {
  name: 'source-fetcher',
  description: 'Downloads the chart of each HelmChart, and serves it over HTTP',
  concurrent: 8,
  flags: FLAGS,
  async start(context) {
    const { flags } = context;
    allowCloudProviders(flags.cloudProviders);
    const server = await startArchiveServer(flags.storagePath, flags.storageAddr, flags.storageAdvAddr);
    const store = new ArtifactStore({
      root: flags.storagePath,
      advertisedAddress: server.advertisedAddress,
      retention: { ttl: flags.artifactRetentionTtl, records: flags.artifactRetentionRecords },
    });
    const limits = {
      index: flags.helmIndexMaxSize,
      archive: flags.helmChartMaxSize,
      unpacked: flags.helmChartMaxUnpackedSize,
      nesting: flags.helmChartMaxNesting,
    };
    const controllers = [
      buckets(store, { size: flags.bucketMaxSize, objects: flags.bucketMaxObjects }),
      helmRepositories(store, limits),
      gitRepositories(store, flags.gitMaxSize),
      ociRepositories(store, { maxSize: flags.ociMaxSize, rootFile: flags.sigstoreTrustedRoot }),
      helmCharts(store, limits, flags.sigstoreTrustedRoot),
    ];
    const { helmChartMaxSize, helmChartMaxUnpackedSize, helmChartMaxNesting, helmIndexMaxSize } = flags;
    const settings = { helmChartMaxSize, helmChartMaxUnpackedSize, helmChartMaxNesting, helmIndexMaxSize };
    return { ...runSources(controllers, store, server, context), settings };
  },
};
