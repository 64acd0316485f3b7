import { type RepositoryOptions, tlsSettingsIn } from '@beachhead/charts';
import { dockerConfigKeyOf, secretData, type HelmRepository, type Secret } from '@beachhead/core';

type SecretAccess = Pick<RepositoryOptions, 'credentials' | 'ca' | 'clientCertificate'>;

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
