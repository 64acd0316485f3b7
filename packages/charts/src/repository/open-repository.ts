import { parseUrl } from '../transport/address.ts';
import type { RepositoryOptions } from '../transport/repository-options.ts';
import { openIndexRepository } from './index-repository.ts';
import { openRegistry } from './registry.ts';
import type { Repository } from './repository.ts';

/** Checks the URL and the credentials' form. Nothing is sent until a chart is asked for. */
export function openRepository(options: RepositoryOptions): Repository {
  const isRegistry = options.type
    ? options.type === 'oci'
    : parseUrl(options.url, ['oci:', 'https:', 'http:']).protocol === 'oci:';
  return isRegistry ? openRegistry(options) : openIndexRepository(options);
}
