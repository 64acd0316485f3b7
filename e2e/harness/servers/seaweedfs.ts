import { freePort, locateProgram, type LocalFleet } from '@beachhead/local-fleet';
import { AwsClient } from 'aws4fetch';
import { rmSync } from 'node:fs';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

interface SeaweedFs {
  /** `127.0.0.1:PORT` of the S3 API, over plain HTTP. */
  endpoint: string;
  accessKey: string;
  secretKey: string;
  /** Writes objects by key, creating the bucket if need be. */
  put(bucket: string, objects: Record<string, string>): Promise<void>;
}

/** The one bucket that anybody may read. */
export const PUBLIC_BUCKET = 'public';

const PARTS = ['master', 'volume', 'filer', 's3'];
const LOGIN = { accessKey: 'conformance', secretKey: 'correct/horse+battery' };
const IDENTITIES = [
  { name: 'owner', credentials: [LOGIN], actions: ['Admin', 'Read', 'List', 'Write'] },
  { name: 'anonymous', actions: [`Read:${PUBLIC_BUCKET}`, `List:${PUBLIC_BUCKET}`] },
];

/** A real S3 server, which checks signatures. By default it would listen on the machine's own address, on fixed ports. */
export async function startSeaweedFs(fleet: LocalFleet): Promise<SeaweedFs> {
  const directory = await mkdtemp(join(fleet.directory, 'seaweedfs-'));
  await writeFile(join(directory, 's3.json'), JSON.stringify({ identities: IDENTITIES }));
  const flags: Record<string, string | number | boolean> = {
    dir: directory,
    ip: '127.0.0.1',
    'ip.bind': '127.0.0.1',
    'master.telemetry': false,
    'master.peers': 'none',
    'master.volumeSizeLimitMB': 16,
    'volume.max': 500,
    'volume.minFreeSpace': '1MiB',
    'volume.preStopSeconds': 0,
    'filer.localSocket': join(directory, 'filer.sock'),
    s3: true,
    's3.config': join(directory, 's3.json'),
    's3.ip.bind': '127.0.0.1',
    's3.localSocket': join(directory, 's3.sock'),
    's3.port.iceberg': 0,
  };
  for (const part of PARTS) {
    flags[`${part}.port`] = await freePort();
    flags[`${part}.port.grpc`] = await freePort();
  }
  const endpoint = `127.0.0.1:${flags['s3.port']}`;
  const client = new AwsClient({
    accessKeyId: LOGIN.accessKey,
    secretAccessKey: LOGIN.secretKey,
    service: 's3',
    // Now and then the first write to a new bucket gets a 500, which S3 clients are meant to retry.
    retries: 5,
  });

  async function put(bucket: string, objects: Record<string, string>): Promise<void> {
    await (await client.fetch(`http://${endpoint}/${bucket}`, { method: 'PUT' })).text();
    for (const [key, body] of Object.entries(objects)) {
      const path = key.split('/').map(encodeURIComponent).join('/');
      const response = await client.fetch(`http://${endpoint}/${bucket}/${path}`, { method: 'PUT', body });
      const answer = await response.text();
      if (!response.ok) throw new Error(`SeaweedFS refused ${bucket}/${key} with HTTP ${response.status}: ${answer}`);
    }
  }

  const daemon = fleet.addDaemon({
    name: 'seaweedfs',
    program: await locateProgram('weed', (message) => process.stderr.write(`${message}\n`)),
    args: ['-logtostderr', 'server', ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)],
    isReady: () => put('readiness', { probe: 'ready' }).then(() => true),
  });
  await daemon.start();
  // No flag moves these sockets into its folder.
  const sockets = PARTS.map((part) => `/tmp/seaweedfs-${part}-grpc-${flags[`${part}.port.grpc`]}.sock`);
  void daemon.exited.then(() => sockets.forEach((path) => rmSync(path, { force: true })));
  return { endpoint, ...LOGIN, put };
}
