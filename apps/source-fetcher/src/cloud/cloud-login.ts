import { messageOf, retry, stall, titleOf, type Flag, type HelmRepository, type OCIRepository } from '@beachhead/core';
import { providerFaultsOf, registryHostOf, stallOnFaults } from '@beachhead/sources';
import { GrantCache, type Grant } from './grant-cache.ts';
import { vendors, type Provider } from './vendor.ts';

type Registry = HelmRepository | OCIRepository;

const DEADLINE = 30_000;

// The cloud identity belongs to the process, so its cached logins and its allowed providers are module state.
const grants = new GrantCache();
let allowed: readonly Provider[] = [];

export const cloudProvidersFlag: Flag<Provider[]> = {
  help: "clouds whose registries any namespace may read with this Pod's identity; none by default",
  placeholder: 'aws,azure,gcp',
  parse(text = '') {
    const names = text.split(',').filter(Boolean);
    if (names.every((name): name is Provider => Object.hasOwn(vendors, name))) return names;
    throw new Error('Use any of aws, azure and gcp, separated by commas.');
  },
};

export function allowCloudProviders(providers: readonly Provider[]): void {
  allowed = providers;
}

/** The login that `spec.provider` asks for. Undefined for `generic`, and when `spec.secretRef` is set, which wins. */
export async function cloudLogin(
  repository: Registry,
  signal?: AbortSignal,
): Promise<Pick<Grant, 'username' | 'password'> | undefined> {
  const { provider = 'generic', secretRef } = repository.spec;
  if (provider === 'generic' || secretRef) return undefined;
  const host = trustedHostOf(repository, provider);
  const vendor = vendors[provider];
  const grant = grants.get(`${provider} ${vendor.scopeOf(host)}`, () => {
    const deadline = AbortSignal.timeout(DEADLINE);
    return unlessAborted(vendor.logIn(host, deadline), deadline);
  });
  try {
    const { username, password } = await (signal ? unlessAborted(grant, signal) : grant);
    return { username, password };
  } catch (error) {
    signal?.throwIfAborted();
    throw retry(
      'AuthenticationFailed',
      `source-fetcher cannot log in to ${host} with its ${provider} identity: ${summaryOf(error)}. ` +
        `Give its Pod an identity that may read the registry, or set spec.secretRef on ${titleOf(repository)}.`,
    );
  }
}

/** Throws if `cloudLogin` would refuse the repository. It makes no request. */
export function checkCloudLogin(repository: HelmRepository): void {
  const { provider = 'generic', secretRef } = repository.spec;
  if (provider !== 'generic' && !secretRef) trustedHostOf(repository, provider);
}

/** The registry's host. Throws unless the provider is allowed and only the vendor's own server could get the token. */
function trustedHostOf(repository: Registry, provider: Provider): string {
  if (!allowed.includes(provider)) {
    throw stall(
      'InvalidProviderConfiguration',
      `spec.provider of ${titleOf(repository)} is ${provider}, but source-fetcher may not lend that identity. ` +
        `Add ${provider} to its --cloud-providers, or log in with spec.secretRef.`,
    );
  }
  const spec = repository.kind === 'OCIRepository' ? { ...repository.spec, type: 'oci' as const } : repository.spec;
  stallOnFaults(repository, providerFaultsOf(spec));
  return registryHostOf(spec.url);
}

/** Not every library takes a signal. */
function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Tenants read this, and a library may quote what it sent, so anything as long as a token is left out. */
function summaryOf(error: unknown): string {
  const [line = ''] = messageOf(error).split('\n');
  return line
    .replace(/[\w+/=.~-]{40,}/g, '…')
    .slice(0, 300)
    .replace(/[.\s]+$/, '');
}
