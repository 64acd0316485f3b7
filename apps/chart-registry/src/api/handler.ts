import type { ServingCertificate } from '@beachhead/certificates';
import * as http from 'node:http';
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import * as https from 'node:https';
import { pipeline } from 'node:stream/promises';
import type { Catalog } from '../bundles/catalog.ts';
import type { RegistryResponse } from './answer.ts';
import { answerFor, routeOf } from './routes.ts';

export interface Exchange {
  endpoint: string;
  method: string;
  url: string;
  code: number;
  /** Why the answer was not sent to its end. */
  error?: unknown;
}

const LONGEST_SILENCE = 120_000;

export function registryHandler(
  library: { readonly catalog: Catalog },
  done: (exchange: Exchange) => void,
): RequestListener {
  return (request, response) => {
    const { method = '', url = '' } = request;
    const route = routeOf(url);
    const answer = answerFor(library.catalog, route, request);
    const exchange = { endpoint: route.endpoint, method, url, code: answer.status };
    send(answer, request, response).then(
      () => done(exchange),
      (error: unknown) => {
        response.destroy();
        done({ ...exchange, error });
      },
    );
  };
}

async function send(
  { status, headers, body }: RegistryResponse,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  response.writeHead(status, { ...headers, 'docker-distribution-api-version': 'registry/2.0' });
  if (request.method === 'HEAD') return void response.end();
  if (typeof body !== 'object') return void response.end(body);
  body.snapshot.hold();
  try {
    await pipeline(body.snapshot.bundle.stream(body), response);
  } finally {
    await body.snapshot.release();
  }
}

/** Without a certificate it speaks plain HTTP. A new certificate serves new connections, and breaks no open one. */
export function registryServer(
  handler: http.RequestListener,
  certificate: ServingCertificate | undefined,
): http.Server {
  if (!certificate) return http.createServer(handler).setTimeout(LONGEST_SILENCE);
  const server = https.createServer(handler).setTimeout(LONGEST_SILENCE);
  certificate.onChange(({ cert, key }) => server.setSecureContext({ cert, key }));
  return server;
}
