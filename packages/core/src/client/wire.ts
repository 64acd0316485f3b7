import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { Readable } from 'node:stream';
import { codeOf } from '../api/failure.ts';
import type { Call } from './call.ts';

/** A request as either version of HTTP sends it. */
export interface WireRequest {
  method: string;
  /** With its query. */
  path: string;
  headers: OutgoingHttpHeaders;
  body?: Buffer;
  call: Call;
}

/** A reply whose headers are in. Its body is destroyed when the call is cut short. */
export interface OpenReply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
  /** Once the body has ended or failed: why it is not whole, if it is not. */
  fault(error?: Error): Error | undefined;
  /** Tells the server that the rest is not wanted. */
  cancel(): void;
}

/** The connection or the stream was closed before the reply's end. */
export class Reset extends Error {
  readonly code = 'ECONNRESET';
}

/** The server refused the request unread, or had closed the connection that we kept. Even a write may be sent again. */
export class NotTaken extends Reset {}

export function isReset(error: unknown): boolean {
  return ['ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? '');
}

export function bytesOf(reply: OpenReply): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const { body } = reply;
    const chunks: Buffer[] = [];
    const settle = (): void => {
      const fault = reply.fault(body.errored ?? undefined);
      if (fault) reject(fault);
      else resolve(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks));
    };
    if (body.destroyed) return settle();
    body.on('data', (chunk: Buffer) => chunks.push(chunk));
    body.on('end', settle).on('error', settle);
    body.on('close', () => body.readableEnded || settle());
  });
}

/** Reads no faster than its caller, so that the server holds back what a slow one has not taken. */
export async function* textChunksOf(reply: OpenReply): AsyncGenerator<string> {
  let error: Error | undefined;
  try {
    yield* reply.body.setEncoding('utf8').iterator({ destroyOnReturn: false }) as AsyncIterable<string>;
  } catch (thrown) {
    error = thrown as Error;
  } finally {
    if (!error && !reply.body.readableEnded) reply.cancel();
  }
  const fault = reply.fault(error);
  if (fault) throw fault;
}
