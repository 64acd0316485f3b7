import type { Credentials, RepositoryOptions } from '@beachhead/charts';
import {
  DOCKER_CONFIG_KEY_ANNOTATION,
  dockerConfigKeyOf,
  hashOf,
  parseDuration,
  type HelmRepository,
  type Hub,
} from '@beachhead/core';
import { secretIn, tlsIn, type NamedSecret } from '@beachhead/sources';
import { checkCloudLogin, cloudLogin } from '../cloud/cloud-login.ts';

/** How to reach a repository. Its Secrets are read on every pass, so editing one requeues the caller. */
export async function repositoryOptions(
  repository: HelmRepository,
  hub: Hub,
  signal?: AbortSignal,
): Promise<RepositoryOptions> {
  const { spec } = repository;
  const [login, certificates] = await Promise.all([
    secretIn('secretRef', repository, hub),
    secretIn('certSecretRef', repository, hub),
  ]);
  // Flux once kept certificates in secretRef, and still reads them there.
  const holder = certificates ?? login;
  const tls = holder && tlsIn(holder);
  if (certificates && !tls) throw certificates.fault('has no certificate', 'Add ca.crt, or tls.crt and tls.key, to it');
  const credentials = login && credentialsIn(login, repository);
  if (login && !credentials && !tlsIn(login)) {
    throw login.fault('has no credentials', 'Add the keys username and password to it');
  }
  return {
    owner: repository.metadata.namespace,
    url: spec.url,
    type: spec.type ?? 'default',
    plainHttp: spec.insecure,
    passCredentials: spec.passCredentials,
    timeout: parseDuration(spec.timeout ?? '') || undefined,
    credentials: credentials ?? (await cloudLogin(repository, signal)),
    ...tls,
  };
}

/** Changes whenever `repositoryOptions` may. Throws if a Secret is missing or the cloud provider is not allowed. */
export async function accessVersionOf(repository: HelmRepository, hub: Hub): Promise<string> {
  checkCloudLogin(repository);
  const secrets = await Promise.all([
    secretIn('secretRef', repository, hub),
    secretIn('certSecretRef', repository, hub),
  ]);
  const { uid, generation } = repository.metadata;
  return hashOf([uid, generation, dockerConfigKeyOf(repository), ...secrets.map((secret) => secret?.version ?? '')]);
}

function credentialsIn(secret: NamedSecret, repository: HelmRepository): Credentials | undefined {
  const key = dockerConfigKeyOf(repository);
  const { username, password, [key]: dockerConfig } = secret.data;
  if (typeof dockerConfig === 'string' && dockerConfig) return { dockerConfig };
  if (repository.metadata.annotations?.[DOCKER_CONFIG_KEY_ANNOTATION]) {
    throw secret.fault(`has no key "${key}"`, 'Add a Docker config under that key to it');
  }
  if (username !== undefined && password !== undefined) return { username, password };
  if (username !== undefined) throw secret.fault('has a username but no password', 'Add the key password to it');
  if (password !== undefined) throw secret.fault('has a password but no username', 'Add the key username to it');
  return undefined;
}
