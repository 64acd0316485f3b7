import type { ServingCertificate } from '@beachhead/certificates';
import { messageOf } from '@beachhead/core';
import { trustInClientsOf } from '@beachhead/network';
import type { IncomingMessage, RequestListener } from 'node:http';
import { createServer, type Server } from 'node:https';
import { WEBHOOK_PATH } from './flags.ts';
import { AdmissionDenial, answerTo, parseReview, type Review } from './review.ts';

/** Resolves to a denial, or to undefined to allow the request. The signal aborts when the caller hangs up. */
export type Decide = (review: Review, signal: AbortSignal) => Promise<AdmissionDenial | undefined>;

// Two objects of the 3 MiB that an API server accepts, and the rest of the review.
const LARGEST_BODY = 7 * 2 ** 20;
const MOST_HELD = 8 * LARGEST_BODY;
const MOST_CONNECTIONS = 256;
const LONGEST_UPLOAD = 10_000;

/** With `clientCa`, a caller without a certificate from it does not get past the handshake. */
export function webhookServer(certificate: ServingCertificate, clientCa: string | undefined, decide: Decide): Server {
  const limits = {
    requestTimeout: LONGEST_UPLOAD,
    handshakeTimeout: LONGEST_UPLOAD,
    connectionsCheckingInterval: 1000,
  };
  const ca = clientCa === undefined ? undefined : trustInClientsOf(clientCa);
  const server = createServer({ ...limits, ca, requestCert: ca !== undefined }, reviewHandler(decide));
  server.maxConnections = MOST_CONNECTIONS;
  certificate.onChange(({ cert, key }) => server.setSecureContext({ cert, key, ca }));
  return server;
}

function reviewHandler(decide: Decide): RequestListener {
  let held = 0;
  return (request, response) => {
    const gone = new AbortController();
    let size = 0;
    response.once('close', () => gone.abort(new Error('the caller hung up')));
    const answer = async (): Promise<string> => {
      if (request.url?.split('?')[0] !== WEBHOOK_PATH)
        throw new AdmissionDenial(404, `Only ${WEBHOOK_PATH} is served.`);
      if (request.method !== 'POST') throw new AdmissionDenial(405, 'POST an AdmissionReview.');
      const body = await bodyOf(request, (bytes) => {
        size += bytes;
        held += bytes;
        if (size > LARGEST_BODY) throw new AdmissionDenial(413, 'The review is over 7 MiB. Make spec.values smaller.');
        if (held > MOST_HELD) throw new AdmissionDenial(503, 'The webhook holds too many reviews. Try again.');
      });
      const review = parseReview(body);
      return JSON.stringify(answerTo(review, await decide(review, gone.signal)));
    };
    void answer()
      .then(
        (text) => response.writeHead(200, { 'content-type': 'application/json' }).end(text),
        (error: unknown) => {
          const code = error instanceof AdmissionDenial ? error.code : 500;
          response.writeHead(code, { 'content-type': 'text/plain' }).end(`${messageOf(error)}\n`);
          // A caller that is still sending would otherwise see a reset, not the answer.
          request.resume();
        },
      )
      .finally(() => (held -= size));
  };
}

async function bodyOf(request: IncomingMessage, count: (bytes: number) => void): Promise<string> {
  const chunks: Buffer[] = [];
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    count(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
