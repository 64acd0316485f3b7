import type { KeyPair } from '@beachhead/local-fleet';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';

export interface ForwardProxyOptions {
  scheme?: 'http' | 'https' | 'socks5';
  /** Its own, under `https`. */
  certificate?: KeyPair;
  /** `USER:PASSWORD` */
  login?: string;
  /** The port that every tunnel leads to [the one asked for]. With 0 it never answers. */
  tunnelTo?: number;
}

/** A proxy as a company has one. It leads every name to loopback, and answers plain HTTP itself with "relayed". */
export interface ForwardProxy {
  /** `127.0.0.1:PORT` */
  host: string;
  /** Such as `CONNECT charts.test:443`, `SOCKS charts.test:443` or `GET http://charts.test/`. */
  asked: string[];
  close(): void;
}

export async function startForwardProxy(options: ForwardProxyOptions = {}): Promise<ForwardProxy> {
  const asked: string[] = [];
  const sockets = new Set<Socket>();
  const server = (options.scheme === 'socks5' ? socksServer : httpServer)(options, asked);
  server.on('connection', (socket: Socket) => sockets.add(socket.on('error', () => undefined)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    asked,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function httpServer({ certificate, login, tunnelTo }: ForwardProxyOptions, asked: string[]): Server {
  const admits = ({ method, url, headers }: http.IncomingMessage): boolean => {
    asked.push(`${method} ${url}`);
    return !login || headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  };
  const server = certificate ? https.createServer(certificate) : http.createServer();
  server.on('request', (request: http.IncomingMessage, response: http.ServerResponse) =>
    response.writeHead(admits(request) ? 200 : 407).end('relayed'),
  );
  return server.on('connect', (request: http.IncomingMessage, socket: Duplex) => {
    if (!admits(request)) return void socket.end('HTTP/1.1 407 No\r\n\r\n');
    tunnel(socket, 'HTTP/1.1 200 OK\r\n\r\n', tunnelTo ?? Number(request.url?.split(':').at(-1)));
  });
}

/** RFC 1928 and 1929, for names and IPv4 addresses. On loopback each message arrives whole. */
function socksServer({ login, tunnelTo }: ForwardProxyOptions, asked: string[]): Server {
  async function serve(socket: Socket): Promise<void> {
    const exchange = async (...answer: number[]): Promise<Buffer> => {
      socket.write(Buffer.from(answer));
      return ((await once(socket, 'data')) as [Buffer])[0];
    };
    await exchange();
    let message = await exchange(5, login ? 2 : 0);
    if (login) {
      const end = 2 + message.readUInt8(1);
      const given = `${message.toString('utf8', 2, end)}:${message.toString('utf8', end + 1)}`;
      if (given !== login) return void socket.end(Buffer.from([1, 1]));
      message = await exchange(1, 0);
    }
    const host = message[3] === 1 ? message.subarray(4, 8).join('.') : message.subarray(5, -2).toString();
    const port = message.readUInt16BE(message.length - 2);
    asked.push(`SOCKS ${host}:${port}`);
    tunnel(socket, Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]), tunnelTo ?? port);
  }
  return createServer((socket) => void serve(socket).catch(() => socket.destroy()));
}

function tunnel(socket: Duplex, greeting: string | Buffer, port: number): void {
  if (!port) return;
  socket.write(greeting);
  pipeline(socket, connect(port, '127.0.0.1'), socket, () => undefined);
}
