import { Failure, stall, type HelmChartProxy, type HelmOptions } from '@beachhead/core';
import { attempt } from '../attempt.ts';
import { deployOptionsOf } from '../intent/helm-options.ts';

/** A proxy's options as a profile spells them, with the defaults in which the two differ. Stalls on a bad one. */
export function proxyOptionsOf({ options = {} }: HelmChartProxy['spec']): HelmOptions {
  const { wait = false, waitForJobs, atomic, timeout, skipCRDs, disableHooks, takeOwnership } = options;
  const { maxHistory = 10, force, resetValues, reuseValues, resetThenReuseValues } = options.upgrade ?? {};
  const translated: HelmOptions = {
    ...{ wait, waitForJobs, atomic, skipCRDs, disableHooks },
    timeout: timeout || '10m',
    installOptions: { createNamespace: options.install?.createNamespace ?? true, takeOwnership },
    upgradeOptions: {
      ...{ maxHistory, force, resetValues, reuseValues, resetThenReuseValues, takeOwnership },
      cleanupOnFail: options.upgrade?.cleanupOnFail,
      subNotes: options.options,
    },
    uninstallOptions: { keepHistory: options.uninstall?.keepHistory ?? false },
  };
  const checked = attempt(() => deployOptionsOf(translated));
  if (checked instanceof Failure) throw stall(checked.reason, `spec.${checked.message}`);
  return translated;
}
