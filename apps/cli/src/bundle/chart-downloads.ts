import { entriesOf, openIndexRepository, openRepository, readMetadata } from '@beachhead/charts';
import { parseChartPath, pullChartPath } from '@beachhead/charts';
import type { Repository, RepositoryOptions } from '@beachhead/charts';
import { hashOf } from '@beachhead/core';
import { shownUrl } from '@beachhead/fleet';
import { buffer } from 'node:stream/consumers';
import { withFix, type DeclaredRepository } from './chart-origin.ts';
import { proofsOf, type Proofs } from './chart-proofs.ts';
import { sizeText, tell } from './progress.ts';
import type { UserLogins } from './user-logins.ts';

export interface DownloadedChart extends Proofs {
  name: string;
  version: string;
  origin: string;
  archive: Buffer;
}

const TIMEOUT = 300_000;

/** Downloads each index once and each chart once, however many objects ask for it. */
export class ChartDownloads {
  readonly #logins: UserLogins;
  readonly #ca: string | undefined;
  readonly #signal: AbortSignal;
  readonly #repositories = new Map<string, Promise<Repository>>();
  readonly #downloads = new Map<string, Promise<DownloadedChart>>();

  constructor(logins: UserLogins, ca: string | undefined, signal: AbortSignal) {
    this.#logins = logins;
    this.#ca = ca;
    this.#signal = signal;
  }

  get(origin: DeclaredRepository, name: string, range: string): Promise<DownloadedChart> {
    return once(this.#downloads, [origin, name, range], () =>
      this.#download(origin, name, range).catch((error: unknown) => {
        const cause = withFix(error, origin);
        throw new Error(`cannot pull ${name} ${range} from ${shownUrl(origin.url)}: ${cause}`, { cause: error });
      }),
    );
  }

  /** A chart that the origin's URL names by itself: an archive, or an `oci://` reference. */
  getPath(origin: DeclaredRepository, range: string | undefined): Promise<DownloadedChart> {
    const shown = shownUrl(origin.url);
    return once(this.#downloads, { origin, range }, async () => {
      try {
        const access = { ...(await this.#withLogins(origin)), version: range };
        const path = parseChartPath(origin.url);
        const archive = await pullChartPath(path, access, this.#signal);
        const { name, version } = await readMetadata(archive);
        tell(`Pulled ${name} ${version} from ${shown} (${sizeText(archive.length)})`);
        if (path.type === 'archive' || !path.digest) return { name, version, origin: shown, archive };
        // The path pins a manifest by digest, so the bundle must carry that exact manifest.
        const found = { name: path.name, version, url: shown, manifestDigest: path.digest };
        const proofs = await proofsOf(
          openRepository({ ...access, url: path.repository }),
          found,
          archive,
          this.#signal,
        );
        if (proofs.unread) throw new Error(proofs.unread);
        return { name, version, origin: shown, archive, ...proofs };
      } catch (error) {
        throw new Error(`cannot pull ${shown}: ${withFix(error, origin)}`, { cause: error });
      }
    });
  }

  async #download(from: DeclaredRepository, name: string, range: string): Promise<DownloadedChart> {
    const chart = from.url.startsWith('oci:') ? `${from.url.replace(/\/+$/, '')}/${name}` : undefined;
    const open = async (): Promise<Repository> => this.#open(await this.#withLogins(from, chart));
    const repository = await once(this.#repositories, [from, chart], open);
    const found = await repository.resolve(name, range, this.#signal);
    const { version } = found;
    const origin = shownUrl(from.url);
    const download = await once(this.#downloads, [from, found], async () => {
      const archive = await repository.pull(found, this.#signal);
      await readMetadata(archive);
      tell(`Pulled ${name} ${version} from ${origin} (${sizeText(archive.length)})`);
      const proofs = await proofsOf(repository, found, archive, this.#signal);
      if (proofs.unread) tell(`Could not look for signatures of ${name} ${version}: ${proofs.unread}`);
      return { name, version, origin, archive, ...proofs };
    });
    if (version !== range) tell(`Resolved ${name} ${JSON.stringify(range)} to ${version}`);
    return download;
  }

  /** Adds the user's own logins. Credentials in the manifests take precedence, since the hub would use those. */
  async #withLogins(origin: DeclaredRepository, address = origin.url): Promise<RepositoryOptions> {
    const declared =
      origin.credentials !== undefined || (URL.canParse(origin.url) && new URL(origin.url).username !== '');
    const own = declared && origin.url.startsWith('oci:') ? {} : await this.#logins.accessTo(address);
    return {
      ...origin,
      ...(!declared && own.credentials && { credentials: own.credentials, passCredentials: own.passCredentials }),
      ca: [origin.ca, own.ca, this.#ca].filter(Boolean).join('\n') || undefined,
      clientCertificate: origin.clientCertificate ?? own.clientCertificate,
      timeout: TIMEOUT,
    };
  }

  async #open(options: RepositoryOptions): Promise<Repository> {
    if (options.type === 'oci' || options.url.startsWith('oci:')) return openRepository(options);
    const repository = openIndexRepository(options);
    tell(`Reading the index of ${shownUrl(options.url)}`);
    const index = await buffer(repository.downloadIndex(this.#signal));
    return {
      ...repository,
      resolve: (name, range) => Promise.resolve(repository.choose(name, range, entriesOf(index, name))),
    };
  }
}

function once<T>(known: Map<string, Promise<T>>, key: unknown, make: () => Promise<T>): Promise<T> {
  const made = known.get(hashOf(key)) ?? make();
  known.set(hashOf(key), made);
  return made;
}
