import { freePort } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { execFileSync, spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { eventually, useFleet } from '../../harness/index.ts';
import { filesOf, gitTenant } from './git-tenant.ts';

const fleet = useFleet({ apps: ['source-fetcher'] });
const folder = mkdtempSync(join(tmpdir(), 'beachhead-sshd-'));
let sshd, url, master, knownHostsOf, hostKey;

function newKey(name, passphrase = '') {
  const file = join(folder, name);
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', file]);
  return { identity: readFileSync(file, 'utf8'), publicKey: readFileSync(`${file}.pub`, 'utf8') };
}

const authorize = (publicKey) => appendFileSync(join(folder, 'authorized_keys'), `restrict ${publicKey}\n`);

beforeAll(async () => {
  const repository = await (await fleet.addGitServer()).create('charts');
  master = `master@sha1:${await repository.commit({ 'a.txt': 'a' })}`;
  const port = await freePort();
  url = `ssh://${userInfo().username}@127.0.0.1:${port}${repository.directory}`;
  knownHostsOf = ({ publicKey }) => `[127.0.0.1]:${port} ${publicKey}`;
  hostKey = newKey('host');
  const config = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${folder}/host`,
    `AuthorizedKeysFile ${folder}/authorized_keys`,
    'AuthenticationMethods publickey',
    'PidFile none',
    'StrictModes no',
  ];
  writeFileSync(join(folder, 'sshd_config'), config.join('\n'));
  // Run as root, sshd needs this empty folder, which its service would make.
  if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
  sshd = spawn('/usr/sbin/sshd', ['-D', '-e', '-f', join(folder, 'sshd_config')]);
  let log = '';
  sshd.on('error', () => (log = "Install Debian's openssh-server."));
  sshd.stderr.on('data', (text) => (log += text));
  await eventually(() => expect(log).toContain('Server listening'));
});

afterAll(() => {
  sshd?.kill();
  rmSync(folder, { recursive: true });
});

async function tenant(values) {
  const team = await gitTenant(fleet.hub);
  const secret = (more) => team.secret('key', { known_hosts: knownHostsOf(hostKey), ...values, ...more });
  await secret({});
  await team.apply({ url, secretRef: { name: 'key' } });
  return { ...team, secret };
}

test.concurrent('clones once the server accepts the key', async () => {
  const { identity, publicKey } = newKey('plain');
  const { fails, ready, secret } = await tenant({ identity });
  await fails('GitOperationFailed', 'Give the public key');
  authorize(publicKey);
  await secret({ identity: identity.trim() });
  expect(await filesOf(await ready(master))).toEqual(['a.txt']);
});

test.concurrent('unlocks a key with its passphrase, and says when that is wrong', async () => {
  const password = `open "$(sesame)" 'now'`;
  const { identity, publicKey } = newKey('locked', password);
  authorize(publicKey);
  const { fails, ready, secret } = await tenant({ identity, password: 'wrong sesame' });
  await fails('AuthenticationFailed', 'incorrect passphrase');
  await secret({ password });
  await ready(master);
  expect(fleet.app('source-fetcher').log()).not.toContain('sesame');
});

test.concurrent('trusts only the host keys in known_hosts', async () => {
  const { identity, publicKey } = newKey('careful');
  authorize(publicKey);
  const { fails, secret } = await tenant({ identity, known_hosts: knownHostsOf(newKey('other-host')) });
  await fails('GitOperationFailed', 'has changed and you have requested strict checking');
  await secret({ known_hosts: '# none\n' });
  await fails('GitOperationFailed', 'host key is known');
  await secret({ known_hosts: '' });
  await fails('AuthenticationFailed', 'has no known_hosts');
});

test.concurrent('reads an Ed25519 key in PKCS #8', async () => {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  const point = Buffer.from(publicKey.export({ format: 'jwk' }).x, 'base64url');
  authorize(`ssh-ed25519 ${Buffer.concat([Buffer.from('\0\0\0\x0bssh-ed25519\0\0\0\x20'), point]).toString('base64')}`);
  const { ready } = await tenant({ identity: privateKey.export({ type: 'pkcs8', format: 'pem' }) });
  await ready(master);
});
