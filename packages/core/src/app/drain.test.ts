import { expect, test } from '@jest/globals';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { drain, endKeepAlive } from './drain.ts';

test('sheds kept-alive connections, ends the request in progress, and then takes no other', async () => {
  const server = createServer(({ url }, response) => (url === '/slow' ? response.write('begun, ') : response.end()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const [[, answer], slow] = await Promise.all([once(server, 'request'), fetch(`${url}/slow`)]);
  expect(slow.headers.get('connection')).toBe('keep-alive');

  endKeepAlive(server);
  expect((await fetch(url)).headers.get('connection')).toBe('close');

  const drained = drain(server);
  await expect(fetch(url)).rejects.toThrow();
  answer.end('ended');
  expect(await slow.text()).toBe('begun, ended');
  await drained;
});
