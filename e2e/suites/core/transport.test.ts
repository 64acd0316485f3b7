import { CertificateAuthority } from '@beachhead/certificates';
import { ConfigMap, KubeClient } from '@beachhead/core';
import { afterEach, expect, jest, test } from '@jest/globals';
import { once } from 'node:events';
import { constants, createSecureServer } from 'node:http2';
import https from 'node:https';
import { connect, createServer } from 'node:net';

// An API server cannot be made to refuse a stream or to fall silent on cue, so these tests have servers of their own.
const ca = await CertificateAuthority.create();
const identity = await ca.issueServer(['api.test']);
const closers = [];
afterEach(() => {
  jest.useRealTimers();
  closers.splice(0).forEach((close) => close());
});

/** A server behind a relay, whose `lines` are the connections that it has been asked for. */
async function reach(server, endpoint = {}) {
  const lines = [];
  const relay = createServer((near) => {
    const far = connect(server.address().port, '127.0.0.1');
    for (const socket of [near, far]) socket.setNoDelay().on('error', () => {});
    near.pipe(far).pipe(near);
    lines.push({ near, far });
  });
  await Promise.all([server, relay].map((one) => once(one.listen(0, '127.0.0.1'), 'listening')));
  const address = `https://127.0.0.1:${relay.address().port}`;
  const base = { server: address, ca: ca.cert, serverName: 'api.test', headers: {} };
  const client = new KubeClient({ server: address, endpoint: async () => ({ ...base, ...endpoint }) }, {});
  closers.push(() => {
    for (const one of [client, server, relay]) one.close();
    for (const { near, far } of lines) [near, far].forEach((socket) => socket.destroy());
  });
  return { client, lines };
}

const answer = (stream, status = 200) => {
  stream.respond({ ':status': status });
  stream.end('{}');
};

const eventOf = (type) => `${JSON.stringify({ type, object: {} })}\n`;

/** Meets requests with these handlers in turn. After them, it answers each request and holds each watch open. */
async function serve(handlers = [], { settings, endpoint } = {}) {
  const streams = [];
  const server = createSecureServer({ ...identity, settings });
  const served = await reach(server, endpoint);
  server.on('stream', (stream, headers, _, raw) => {
    const handler = handlers[streams.push(Object.assign(stream, { raw })) - 1];
    stream.on('error', () => {});
    if (handler) return handler(stream, served.lines.at(-1));
    if (!headers[':path'].includes('watch=true')) return answer(stream.resume());
    stream.respond({ ':status': 200 });
    stream.write(eventOf('ADDED'));
  });
  return { ...served, streams };
}

async function watching(client) {
  const watch = client.watch(ConfigMap);
  await watch.next();
  return watch;
}

const outcomeOf = (call) =>
  call.then(
    () => 'ok',
    ({ status, code }) => status ?? code,
  );

test('sends watches and parallel requests over one connection, with repeated headers apart', async () => {
  const endpoint = { repeatedHeaders: { 'Impersonate-Group': ['a', 'b'] } };
  const { client, lines, streams } = await serve([], { endpoint });
  const [watch] = await Promise.all([watching(client), ...[1, 2, 3].map(() => client.request({ path: '/' }))]);
  expect(lines).toHaveLength(1);
  expect(streams[0].raw.join(' ')).toContain('impersonate-group a impersonate-group b');
  await Promise.all([watch.return(), once(streams[0], 'close')]);
});

test('asks whether a document has changed', async () => {
  const tagged = (stream) => (stream.respond({ ':status': 200, etag: '"1"' }), stream.end('{}'));
  const { client, streams } = await serve([tagged, (stream) => stream.respond({ ':status': 304 })]);
  expect(await client.revalidate({ path: '/' })).toEqual({ body: {}, etag: '"1"' });
  expect(await client.revalidate({ path: '/' }, '"1"')).toBeUndefined();
  expect(streams[1].raw.join(' ')).toContain('if-none-match "1"');
});

test('speaks HTTP/1.1 to a server that has nothing else', async () => {
  const { client } = await reach(https.createServer(identity, (_, response) => response.end('1')));
  expect(await client.request({ method: 'POST', path: '/', body: {} })).toBe(1);
});

const MISHAPS = {
  none: (stream) => answer(stream),
  refusal: (stream) => stream.close(constants.NGHTTP2_REFUSED_STREAM),
  'a stream error': (stream) => stream.close(constants.NGHTTP2_INTERNAL_ERROR),
  'an end without a reply': (stream) => stream.close(),
  'a reset': (_, { near }) => near.resetAndDestroy(),
  'a close': (_, { near }) => near.destroy(),
  'GOAWAY before it': (stream) => stream.session.goaway(0, stream.id - 2),
  'GOAWAY after it': (stream) => (stream.session.goaway(0, stream.id), answer(stream)),
  'GOAWAY with an error': (stream) => stream.session.goaway(constants.NGHTTP2_INTERNAL_ERROR, stream.id),
  'half a reply': (stream, { near, far }) => {
    stream.respond({ ':status': 200 });
    stream.write('12');
    far.once('data', () => near.end());
  },
  'an early answer': (stream) => answer(stream, 413),
};

test.each([
  ['POST', ['refusal', 'refusal'], 'ok', 3],
  ['POST', ['none', 'GOAWAY before it'], 'ok', 3],
  ['POST', ['GOAWAY after it'], 'ok', 1],
  ['POST', ['none', 'GOAWAY with an error'], 'ECONNRESET', 2],
  ['POST', ['none', 'a stream error'], 'ECONNRESET', 2],
  ['POST', ['an end without a reply'], 'ECONNRESET', 1],
  ['POST', ['a reset'], 'ECONNRESET', 1],
  ['POST', ['a close'], 'ECONNRESET', 1],
  ['POST', ['none', 'a reset'], 'ok', 3],
  ['GET', ['a close', 'a stream error'], 'ok', 3],
  ['GET', ['half a reply'], 'ECONNRESET', 1],
  ['PUT', ['an early answer'], 413, 1],
])('a %s that meets %j ends as %s after %i streams', async (method, mishaps, outcome, count) => {
  const { client, streams } = await serve(mishaps.map((name) => MISHAPS[name]));
  if (mishaps[0] === 'none') await client.request({ path: '/' });
  const body = { POST: {}, PUT: 'x'.repeat(1 << 20) }[method];
  expect([await outcomeOf(client.request({ method, path: '/', body })), streams.length]).toEqual([outcome, count]);
});

test.each([
  ['ok', (stream) => (stream.session.goaway(), stream.end())],
  ['ECONNRESET', (stream) => stream.destroy(new Error('broken'))],
  ['ECONNRESET', (_, { near }) => near.end()],
])('tells the end of a watch from its loss (%#)', async (outcome, end) => {
  const { client, streams, lines } = await serve();
  const ending = outcomeOf((await watching(client)).next());
  end(streams[0], lines[0]);
  expect(await ending).toBe(outcome);
});

test('opens a second connection while watches fill the first, and closes it afterwards', async () => {
  const { client, lines } = await serve([], { settings: { maxConcurrentStreams: 2 } });
  const watches = await Promise.all([watching(client), watching(client)]);
  const third = await watching(client);
  await client.request({ path: '/' });
  expect(lines).toHaveLength(2);
  await Promise.all(watches.map((watch) => watch.return()));
  await Promise.all([third.return(), once(lines[1].near, 'close')]);
});

test('answers requests while a watch that nobody reads is held back', async () => {
  const large = (stream) => (stream.respond({ ':status': 200 }), stream.end(`"${'x'.repeat(20 << 20)}"`));
  const { client, streams, lines } = await serve([undefined, large]);
  const watch = await watching(client);
  streams[0].write('x'.repeat(4 << 20));
  expect((await client.request({ path: '/' })).length).toBe(20 << 20);
  expect([streams[0].writableLength > 0, lines.length]).toEqual([true, 1]);
  await watch.return();
});

test('leaves a silent connection at the first time-out, and ends its watches when a PING gets no answer', async () => {
  jest.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'] });
  const { client, lines } = await serve();
  const ending = outcomeOf((await watching(client)).next());
  lines[0].far.unpipe();
  const unanswered = outcomeOf(client.request({ path: '/', timeout: 1000 }));
  jest.advanceTimersByTime(1000);
  expect(await unanswered).toBe('ETIMEDOUT');
  expect(await outcomeOf(client.request({ path: '/' }))).toBe('ok');
  jest.advanceTimersByTime(10_000);
  expect(await ending).toBe('ETIMEDOUT');
});

test('keeps the watches of a connection on which one request was slow', async () => {
  const { client, streams } = await serve([undefined, () => {}]);
  const watch = await watching(client);
  expect(await outcomeOf(client.request({ path: '/', timeout: 20 }))).toBe('ETIMEDOUT');
  await once(streams[0].session, 'ping');
  streams[0].write(eventOf('MODIFIED'));
  expect((await watch.next()).value.type).toBe('MODIFIED');
  await watch.return();
});

test('does not count the time for which this process was busy against the server', async () => {
  const { client } = await serve();
  const call = outcomeOf(client.request({ path: '/', timeout: 1000 }));
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  expect(await call).toBe('ok');
});

test('makes a new connection for a new client certificate, and closes the old one after its watch', async () => {
  const endpoint = {};
  const { client, lines } = await serve([undefined, (stream) => answer(stream, 401)], { endpoint });
  const watch = await watching(client);
  Object.assign(endpoint, identity);
  await client.request({ path: '/' });
  expect(lines.map(({ near }) => near.destroyed)).toEqual([false, false]);
  await Promise.all([watch.return(), once(lines[0].near, 'close')]);
});

test.each([
  [{ serverName: 'other.test' }, 'ERR_TLS_CERT_ALTNAME_INVALID'],
  [{ ca: undefined }, 'UNABLE_TO_GET_ISSUER_CERT_LOCALLY'],
  [{ ca: undefined, insecure: true }, 'ok'],
  [{ headers: { authorization: 'Bearer a\nb' } }, 'ERR_INVALID_CHAR'],
])('with %j a request ends as %s', async (endpoint, outcome) => {
  const { client } = await serve([], { endpoint });
  expect(await outcomeOf(client.request({ path: '/' }))).toBe(outcome);
});
