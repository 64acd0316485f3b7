import { keyOf, Secret, secretData, wait, type Failure, type SecretReference } from '@beachhead/core';
import type { HubReader } from '../release-source.ts';

/** Where a profile's Secrets are read: always in `confinement` if set, else by default in the cluster's namespace. */
export interface SecretScope {
  clusterNamespace: string;
  confinement: string | undefined;
}

export interface LoadedSecret {
  title: string;
  data: Record<string, string>;
  /** Throws if the key is missing or empty. */
  bytesIn(key: string): Buffer;
}

/** The Secret that `field` of a chart entry names, if it names one. `fail` makes the failures. */
export async function loadSecret(
  hub: HubReader,
  field: string,
  reference: SecretReference | undefined,
  { confinement, clusterNamespace }: SecretScope,
  fail: (reason: string, message: string) => Failure = wait,
): Promise<LoadedSecret | undefined> {
  if (!reference?.name) return undefined;
  const name = { namespace: confinement ?? (reference.namespace || clusterNamespace), name: reference.name };
  const title = `Secret ${keyOf(name)}`;
  const secret = await hub.load(Secret, name);
  if (!secret) {
    const confined = reference.namespace && reference.namespace !== name.namespace;
    const why = confined ? ', and this profile reads no other namespace' : '';
    throw fail('SecretNotFound', `${title} does not exist${why}. Create it, or correct ${field}.`);
  }
  const { data = {} } = secret;
  return {
    title,
    data: secretData(secret),
    bytesIn(key) {
      const encoded = Object.hasOwn(data, key) ? data[key] : undefined;
      if (!encoded) throw fail('InvalidSecret', `${title} has no key "${key}". Add it.`);
      return Buffer.from(encoded, 'base64');
    },
  };
}
