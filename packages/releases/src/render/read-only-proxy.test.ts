import { stall } from '@beachhead/core';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { openReadOnlyProxy, type ReadOnlyProxy } from './read-only-proxy.ts';

const SECRET = '/api/v1/namespaces/shop/secrets';
let proxy: ReadOnlyProxy;
let read: unknown[];

beforeEach(async () => {
  read = [];
  proxy = await openReadOnlyProxy({
    records: [{ metadata: { name: 'stand-in' } }],
    discover: async () => ({ text: '{}' }),
    async read({ name }) {
      read.push(name);
      if (name === 'closed') throw stall('LookupForbidden', 'the reason');
      return { name };
    },
  });
});
afterEach(() => proxy.close());

async function lookUp(path: string, method = 'GET', base = proxy.url): Promise<Response> {
  await fetch(`${proxy.url}/api/v1`);
  return fetch(base + path, { method });
}

test('answers a lookup on loopback', async () => {
  expect(proxy.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{64}$/);
  expect(await (await lookUp(`${SECRET}/open`)).json()).toEqual({ name: 'open' });
});

test('reads nothing without the token, for another method, or for a watch or subresource', async () => {
  const { origin } = new URL(proxy.url);
  const statuses = [
    await lookUp(`${SECRET}/open`, 'GET', origin),
    await lookUp(`${SECRET}/open`, 'GET', `${origin}/${'0'.repeat(64)}`),
    await lookUp(`${SECRET}/open`, 'DELETE'),
    await lookUp(SECRET, 'POST'),
    await lookUp(`${SECRET}?watch=1`),
    await lookUp(`${SECRET}/open/status`),
  ].map(({ status }) => status);
  expect(statuses).toEqual([401, 401, 405, 405, 400, 400]);
  expect(read).toEqual([]);
});

test("tells helm's own checks that no object exists", async () => {
  await lookUp(`${SECRET}/open`);
  expect((await fetch(`${proxy.url}${SECRET}/rendered`)).status).toBe(404);
  expect(read).toEqual(['open']);
});

test('keeps the reason of a refusal for the renderer', async () => {
  expect((await lookUp(`${SECRET}/closed`)).status).toBe(403);
  expect(proxy.error()).toMatchObject({ reason: 'LookupForbidden', message: 'the reason' });
});

test("answers helm's question for its records without asking the cluster", async () => {
  const reply = await lookUp(`${SECRET}?labelSelector=name%3Dweb%2Cowner%3Dhelm`);
  expect([await reply.json(), read]).toMatchObject([{ items: [{ metadata: { name: 'stand-in' } }] }, []]);
});
