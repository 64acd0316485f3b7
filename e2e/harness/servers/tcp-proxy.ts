import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** Stands between a client and a server, to fail as a network does. */
export interface TcpProxy {
  /** `127.0.0.1:PORT` */
  host: string;
  /** Resets every connection, and each new one. */
  cut(): void;
  /** Keeps connections open and accepts new ones, but passes no byte. */
  hang(): void;
  resume(): void;
  /** Refuses connections for good. A client gives up on that at once, but tries again for some seconds after a reset. */
  close(): void;
}

export async function startTcpProxy(targetHost: string): Promise<TcpProxy> {
  const target = new URL(`tcp://${targetHost}`);
  const sockets = new Set<Socket>();
  let state: 'open' | 'cut' | 'hanging' = 'open';

  function relay(from: Socket, to: Socket): void {
    sockets.add(from);
    from.setNoDelay().on('data', (chunk) => to.write(chunk));
    from.on('end', () => to.end()).on('error', () => to.destroy());
    from.on('close', () => {
      sockets.delete(from);
      to.destroySoon();
    });
    if (state === 'hanging') from.pause();
  }

  const server = createServer((client) => {
    if (state === 'cut') return void client.resetAndDestroy();
    const upstream = connect(Number(target.port), target.hostname);
    relay(client, upstream);
    relay(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  function enter(next: typeof state, change: (socket: Socket) => void): void {
    state = next;
    sockets.forEach(change);
  }
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    cut: () => enter('cut', (socket) => (socket.writableEnded ? socket.destroy() : socket.resetAndDestroy())),
    hang: () => enter('hanging', (socket) => socket.pause()),
    resume: () => enter('open', (socket) => socket.resume()),
    close() {
      server.close();
      enter('cut', (socket) => socket.destroy());
    },
  };
}
