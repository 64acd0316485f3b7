import { ecrEndpointOf } from './ecr-hosts.ts';

export type Provider = 'aws' | 'azure' | 'gcp';

/** A registry login that the controller's own identity earned. */
export interface Grant {
  username: string;
  password: string;
  /** In milliseconds since the epoch. */
  expires: number;
}

interface Vendor {
  /** The hosts that the vendor itself runs. No other may see a grant. */
  hosts: { test(host: string): boolean };
  example: string;
  /** Hosts with the same scope share a grant. */
  scopeOf(host: string): string;
  logIn(host: string, signal: AbortSignal): Promise<Grant>;
}

export const vendors: Readonly<Record<Provider, Vendor>> = {
  aws: {
    hosts: { test: (host) => ecrEndpointOf(host) !== undefined },
    example: 'ACCOUNT.dkr.ecr.REGION.amazonaws.com',
    scopeOf: (host) => JSON.stringify(ecrEndpointOf(host)),
    async logIn(host, signal) {
      const endpoint = ecrEndpointOf(host);
      if (!endpoint) throw new Error('it is no ECR registry');
      const aws = await import('./aws.lazy.ts');
      return endpoint === 'public' ? aws.logInToPublic(signal) : aws.logIn(endpoint, signal);
    },
  },
  azure: {
    hosts: /^[a-z0-9][a-z0-9-]*\.azurecr\.(?:io|cn|us)$/,
    example: 'NAME.azurecr.io',
    scopeOf: (host) => host,
    logIn: async (host, signal) => (await import('./azure.lazy.ts')).logIn(new URL(`https://${host}`), signal),
  },
  gcp: {
    hosts: /^(?:(?:[a-z]+\.)?gcr\.io|[a-z][a-z0-9-]*-docker\.pkg\.dev)$/,
    example: 'LOCATION-docker.pkg.dev',
    scopeOf: () => '',
    logIn: async () => (await import('./gcp.lazy.ts')).logIn(),
  },
};
