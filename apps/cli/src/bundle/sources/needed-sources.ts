import { digestOf } from '@beachhead/charts';
import {
  Bucket,
  fluxSourceKindOf,
  fluxSourceKinds,
  GitRepository,
  keyOf,
  listen,
  messageOf,
  OCIRepository,
  timestamp,
  titleOf,
} from '@beachhead/core';
import type { FluxSource, Kind, KubeObject, ObjectName } from '@beachhead/core';
import type { HubReader } from '@beachhead/releases';
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { sizeText, tell } from '../progress.ts';
import { fetchForBundle, type SourceAccess, type SourceDownload } from './source-downloads.ts';

/** Stands in for source-fetcher, and downloads each Git repository, bucket and OCI artifact when it is first read. */
export class NeededSources {
  readonly downloaded: SourceDownload[] = [];
  readonly problems: string[] = [];
  /** Warnings about sources that are not bundled, and that the site must therefore have itself. */
  readonly leftOut: Set<string> = new Set();
  /** A view of the hub in which loading a source downloads it and sets its artifact. */
  readonly reader: HubReader;
  readonly #access: SourceAccess;
  readonly #skipUnpackaged: boolean;
  readonly #server = new LoopbackArchives();
  readonly #taken = new Map<string, Promise<SourceDownload | undefined>>();

  constructor(access: SourceAccess, skipUnpackaged = false) {
    this.#access = access;
    this.#skipUnpackaged = skipUnpackaged;
    const { hub } = access;
    const load = async <T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined> => {
      if (fluxSourceKindOf(kind.kind)) await this.takeIfDeclared(kind.kind, name);
      return hub.load(kind, name);
    };
    this.reader = { get: hub.get, client: hub.client, load };
  }

  skips(kind: string | undefined): boolean {
    return this.#skipUnpackaged && (kind === GitRepository.kind || kind === Bucket.kind);
  }

  /** Downloads a source once. Undefined if it is in `leftOut` or `problems`. Throws if the files do not declare it. */
  async take(kind: string, name: ObjectName): Promise<SourceDownload | undefined> {
    const title = `${kind} ${keyOf(name)}`;
    if (this.skips(kind)) return void this.leftOut.add(`${title} is left out, with its charts and manifests.`);
    const source = this.#sourceOf(kind, name);
    if (!source) throw new Error(`${title} is not in the files. Add it with -f${this.#orSkip(kind)}.`);
    const taken = this.#taken.get(title) ?? this.#download(source);
    this.#taken.set(title, taken);
    return taken;
  }

  /** Like `take`, but an undeclared source is only a warning: plain objects may use one that only the site declares. */
  async takeIfDeclared(kind: string, name: ObjectName): Promise<void> {
    if (this.skips(kind) || this.#sourceOf(kind, name)) await this.take(kind, name);
    else this.leftOut.add(`${kind} ${keyOf(name)} is not in the files, so it is left out.`);
  }

  /** The sources in the input files that nothing has read. */
  unread(): FluxSource[] {
    const kinds = fluxSourceKinds.filter(({ kind }) => !this.skips(kind));
    return kinds.flatMap((kind) => this.#access.hub.list(kind)).filter((source) => !this.#taken.has(titleOf(source)));
  }

  #sourceOf(kind: string, name: ObjectName): FluxSource | undefined {
    const known = fluxSourceKindOf(kind);
    return known && this.#access.hub.get(known, name);
  }

  #orSkip(kind: string): string {
    return kind === OCIRepository.kind ? '' : ', or add --skip-unpackaged if the site has that source itself';
  }

  async #download(source: FluxSource): Promise<SourceDownload | undefined> {
    const title = titleOf(source);
    try {
      const download = await fetchForBundle(source, this.#access);
      const { archive, bundled } = download;
      tell(`Fetched ${title} at ${bundled.revision} (${sizeText(archive.length)})`);
      const artifact = {
        url: await this.#server.urlOf(archive),
        digest: digestOf(archive),
        revision: bundled.revision,
        path: '',
        lastUpdateTime: timestamp(),
      };
      const status = { artifact, observedGeneration: source.metadata.generation };
      this.#access.hub.put(fluxSourceKindOf(source.kind) as Kind<FluxSource>, { ...source, status });
      this.downloaded.push(download);
      return download;
    } catch (error) {
      const message = messageOf(error);
      this.problems.push(message.startsWith(title) ? message : `${title}: ${message}`);
      return undefined;
    }
  }
}

/** Serves archives to this process, since the deployer's code reads a source at the URL in its status. */
export class LoopbackArchives {
  readonly #archives = new Map<string, Buffer>();
  readonly #server = createServer(({ url = '' }, response) => {
    const archive = this.#archives.get(url);
    response.writeHead(archive ? 200 : 404, { connection: 'close' }).end(archive);
  }).unref();
  #port: Promise<number> | undefined;

  /** Serves the archive at a random URL, which no other user of this machine can guess. */
  async urlOf(archive: Buffer): Promise<string> {
    const path = `/${randomUUID()}.tar.gz`;
    this.#archives.set(path, archive);
    this.#port ??= listen(this.#server, { host: '127.0.0.1', port: 0 }, 'a port for reading sources');
    return `http://127.0.0.1:${await this.#port}${path}`;
  }
}
