import { ecrEndpointOf } from '@beachhead/sources';
import type { Grant } from './grant-cache.ts';

export type Provider = 'aws' | 'azure' | 'gcp';

interface Vendor {
  /** Hosts with the same scope share a grant. */
  scopeOf(host: string): string;
  logIn(host: string, signal: AbortSignal): Promise<Grant>;
}

export const vendors: Readonly<Record<Provider, Vendor>> = {
  aws: {
    scopeOf: (host) => JSON.stringify(ecrEndpointOf(host)),
    async logIn(host, signal) {
      const endpoint = ecrEndpointOf(host);
      if (!endpoint) throw new Error('it is no ECR registry');
      const aws = await import('./aws.lazy.ts');
      return endpoint === 'public' ? aws.logInToPublic(signal) : aws.logIn(endpoint, signal);
    },
  },
  azure: {
    scopeOf: (host) => host,
    logIn: async (host, signal) => (await import('./azure.lazy.ts')).logIn(new URL(`https://${host}`), signal),
  },
  gcp: {
    scopeOf: () => '',
    logIn: async () => (await import('./gcp.lazy.ts')).logIn(),
  },
};
