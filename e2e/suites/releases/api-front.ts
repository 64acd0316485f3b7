import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import https from 'node:https';
import { buffer, text } from 'node:stream/consumers';
import { parse, stringify } from 'yaml';
import type { TestCluster } from '../../harness/index.ts';
import { startServer } from '../../harness/servers/loopback-server.ts';
import { accessOf } from '../../harness/tls-access.ts';

/** An HTTP status, or a connection that breaks before the server has the request or after it has acted on it. */
export type InjectedReply = number | 'a lost request' | 'a lost reply';

export interface ApiFault {
  /** How many requests it has met. */
  hits: number;
  end(): void;
}

export interface ApiFront {
  kubeconfig: string;
  /** Troubles the next requests whose `METHOD URL BODY` matches. */
  fail(requests: RegExp, trouble: InjectedReply, times?: number): ApiFault;
  close(): void;
}

interface Kubeconfig {
  clusters: [{ cluster: Record<string, string> }];
  users: [{ user: Record<string, string> }];
}

/** What the API server itself answers with a Status. The other codes come from a proxy, as plain text. */
const STATUSES: Record<number, { reason: string; message: string }> = {
  403: { reason: 'Forbidden', message: 'the change freeze forbids this' },
  409: { reason: 'Conflict', message: 'Operation cannot be fulfilled on resourcequotas "team": it has been modified' },
  429: { reason: 'TooManyRequests', message: 'Too many requests, please try again later.' },
};

/** Stands before a real API server as a load balancer would, and spoils chosen requests. */
export async function startApiFront(cluster: TestCluster): Promise<ApiFront> {
  const agent = new https.Agent({ ...accessOf(cluster.kubeconfig).tls, keepAlive: true });
  const faults: (ApiFault & { requests: RegExp; trouble: InjectedReply; times: number })[] = [];

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await buffer(request);
    const line = `${request.method} ${request.url} ${body.toString()}`;
    const fault = faults.find(({ requests, hits, times }) => hits < times && requests.test(line));
    if (fault) fault.hits++;
    if (typeof fault?.trouble === 'number') return refuse(response, fault.trouble);
    if (fault?.trouble === 'a lost request') return void response.destroy();

    const { authorization: _token, ...headers } = request.headers;
    const forwarded = https.request(cluster.client.server, {
      method: request.method,
      path: request.url,
      headers,
      agent,
    });
    response.on('close', () => response.writableFinished || forwarded.destroy());
    forwarded.on('error', () => response.destroy());
    forwarded.on('response', (reply) => {
      reply.on('error', () => response.destroy());
      if (fault) return void response.destroy();
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      reply.pipe(response);
    });
    forwarded.end(body);
  }

  const server = await startServer({ tls: true }, (request, response) => {
    answer(request, response).catch(() => response.destroy());
  });
  const config = parse(cluster.kubeconfig) as Kubeconfig;
  config.clusters[0].cluster = { server: server.url, 'certificate-authority-data': btoa(server.caCert) };
  config.users[0].user = { token: 'replaced-by-the-front' };
  return {
    kubeconfig: stringify(config, { lineWidth: 0 }),
    fail(requests, trouble, times = 1) {
      const fault = { requests, trouble, times, hits: 0, end: () => void (fault.times = 0) };
      faults.push(fault);
      return fault;
    },
    close() {
      server.close();
      agent.destroy();
    },
  };
}

/** The server's own JSON, whose large integers a parser would round. */
export async function rawJsonAt(cluster: TestCluster, path: string): Promise<string> {
  const request = https.get(cluster.client.server + path, { ...accessOf(cluster.kubeconfig).tls, agent: false });
  const [reply] = (await once(request, 'response')) as [IncomingMessage];
  return text(reply);
}

function refuse(response: ServerResponse, code: number): void {
  const status = STATUSES[code];
  if (!status) return void response.writeHead(code, { 'content-type': 'text/plain' }).end('the proxy says no');
  const body = { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, ...status };
  response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}
