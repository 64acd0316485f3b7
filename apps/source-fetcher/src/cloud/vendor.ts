import { ecrEndpointOf } from '@beachhead/sources';

export type Provider = 'aws' | 'azure' | 'gcp';

/** A registry login that the controller's own identity earned. */
export interface Grant {
  username: string;
  password: string;
  /** In milliseconds since the epoch. */
  expires: number;
}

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
