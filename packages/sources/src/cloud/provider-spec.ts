import type { HelmRepository } from '@beachhead/core';
import type { SpecFault } from '../spec-fault.ts';
import { ecrEndpointOf } from './ecr-hosts.ts';

/** An OCIRepository's spec has these fields too, and counts as type `oci`. */
type RegistrySpec = Pick<
  HelmRepository['spec'],
  'url' | 'type' | 'provider' | 'secretRef' | 'insecure' | 'certSecretRef'
>;

/** The registry hosts that each cloud runs itself. Its identity must never be sent to any other. */
const HOSTS = {
  aws: {
    hosts: { test: (host: string) => ecrEndpointOf(host) !== undefined },
    example: 'ACCOUNT.dkr.ecr.REGION.amazonaws.com',
  },
  azure: { hosts: /^[a-z0-9][a-z0-9-]*\.azurecr\.(?:io|cn|us)$/, example: 'NAME.azurecr.io' },
  gcp: { hosts: /^(?:(?:[a-z]+\.)?gcr\.io|[a-z][a-z0-9-]*-docker\.pkg\.dev)$/, example: 'LOCATION-docker.pkg.dev' },
};

/** Matched as text, so that no difference between URL parsers can matter. */
export function registryHostOf(url: string): string {
  return /^oci:\/\/([^/]*)/.exec(url)?.[1] ?? '';
}

/** Why a cloud's identity could reach a server other than that cloud's own. `at` is the spec's path. */
export function providerFaultsOf(spec: RegistrySpec, at = 'spec'): SpecFault[] {
  const { provider = 'generic', secretRef, url, type, insecure, certSecretRef } = spec;
  if (provider === 'generic' || secretRef) return [];
  const fault = (cause: string, fix: string): SpecFault[] => [
    {
      field: `${at}.provider`,
      reason: 'InvalidProviderConfiguration',
      cause: `is ${provider}, but ${cause}`,
      fix: `${fix}, or log in with ${at}.secretRef`,
    },
  ];
  const { hosts, example } = HOSTS[provider];
  if (type !== 'oci') return fault('that works only with a registry', `Set ${at}.type: oci`);
  if (!hosts.test(registryHostOf(url))) {
    return fault(`${at}.url is not one of that cloud's registries`, `Use a host such as ${example}`);
  }
  if (insecure) return fault(`${at}.insecure would send the identity in the clear`, `Remove ${at}.insecure`);
  return certSecretRef ? fault(`${at}.certSecretRef could let another server pose as the registry`, 'Remove it') : [];
}
