import { once } from 'node:events';
import type { Server, ServerResponse } from 'node:http';
import { deadline, whenAborted, withDeadline } from '../queue/deadline.ts';

/** Longer than the 90 s for which Go keeps an idle connection, so that none is closed under a client's next request. */
const KEEP_ALIVE = 100_000;
/**
 * With `--shutdown-delay=5s`, this many delays, `LONGEST_DRAIN` and the release of the Lease fit in the 60 s that the
 * Pods have to stop.
 */
const MOST_DELAYS = 4;
/** An API server waits as long for a webhook. */
const LONGEST_DRAIN = 30_000;

const unanswered = new WeakMap<Server, Set<ServerResponse>>();

export function keepConnections(server: Server): void {
  server.keepAliveTimeout = KEEP_ALIVE;
  const responses = new Set<ServerResponse>();
  unanswered.set(server, responses);
  server.prependListener('request', (_, response: ServerResponse) => {
    responses.add(response.once('close', () => responses.delete(response)));
  });
}

/**
 * Resolves when no request has come for `delay`, since a Service goes on sending some to a Pod that has been told to
 * stop. Meanwhile each answer closes its connection, so that busy clients move to another replica.
 */
export function untilQuiet(servers: readonly Server[], delay: number): Promise<void> {
  return withDeadline(MOST_DELAYS * delay, undefined, async (latest) => {
    const quiet = deadline(delay, latest);
    const answerLast = (_: unknown, response: ServerResponse): void => {
      response.setHeader('connection', 'close');
      quiet.extend();
    };
    for (const server of servers) {
      server.prependListener('request', answerLast);
      // Otherwise the client of a slow request would send its next one on a connection that is about to be closed.
      for (const slow of unanswered.get(server) ?? []) if (!slow.headersSent) slow.setHeader('connection', 'close');
    }
    await whenAborted(quiet.signal);
    quiet.release();
  });
}

/** Takes no more connections, and gives the requests in progress some time to end. */
export async function drain(server: Server): Promise<void> {
  // A connection whose request ends after `close` would stay open for its next one.
  const sweep = setInterval(() => server.closeIdleConnections(), 50);
  const closed = once(server.close(), 'close', { signal: AbortSignal.timeout(LONGEST_DRAIN) });
  await closed.catch(() => server.closeAllConnections());
  clearInterval(sweep);
}
