import { get, type IncomingMessage } from 'node:http';
import type { OpenFile } from './digest-index.ts';

/** Marks a request from another replica, which is answered only from local disk, so that requests cannot loop. */
export const PEER_HEADER = 'beachhead-peer';

const SILENCE = 3000;
const REST = 1000;
/** The Service picks a replica for each connection, and may pick the one that asks. */
const SERVICE_ATTEMPTS = 4;

interface PeerOptions {
  /** The leader's own address, on a standby. */
  leader(this: void): string | undefined;
  /** The address that all ready replicas share, if there can be others. */
  service?: string;
}

/** The other replicas, as a source of files. No address is ever taken from a source object. */
export class Peers {
  readonly #options: PeerOptions;
  readonly #restingUntil = new Map<string, number>();

  constructor(options: PeerOptions) {
    this.#options = options;
  }

  /** Gets a file from the leader or another replica. `absent` means that the leader answered that it lacks it too. */
  async open(path: string): Promise<OpenFile | 'absent' | 'unknown'> {
    const { leader, service } = this.#options;
    const fromLeader = await this.#ask(leader(), path);
    let answer = fromLeader;
    for (let attempt = 0; typeof answer === 'string' && attempt < SERVICE_ATTEMPTS; attempt++) {
      answer = await this.#ask(service, path);
    }
    return typeof answer === 'string' ? fromLeader : answer;
  }

  async #ask(address: string | undefined, path: string): Promise<OpenFile | 'absent' | 'unknown'> {
    if (!address || performance.now() < (this.#restingUntil.get(address) ?? 0)) return 'unknown';
    try {
      const reply = await new Promise<IncomingMessage>((resolve, reject) => {
        const options = { path: `/${path}`, agent: false, timeout: SILENCE, headers: { [PEER_HEADER]: '1' } };
        const request = get(`http://${address}`, options, resolve);
        request.on('error', reject).on('timeout', () => request.destroy(new Error(`${address} is silent`)));
      });
      this.#restingUntil.delete(address);
      const size = Number(reply.headers['content-length']);
      if (reply.statusCode === 200 && size >= 0) return { size, content: reply, close: () => reply.destroy() };
      reply.destroy();
      return reply.statusCode === 404 ? 'absent' : 'unknown';
    } catch {
      // Otherwise each of a thousand files would wait for the same dead replica.
      this.#restingUntil.set(address, performance.now() + REST);
      return 'unknown';
    }
  }
}
