import { entriesOf, openIndexRepository, openRepository, tlsSettingsIn } from '@beachhead/charts';
import type { ChartVersion, RepositoryOptions } from '@beachhead/charts';
import { dockerConfigKeyOf, isApiError, keyOf, Secret, secretData, titleOf, withDeadline } from '@beachhead/core';
import type { HelmRepository, Kind, KubeClient, KubeObject, ObjectName } from '@beachhead/core';
import type { HubReader } from '@beachhead/releases';
import { buffer } from 'node:stream/consumers';
import type { Snapshot } from './snapshot.ts';

const LOOK_TIMEOUT = 20_000;
const PULL_TIMEOUT = 120_000;

type SecretAccess = Pick<RepositoryOptions, 'credentials' | 'ca' | 'clientCertificate'>;

/** A repository as this machine reaches it. Its login is read, and its index downloaded, once and only if needed. */
export class ChartRepository {
  readonly #open: () => Promise<RepositoryOptions>;
  readonly #signal: AbortSignal;
  #access?: Promise<RepositoryOptions>;
  #index?: Promise<Buffer>;

  constructor(open: () => Promise<RepositoryOptions>, signal: AbortSignal) {
    this.#open = open;
    this.#signal = signal;
  }

  /** A HelmRepository, with the login and the certificates of its Secrets. */
  static of(hub: HubReader, repository: HelmRepository, signal: AbortSignal): ChartRepository {
    const { namespace } = repository.metadata;
    const load = async (reference: { name: string } | undefined): Promise<Secret | undefined> => {
      const secret = reference && (await hub.load(Secret, { namespace, name: reference.name }));
      if (reference && !secret) throw new Error(`Secret ${keyOf({ namespace, name: reference.name })} does not exist`);
      return secret;
    };
    return new ChartRepository(async () => {
      const [login, tls] = [await load(repository.spec.secretRef), await load(repository.spec.certSecretRef)];
      return { ...repositoryOptionsOf(repository, login, tls), owner: namespace };
    }, signal);
  }

  /** The newest version of a chart. From an OCI registry it reads only the tags, which does not count as a pull. */
  async newest(name: string, { prereleases }: { prereleases: boolean }): Promise<string> {
    const range = prereleases ? '>=0.0.0-0' : '*';
    const repository = openRepository(await this.#options());
    const tag = await withDeadline(LOOK_TIMEOUT, this.#signal, async (signal) =>
      repository.chooseTag?.(name, range, signal),
    );
    return tag ?? (await this.#resolve(name, range)).version;
  }

  async pull(name: string, version: string): Promise<Buffer> {
    const [chart, access] = [await this.#resolve(name, version), await this.#options()];
    return withDeadline(PULL_TIMEOUT, this.#signal, (signal) => openRepository(access).pull(chart, signal));
  }

  async #resolve(name: string, range: string): Promise<ChartVersion> {
    const access = await this.#options();
    if (access.url.startsWith('oci:')) {
      return withDeadline(LOOK_TIMEOUT, this.#signal, (signal) => openRepository(access).resolve(name, range, signal));
    }
    const repository = openIndexRepository(access);
    this.#index ??= withDeadline(LOOK_TIMEOUT, this.#signal, (signal) => buffer(repository.downloadIndex(signal)));
    return repository.choose(name, range, entriesOf(await this.#index, name));
  }

  #options(): Promise<RepositoryOptions> {
    return (this.#access ??= this.#open());
  }
}

/** Reads from the snapshot. What that lacks, such as Secrets, is loaded from the hub with the caller's rights. */
export function hubReaderOf(snapshot: Snapshot, client: KubeClient, signal: AbortSignal): HubReader {
  const load = <T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined> =>
    client.get(kind, name, { signal }).catch((error: unknown) => {
      if (!isApiError(error, 403)) throw error;
      throw new Error(`you may not read ${titleOf({ kind: kind.kind, metadata: name })}`, { cause: error });
    });
  return { client, load, get: (kind, name) => snapshot.get(kind, name) };
}

/** A HelmRepository as source-fetcher reads it, given the Secrets of its `secretRef` and `certSecretRef`. */
export function repositoryOptionsOf(repository: HelmRepository, login?: Secret, tls?: Secret): RepositoryOptions {
  const { url, type = 'default', insecure, passCredentials, certSecretRef } = repository.spec;
  const access = accessIn(login, certSecretRef ? tls : login, dockerConfigKeyOf(repository));
  return { url, type, plainHttp: insecure, passCredentials, ...access };
}

/** `key` is where `login` may hold a Docker config. */
export function accessIn(login?: Secret, tls?: Secret, key = '.dockerconfigjson'): SecretAccess {
  const { username, password = '', 'config.json': plain, [key]: dockerConfig = plain } = login ? secretData(login) : {};
  return {
    credentials: dockerConfig ? { dockerConfig } : username ? { username, password } : undefined,
    ...tlsSettingsIn(tls ? secretData(tls) : {}).tls,
  };
}
