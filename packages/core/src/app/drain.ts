import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';

const LONGEST_DRAIN = 10_000;

/** Closes each connection after its next answer, so that busy clients move to another replica before this one goes. */
export function endKeepAlive(server: Server): void {
  server.prependListener('request', (_, response: ServerResponse) => response.setHeader('connection', 'close'));
}

/** Takes no more connections, and gives the requests in progress some time to end. */
export async function drain(server: Server): Promise<void> {
  // A connection whose request ends after `close` would stay open for its next one.
  const sweep = setInterval(() => server.closeIdleConnections(), 50);
  const closed = once(server.close(), 'close', { signal: AbortSignal.timeout(LONGEST_DRAIN) });
  await closed.catch(() => server.closeAllConnections());
  clearInterval(sweep);
}
