import { CertificateAuthority } from '@beachhead/certificates';
import { join } from 'node:path';
import { answersOk, freePort } from '../processes/daemon.ts';
import { flags, writeFiles } from '../processes/run.ts';
import type { Workspace } from '../processes/workspace.ts';
import { locateProgram } from '../programs/locate.ts';
import { EtcdClient } from './etcd-client.ts';

export interface Etcd {
  /** With these an API server reaches it. */
  flags: string[];
  client: EtcdClient;
}

/** Starts the etcd that a fleet's clusters share. */
export async function startEtcd(workspace: Workspace): Promise<Etcd> {
  const directory = workspace.directory('etcd');
  const url = `https://127.0.0.1:${await freePort()}`;
  const peerUrl = `https://127.0.0.1:${await freePort()}`;
  // Other users of this machine can reach loopback too, and etcd holds every Secret.
  const ca = await CertificateAuthority.create('etcd');
  const [server, client] = await Promise.all([ca.issueServer(['127.0.0.1']), ca.issueClient('kube-apiserver')]);
  const file = await writeFiles(directory, {
    'ca.crt': ca.cert,
    'server.crt': server.cert,
    'server.key': server.key,
    'client.crt': client.cert,
    'client.key': client.key,
  });
  const etcd = workspace.daemon({
    name: 'etcd',
    program: await locateProgram('etcd'),
    args: flags({
      'data-dir': join(directory, 'data'),
      'listen-client-urls': url,
      'advertise-client-urls': url,
      'listen-peer-urls': peerUrl,
      'initial-advertise-peer-urls': peerUrl,
      'initial-cluster': `default=${peerUrl}`,
      'cert-file': file['server.crt'],
      'key-file': file['server.key'],
      'trusted-ca-file': file['ca.crt'],
      'client-cert-auth': true,
      'peer-cert-file': file['server.crt'],
      'peer-key-file': file['server.key'],
      'peer-trusted-ca-file': file['ca.crt'],
      'peer-client-cert-auth': true,
      'enable-grpc-gateway': false,
      'unsafe-no-fsync': true,
      // Until a snapshot, etcd keeps every write in memory and in its log files. By default that is 100,000 of them.
      'snapshot-count': 2000,
      'max-snapshots': 1,
      'max-wals': 1,
      logger: 'zap',
      'log-level': 'warn',
    }),
    // etcd 3.4 refuses to start on Arm without this.
    env: process.arch === 'arm64' ? { ETCD_UNSUPPORTED_ARCH: 'arm64' } : {},
    logFile: join(directory, 'log'),
    isReady: () => answersOk(`${url}/health`, { ca: ca.cert, ...client }),
  });
  await etcd.start();
  const reaching = flags({
    'etcd-servers': url,
    'etcd-cafile': file['ca.crt'],
    'etcd-certfile': file['client.crt'],
    'etcd-keyfile': file['client.key'],
  });
  return { flags: reaching, client: new EtcdClient(url, { ca: ca.cert, ...client }) };
}
