import { listen } from '@beachhead/core';
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';

/** Serves archives to this process, since the deployer's code reads a source at the URL in its status. */
export class ArchiveServer {
  readonly #archives = new Map<string, Buffer>();
  readonly #server = createServer(({ url = '' }, response) => {
    const archive = this.#archives.get(url);
    response.writeHead(archive ? 200 : 404, { connection: 'close' }).end(archive);
  }).unref();
  #port: Promise<number> | undefined;

  /** No other user of this machine can guess it. */
  async urlOf(archive: Buffer): Promise<string> {
    const path = `/${randomUUID()}.tar.gz`;
    this.#archives.set(path, archive);
    this.#port ??= listen(this.#server, { host: '127.0.0.1', port: 0 }, 'a port for reading sources');
    return `http://127.0.0.1:${await this.#port}${path}`;
  }
}
