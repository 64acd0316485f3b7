import type { ServingCertificate } from '@beachhead/certificates';
import * as http from 'node:http';
import * as https from 'node:https';

const LONGEST_SILENCE = 120_000;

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
