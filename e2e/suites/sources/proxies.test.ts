import { digestOf, fetchArchive, openIndexRepository } from '@beachhead/charts';
import { CertificateAuthority } from '@beachhead/local-fleet';
import { afterEach, expect, test } from '@jest/globals';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { startForwardProxy } from '../../harness/servers/forward-proxy.ts';

// Names under .test never resolve, so only the proxy, which leads all of them to loopback, can reach one.

const { signal } = new AbortController();
const ca = await CertificateAuthority.create();
const environment = { ...process.env };
const closers = [];
afterEach(() => {
  process.env = { ...environment };
  for (const close of closers.splice(0)) close();
});

async function listening(server) {
  closers.push(() => server.close());
  server.on('connection', (socket) => closers.push(() => socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** Sets the variables to a proxy whose login is me:p@ss, and returns what it is asked for. */
async function useProxy({ scheme = 'http', login = 'me:p%40ss@', tunnelTo = 0 }) {
  const certificate = scheme === 'https' ? await ca.issueServer(['127.0.0.1']) : undefined;
  const { host, asked, close } = await startForwardProxy({ scheme, certificate, tunnelTo, login: 'me:p@ss' });
  closers.push(close);
  const address = `${scheme}://${login}${host}`;
  Object.assign(process.env, { HTTPS_PROXY: address, HTTP_PROXY: address, NO_PROXY: '', no_proxy: '' });
  return asked;
}

const secureOrigin = async (name = 'charts.test') =>
  listening(
    https.createServer(await ca.issueServer([name]), ({ headers }, response) =>
      response.end(`${headers.host} ${headers['proxy-authorization']}`),
    ),
  );
const index = (url, options?) => text(openIndexRepository({ url, ca: ca.cert, ...options }).downloadIndex(signal));

test.each(['http', 'https'])(
  'reaches HTTPS by one tunnel, and plain HTTP by relay, through an %s proxy',
  async (scheme) => {
    const asked = await useProxy({ scheme, tunnelTo: await secureOrigin() });
    expect(await index('https://charts.test/a')).toBe('charts.test undefined');
    expect(await index('https://charts.test/b')).toBe('charts.test undefined');
    expect(await index('http://charts.test/c?d')).toBe('relayed');
    expect(asked).toEqual(['CONNECT charts.test:443', 'GET http://charts.test/c/index.yaml?d']);
  },
);

test('leaves the name to a SOCKS proxy, for HTTPS and plain HTTP', async () => {
  const asked = await useProxy({ scheme: 'socks5', tunnelTo: await secureOrigin() });
  expect(await index('https://charts.test')).toBe('charts.test undefined');
  await useProxy({ scheme: 'socks5', tunnelTo: await listening(http.createServer((_, reply) => reply.end('plain'))) });
  expect(await index('http://charts.test')).toBe('plain');
  expect(asked).toEqual(['SOCKS charts.test:443']);
});

test.each(['http', 'socks5'])('verifies a server behind an %s proxy by its IP address', async (scheme) => {
  await useProxy({ scheme, tunnelTo: await secureOrigin('192.0.2.1') });
  expect(await index('https://192.0.2.1')).toBe('192.0.2.1 undefined');
  await useProxy({ scheme, tunnelTo: await secureOrigin('localhost') });
  await expect(index('https://192.0.2.1')).rejects.toMatchObject({ code: 'invalid-certificate' });
});

test("checks the server's certificate inside a tunnel", async () => {
  await useProxy({ tunnelTo: await secureOrigin() });
  await expect(index('https://other.test')).rejects.toMatchObject({ code: 'invalid-certificate' });
  await expect(index('https://charts.test', { ca: undefined })).rejects.toMatchObject({
    code: 'untrusted-certificate',
  });
});

test.each(['https', 'http'])('names the proxy that refuses its login for an %s address', async (scheme) => {
  await useProxy({ login: 'me:hunter2@' });
  await expect(index(`${scheme}://charts.test`)).rejects.toThrow(
    /^the proxy 127.0.0.1:\d+ wants a login that it accepts \(HTTP 407\)$/,
  );
});

test('names a SOCKS proxy that refuses its login, and not the password', async () => {
  await useProxy({ scheme: 'socks5', login: 'me:hunter2%@' });
  await expect(index('https://charts.test')).rejects.toThrow(
    /^the proxy failed: 127.0.0.1:\d+: Socks5 Authentication failed$/,
  );
});

test('gives up on a proxy that never opens the tunnel', async () => {
  await useProxy({});
  await expect(index('https://charts.test', { timeout: 100 })).rejects.toThrow('did not finish answering within 0.1s');
});

test("downloads the fetcher's archives directly, whatever proxy is set", async () => {
  const asked = await useProxy({});
  // This reaches the loopback server too, but is not among the addresses that skip a proxy anyway.
  const url = `http://[::ffff:127.0.0.1]:${await listening(http.createServer((_, response) => response.end('direct')))}`;
  expect(String(await fetchArchive({ url, digest: digestOf('direct') }, signal))).toBe('direct');
  expect(asked).toEqual([]);
  expect(await index(url)).toBe('relayed');
});
