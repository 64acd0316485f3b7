import { Failure, stall } from '@beachhead/core';
import type { HelmOptions, K0rdentHelmOptions } from '@beachhead/core';
import { attempt } from '../attempt.ts';
import { deployOptionsOf } from '../intent/helm-options.ts';

/** A service's options laid over its template's. Unlike HMC's, they are atomic unless told not to be. */
export function helmOptionsFor(own: K0rdentHelmOptions = {}, inherited: K0rdentHelmOptions = {}): HelmOptions {
  const { createNamespace, replace, ...options } = { wait: false, atomic: true, ...inherited, ...own };
  const install = {
    ...(createNamespace !== undefined && { createNamespace }),
    ...(replace !== undefined && { replace }),
  };
  return {
    ...options,
    ...(options.labels && { labels: { ...inherited.labels, ...own.labels } }),
    ...(Object.keys(install).length > 0 && { installOptions: { ...options.installOptions, ...install } }),
  };
}

export function helmOptionsFailureOf(options: K0rdentHelmOptions | undefined, parent: string): Failure | undefined {
  const checked = attempt(() => deployOptionsOf(options));
  if (!(checked instanceof Failure)) return undefined;
  return stall(checked.reason, `${parent}.${checked.message.replace(/^options/, 'helmOptions')}`);
}
