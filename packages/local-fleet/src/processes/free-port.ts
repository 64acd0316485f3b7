import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

const handedOut = new Set<number>();

/**
 * A free loopback port from below the kernel's ephemeral range. One from inside it could go to an outgoing
 * connection while its server is starting or restarting.
 */
export async function freePort(): Promise<number> {
  const [first, end] = portRange();
  for (let attempt = 0; attempt < 1000; attempt++) {
    const port = randomInt(first, end);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    if (await canListen(port)) return port;
  }
  throw new Error('cannot listen on any port of 127.0.0.1. Check that the loopback interface is up.');
}

/** A port is free until its server starts, so runs that go on side by side each need a range of their own. */
function portRange(): [first: number, end: number] {
  const range = process.env.BEACHHEAD_PORTS || '12000-32000';
  const [first = NaN, end = NaN] = /^\d+-\d+$/.test(range) ? range.split('-').map(Number) : [];
  if (first > 0 && first < end && end <= 65_536) return [first, end];
  throw new Error(`BEACHHEAD_PORTS is "${range}", which is not a range of ports. Write it as 12000-22000.`);
}

function canListen(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().once('error', () => resolve(false));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
  });
}
