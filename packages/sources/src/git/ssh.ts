import { createPrivateKey, type JsonWebKey } from 'node:crypto';
import { badSecret, GitError } from './git-error.ts';
import { outputOf, type GitHome } from './git-home.ts';

/** ssh finds the user's home in passwd, not in HOME, so every file that it would read there is named. */
const SSH_CONFIG = `
User git
IdentityFile \${HOME}/identity
IdentitiesOnly yes
IdentityAgent none
PreferredAuthentications publickey
StrictHostKeyChecking yes
UserKnownHostsFile \${HOME}/known_hosts
GlobalKnownHostsFile /dev/null
UpdateHostKeys no
LogLevel ERROR
`;

const ASK_PASS = `#!/bin/sh\nprintf '%s\\n' "$KEY_PASSPHRASE"\n`;

/** Has ssh use the Secret's key and no other, and trust the Secret's hosts and no others. */
export async function sshEnvironment(
  home: GitHome,
  secret: Record<string, string> | undefined,
): Promise<NodeJS.ProcessEnv> {
  if (!secret) {
    const fix = 'Put identity and known_hosts in a Secret, and name it in spec.secretRef';
    throw new GitError('bad-secret', 'an ssh:// address needs a key', fix);
  }
  const { identity, known_hosts: knownHosts, password = '' } = secret;
  if (!identity) throw badSecret('has no identity', 'Put a private key under that name');
  if (!knownHosts)
    throw badSecret('has no known_hosts', "Put the server's key under that name, as ssh-keyscan prints it");
  if (password.includes('\0')) throw badSecret('has a control character in password', 'Remove it');
  await home.write('identity', readableKey(identity, password));
  await home.write('known_hosts', knownHosts);
  await home.write('ssh_config', SSH_CONFIG);
  const env = {
    GIT_SSH_COMMAND: 'ssh -F "$HOME/ssh_config"',
    GIT_SSH_VARIANT: 'ssh',
    SSH_ASKPASS: await home.write('askpass', ASK_PASS, 0o700),
    SSH_ASKPASS_REQUIRE: 'force',
    KEY_PASSPHRASE: password,
  };
  // ssh itself would pass over a key that it cannot read, and blame the server.
  await outputOf(home.start('ssh-keygen', ['-y', '-f', 'identity'], env)).catch((error: GitError) => {
    if (error.fix) throw error;
    const fix = 'Put a private key under identity, and its passphrase, if it has one, under password';
    throw badSecret(`has an identity that cannot be read (${error.message})`, fix);
  });
  return env;
}

/** `flux create secret git` writes PKCS #8, in which OpenSSH before 9.6 cannot read an Ed25519 key. */
function readableKey(identity: string, passphrase: string): string {
  const pem = `${identity.replaceAll('\r', '').trim()}\n`;
  try {
    const key = createPrivateKey({ key: pem, passphrase });
    return key.asymmetricKeyType === 'ed25519' ? openSshKey(key.export({ format: 'jwk' })) : pem;
  } catch {
    return pem;
  }
}

function openSshKey({ d = '', x = '' }: JsonWebKey): string {
  const [seed, point] = [Buffer.from(d, 'base64url'), Buffer.from(x, 'base64url')];
  const publicKey = wire('ssh-ed25519', point);
  const check = wire(0, 0);
  const body = Buffer.concat([check, publicKey, wire(Buffer.concat([seed, point]), '')]);
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7]).subarray(0, -body.length & 7);
  const content = wire('none', 'none', '', 1, publicKey, Buffer.concat([body, padding]));
  const text = Buffer.concat([Buffer.from('openssh-key-v1\0'), content]).toString('base64');
  const label = 'OPENSSH PRIVATE KEY';
  return `-----BEGIN ${label}-----\n${text}\n-----END ${label}-----\n`;
}

/** SSH's encoding: a number in four bytes, and bytes after their length. */
function wire(...values: (number | string | Buffer)[]): Buffer {
  return Buffer.concat(
    values.flatMap((value) => {
      if (typeof value !== 'number') return [wire(value.length), Buffer.from(value)];
      const number = Buffer.alloc(4);
      number.writeUInt32BE(value);
      return [number];
    }),
  );
}
