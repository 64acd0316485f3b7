import { afterEach, expect, test } from '@jest/globals';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Requester } from './requester.ts';

const closers = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

/** A load balancer that gives these answers in turn, and then lets the request through. */
async function behind(...answers) {
  const seen = { requests: 0 };
  const server = createServer((request, response) => {
    const [status, retryAfter] = answers[seen.requests++] ?? [200];
    if (status === 'reset') return request.socket.resetAndDestroy();
    if (status === 'close') return request.socket.destroy();
    response.writeHead(status, { connection: 'close', ...(retryAfter && { 'retry-after': retryAfter }) }).end('{}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const endpoint = { server: `http://127.0.0.1:${server.address().port}`, headers: {} };
  const requester = new Requester({ server: endpoint.server, endpoint: async () => endpoint }, {});
  closers.push(() => server.close().closeAllConnections());
  return { requester, seen };
}

const times = (count, answer) => Array.from({ length: count }, () => answer);

test.each([
  ['GET', times(10, [429, '0']), 'ok', 11],
  ['GET', times(11, [429, '0']), 429, 11],
  [
    'POST',
    [
      [503, '0'],
      [500, '0'],
      [504, '0'],
    ],
    'ok',
    4,
  ],
  ['GET', [[503]], 503, 1],
  ['GET', [[409, '0']], 409, 1],
  ['GET', [['reset'], ['close']], 'ok', 3],
  ['POST', [['reset']], 'ECONNRESET', 1],
  ['PATCH', [['close']], 'ECONNRESET', 1],
  ['GET', [[429, '0'], [401]], 'ok', 3],
  ['GET', [[401], [401]], 401, 2],
  ['GET', [[429, '10']], 429, 1],
])('a %s that meets %j ends as %s after %i requests', async (method, answers, outcome, requests) => {
  const { requester, seen } = await behind(...answers);
  const ending = requester.json({ method, path: '/', timeout: 9000 });
  expect(
    await ending.then(
      () => 'ok',
      ({ status, code }) => status ?? code,
    ),
  ).toBe(outcome);
  expect(seen.requests).toBe(requests);
});

test('gives up at its deadline on credentials that never come', async () => {
  const requester = new Requester({ server: 'https://hub.test', endpoint: () => new Promise(() => {}) }, {});
  await expect(requester.json({ path: '/', timeout: 20 })).rejects.toMatchObject({ code: 'ETIMEDOUT' });
});
