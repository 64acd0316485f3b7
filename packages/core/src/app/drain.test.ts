import { expect, jest, test } from '@jest/globals';
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { drain, keepConnections, untilQuiet } from './drain.ts';

test('sheds kept-alive connections, ends the request in progress, and then takes no other', async () => {
  const server = createServer(({ url }, response) => (url === '/slow' ? response.write('begun, ') : response.end()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const [[, answer], slow] = await Promise.all([once(server, 'request'), fetch(`${url}/slow`)]);
  expect(slow.headers.get('connection')).toBe('keep-alive');

  await untilQuiet([server], 0);
  expect((await fetch(url)).headers.get('connection')).toBe('close');

  const drained = drain(server);
  await expect(fetch(url)).rejects.toThrow();
  answer.end('ended');
  expect(await slow.text()).toBe('begun, ended');
  await drained;
});

test('tells the client of a request that came before the stop not to use its connection again', async () => {
  const server = createServer();
  keepConnections(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const slow = fetch(`http://127.0.0.1:${server.address().port}`);
  const [, answer] = await once(server, 'request');
  await untilQuiet([server], 0);
  const drained = drain(server);
  answer.end();
  expect((await slow).headers.get('connection')).toBe('close');
  await drained;
});

test.each([
  ['no request', [], 5],
  ['a request after 4 s', [4], 9],
  ['requests without end', [4, 8, 12, 16, 19], 20],
])('with a delay of 5 s and %s, it is quiet after so many seconds', async (_, requests, expected) => {
  jest.useFakeTimers();
  const server = new EventEmitter();
  for (const second of requests) setTimeout(() => server.emit('request', {}, { setHeader() {} }), second * 1000);
  const began = Date.now();
  const ended = untilQuiet([server], 5000).then(() => Date.now());
  await jest.runAllTimersAsync().finally(() => jest.useRealTimers());
  expect((await ended) - began).toBe(expected * 1000);
});
