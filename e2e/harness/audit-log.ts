import { createReadStream, statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';

/** One request, as the API server recorded it. A watch is recorded when it starts and again when it ends. */
export interface AuditEvent {
  verb: string;
  requestURI: string;
  user: { username: string };
  objectRef?: { resource: string; apiGroup?: string; namespace?: string; name?: string; subresource?: string };
  responseStatus?: { code: number; message?: string; details?: { causes?: { reason: string }[] } };
}

const READS = new Set(['get', 'list', 'watch']);

/** Whether a request asked for a change, granted or not. */
export function isWrite({ verb, requestURI }: AuditEvent): boolean {
  return !READS.has(verb) && !requestURI.includes('dryRun=All');
}

/** Follows a local cluster's audit log from its present end. */
export class AuditLog {
  readonly #path: string;
  #offset: number;

  constructor(path: string) {
    this.#path = path;
    this.#offset = statSync(path).size;
  }

  /** The events since the last call. Only lines that hold `text` are parsed. */
  async take(text: string): Promise<AuditEvent[]> {
    // A log that has shrunk was rotated.
    if (statSync(this.#path).size < this.#offset) this.#offset = 0;
    const added = await buffer(createReadStream(this.#path, { start: this.#offset }));
    // The last line may be half written, and so may the one that was last when we began.
    const whole = added.subarray(0, added.lastIndexOf('\n') + 1);
    this.#offset += whole.length;
    const lines = whole.toString().split('\n');
    return lines
      .filter((line) => line.startsWith('{"kind":"Event"') && line.includes(text))
      .map((line) => JSON.parse(line) as AuditEvent);
  }
}
