import { digestOf } from '../archive/digest.ts';
import { environmentProxy } from '../transport/proxy-choice.ts';
import { createTransport, type Transport } from '../transport/transport.ts';
import type { RepositoryOptions } from './repository.ts';

/** Stands for one owner with one set of credentials. Whatever is remembered between requests is filed under it. */
export function identityOf({ owner, url, credentials, clientCertificate }: RepositoryOptions): string {
  const { username, password } = new URL(url);
  return digestOf(JSON.stringify([owner, username, password, credentials, clientCertificate]));
}

export function transportFor(options: RepositoryOptions): Transport {
  return createTransport({ ...options, owner: identityOf(options), proxy: options.proxy ?? environmentProxy });
}
