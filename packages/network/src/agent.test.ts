import { expect, test } from '@jest/globals';
import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { Worker } from 'node:worker_threads';
import { createAgent } from './agent.ts';

// It accepts nothing until it is woken. With its queue full, the kernel drops a SYN, which is sent again after 1 s.
const SLEEPING_SERVER = `
  const { parentPort, workerData } = require('node:worker_threads');
  const server = require('node:http').createServer((_, response) => response.end());
  server.listen({ host: '127.0.0.1', port: 0, backlog: 1 }, () => {
    parentPort.postMessage(server.address().port);
    Atomics.wait(workerData, 0, 0);
  });`;

test('waits for a slow first address when the second cannot be reached', async () => {
  const alarm = new Int32Array(new SharedArrayBuffer(4));
  const server = new Worker(SLEEPING_SERVER, { eval: true, workerData: alarm });
  const [port] = await once(server, 'message');
  const queued = [1, 2].map(() => connect(port, '127.0.0.1').on('error', () => {}));
  await Promise.all(queued.map((socket) => once(socket, 'connect')));
  const lookup = (_name, _options, done) =>
    done(null, [
      { address: '127.0.0.1', family: 4 },
      { address: '::1', family: 6 },
    ]);
  const ask = (agent) => once(get({ host: 'hub.test', port, lookup, agent }), 'response');

  try {
    const patient = ask(createAgent({ protocol: 'http:' }, {}));
    await expect(ask(false)).rejects.toMatchObject({ code: 'ETIMEDOUT' });
    Atomics.store(alarm, 0, 1);
    Atomics.notify(alarm, 0);
    expect((await patient)[0].resume().statusCode).toBe(200);
  } finally {
    for (const socket of queued) socket.destroy();
    await server.terminate();
  }
});
