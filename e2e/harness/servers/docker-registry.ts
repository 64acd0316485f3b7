import { CertificateAuthority, freePort, type LocalFleet } from '@beachhead/local-fleet';
import { once } from 'node:events';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';

interface DockerRegistry {
  host: string;
  /** Set when it was started with `secure`. */
  access?: { caCert: string; username: string; password: string };
  /** Pushes an archive with the real helm. */
  push(archive: string, path: string): Promise<void>;
}

const LOGIN = { username: 'conformance', password: 'correct-horse-battery' };
// The registry reads only bcrypt, which Node lacks. This is the password above.
const HTPASSWD = 'conformance:$2y$04$w7WtqjN1WCSzF0cl8wDJAOzURXktfdLuQls94d6mMt0ydE0xFdmfq\n';

/** The reference registry, from Debian's `docker-registry` package: plain HTTP, or a private CA and a password. */
export async function startDockerRegistry(fleet: LocalFleet, { secure }: { secure: boolean }): Promise<DockerRegistry> {
  const directory = await mkdtemp(join(fleet.directory, 'docker-registry-'));
  const file = async (name: string, text: string): Promise<string> => {
    await writeFile(join(directory, name), text);
    return join(directory, name);
  };
  const port = await freePort();
  const host = `127.0.0.1:${port}`;
  const ca = await CertificateAuthority.create();
  const { cert, key } = await ca.issueServer(['127.0.0.1']);
  const tls = { certificate: await file('tls.crt', cert), key: await file('tls.key', key) };
  const config = {
    version: '0.1',
    storage: { filesystem: { rootdirectory: join(directory, 'storage') } },
    http: { addr: host, ...(secure && { tls }) },
    ...(secure && { auth: { htpasswd: { realm: 'conformance', path: await file('htpasswd', HTPASSWD) } } }),
  };
  const args = ['serve', await file('config.yaml', JSON.stringify(config))];
  await fleet
    .addDaemon({ name: 'docker-registry', program: 'docker-registry', args, isReady: () => listens(port) })
    .start();

  const auth = Buffer.from(`${LOGIN.username}:${LOGIN.password}`).toString('base64');
  const logins = await file('logins.json', JSON.stringify({ auths: { [host]: { auth } } }));
  const flags = secure ? ['--ca-file', await file('ca.crt', ca.cert), '--registry-config', logins] : ['--plain-http'];
  return {
    host,
    access: secure ? { caCert: ca.cert, ...LOGIN } : undefined,
    push: async (archive, path) => void (await fleet.helm(['push', archive, `oci://${host}/${path}`, ...flags])),
  };
}

async function listens(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect');
  socket.destroy();
  return true;
}
