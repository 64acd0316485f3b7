import { hostnameOf, networkFaultOf, ProxyError } from '@beachhead/network';
import { connect } from 'node:tls';
import { ChartError } from '../chart-error.ts';

export function errnoOf(error: unknown): string {
  return String((error as NodeJS.ErrnoException | undefined)?.code ?? 'unknown error');
}

export function networkFault(error: unknown, { host }: URL): ChartError {
  if (error instanceof ProxyError) return proxyFault(error);
  const { kind, message } = networkFaultOf(error, host);
  return new ChartError(kind, message, { cause: error });
}

export function proxyFault({ message, cause }: ProxyError): ChartError {
  return new ChartError('proxy-failed', message, { cause });
}

const longestHandshake = 2000;

/**
 * HTTPS servers answer plain HTTP in different ways: a 400, an alert or a closed connection. A TLS handshake, over
 * which nothing is sent, tells for certain.
 */
export async function refuseIfHttps(url: URL, signal: AbortSignal): Promise<void> {
  if (url.protocol !== 'http:' || signal.aborted) return;
  const socket = connect({ host: hostnameOf(url), port: Number(url.port || 80), rejectUnauthorized: false });
  const speaksTls = await new Promise<boolean>((resolve) => {
    socket.setTimeout(longestHandshake, () => resolve(false));
    socket.on('secureConnect', () => resolve(true));
    socket.on('error', (error) => resolve(errnoOf(error).includes('_ALERT_')));
    socket.on('close', () => resolve(false));
  });
  socket.destroy();
  if (speaksTls) throw new ChartError('server-is-https', `${url.host} speaks HTTPS, but plain HTTP was used`);
}
