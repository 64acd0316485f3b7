import { usualRoots } from '@beachhead/network';
import { unescape } from 'node:querystring';
import { badSecret, GitError } from './git-error.ts';
import type { GitHome } from './git-home.ts';
import { sshEnvironment } from './ssh.ts';

type SecretData = Record<string, string>;
type Config = Record<string, string>;

const OPERATOR_SETTINGS = /^(https?_proxy|no_proxy|ssl_cert_file|ssl_cert_dir)$/i;

const BASE_CONFIG: Config = {
  'gc.auto': '0',
  'maintenance.auto': 'false',
  // A download then stays one file, whose growth can be watched.
  'fetch.unpackLimit': '1',
};

/** The environment that gives git its whole configuration. Secrets go there and into files, never into arguments. */
export async function gitEnvironment(
  home: GitHome,
  url: URL,
  secret: SecretData | undefined,
  proxy: SecretData | undefined,
): Promise<NodeJS.ProcessEnv> {
  const overSsh = url.protocol === 'ssh:';
  if (overSsh && proxy) {
    const cause = 'Beachhead does not implement spec.proxySecretRef for an ssh:// address';
    throw new GitError('bad-spec', cause, 'Remove it, or use an https:// address');
  }
  home.conceal(secret?.password, secret?.bearerToken, proxy?.password, unescape(url.password));
  const config = Object.entries({
    ...BASE_CONFIG,
    ...(!overSsh && { ...(await loginConfig(home, url, secret)), ...(await tlsConfig(home, url, secret)) }),
    ...(proxy && { 'http.proxy': proxyAddress(proxy) }),
  });
  const inherited = proxy ? [] : Object.entries(process.env).filter(([name]) => OPERATOR_SETTINGS.test(name));
  return {
    ...Object.fromEntries(inherited.map(([name, value = '']) => [name, resolvingRemotely(value)])),
    ...(overSsh && (await sshEnvironment(home, secret))),
    // This applies to redirects and submodules too, so neither can downgrade to plain HTTP, or use ssh without a key.
    GIT_ALLOW_PROTOCOL: `${url.protocol}https`,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_TERMINAL_PROMPT: '0',
    // A small download can describe a huge object.
    GIT_ALLOC_LIMIT: '512m',
    GIT_CONFIG_COUNT: String(config.length),
    ...Object.fromEntries(config.map(([key], index) => [`GIT_CONFIG_KEY_${index}`, key])),
    ...Object.fromEntries(config.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
  };
}

/** The token or the password is sent only to the repository's scheme, host and port. */
async function loginConfig(home: GitHome, url: URL, secret: SecretData = {}): Promise<Config> {
  const broken = ['username', 'password', 'bearerToken'].find((key) => /\p{Cc}/u.test(secret[key] ?? ''));
  if (broken) throw badSecret(`has a line break or control character in ${broken}`, 'Remove it');
  if (secret.bearerToken) {
    // git would send the header on to wherever a redirect leads.
    return {
      [`http.${url.origin}.extraHeader`]: `Authorization: Bearer ${secret.bearerToken}`,
      [`http.${url.origin}.followRedirects`]: 'false',
    };
  }
  if (secret.password && !secret.username) throw badSecret('has a password but no username', 'Add the key username');
  const { username, password = '' } = secret.username
    ? secret
    : { username: unescape(url.username), password: unescape(url.password) };
  if (!username) return {};
  const login = `${encodeURIComponent(username)}:${encodeURIComponent(password)}`;
  await home.write('.git-credentials', `${url.protocol}//${login}@${url.host}\n`);
  return { 'credential.helper': 'store' };
}

async function tlsConfig(home: GitHome, url: URL, secret: SecretData = {}): Promise<Config> {
  const { 'tls.crt': cert, 'tls.key': key } = secret;
  const ca = secret['ca.crt'] || secret.caFile;
  if (!cert !== !key) throw badSecret('has only one of tls.crt and tls.key', 'Add the other');
  if (ca && !ca.includes('-----BEGIN CERTIFICATE-----'))
    throw badSecret('has no certificate in ca.crt', 'Give it as PEM');
  const config: Config = {};
  if (ca) config['http.sslCAInfo'] = await home.write('ca.crt', [...usualRoots(), ca].join('\n'));
  if (cert && key) {
    config[`http.${url.origin}.sslCert`] = await home.write('tls.crt', cert);
    config[`http.${url.origin}.sslKey`] = await home.write('tls.key', key);
  }
  return config;
}

function proxyAddress({ address = '', username, password = '' }: SecretData): string {
  if (!/^(https?|socks5h?):\/\//.test(address) || !URL.canParse(address)) {
    throw badSecret('has no valid address', 'Give one that starts http://, https:// or socks5://', 'proxySecretRef');
  }
  const url = new URL(address);
  if (username) Object.assign(url, { username: encodeURIComponent(username), password: encodeURIComponent(password) });
  return resolvingRemotely(url.href);
}

/** Under `socks5://` git would look names up itself, where Flux and our other clients leave that to the proxy. */
function resolvingRemotely(proxy: string): string {
  return proxy.replace(/^socks5:/, 'socks5h:');
}
