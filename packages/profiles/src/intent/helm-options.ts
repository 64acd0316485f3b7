import { parseDuration, stall, type HelmOptions } from '@beachhead/core';
import type { DeployOptions, UninstallOptions } from '../steps/release-order.ts';
import { isLabel } from './labels.ts';

const RESERVED_LABEL = /^(name|owner|status|version|createdAt|modifiedAt|beachhead\.dev\/.*)$/;

/** Stalls on a bad timeout or label. */
export function deployOptionsOf(options: HelmOptions = {}): DeployOptions {
  const { installOptions: install = {}, upgradeOptions: upgrade = {} } = options;
  if (options.timeout && timeoutOf(options) === undefined) {
    throw stall('InvalidOptions', `options.timeout "${options.timeout}" is no duration. Write one such as 90s or 5m.`);
  }
  return {
    timeout: timeoutOf(options),
    wait: flag(options.wait || options.atomic),
    waitForJobs: flag(options.waitForJobs),
    atomic: flag(options.atomic),
    recoverAfter: install.recoverAfterConsecutiveFailures === 5 ? undefined : install.recoverAfterConsecutiveFailures,
    upgradeCrds: flag(upgrade.upgradeCRDs),
    runTests: flag(options.runTests),
    description: options.description || undefined,
    labels: labelsOf(options),
    skipCrds: flag(options.skipCRDs),
    skipSchemaValidation: flag(options.skipSchemaValidation),
    noInstallHooks: flag(options.disableHooks || install.disableHooks),
    noUpgradeHooks: flag(options.disableHooks || upgrade.disableHooks),
    takeOwnershipOnInstall: flag(install.takeOwnership),
    takeOwnershipOnUpgrade: flag(upgrade.takeOwnership),
    noCreateNamespace: flag(install.createNamespace === false),
    noReplace: flag(install.replace === false),
    maxHistory: upgrade.maxHistory === 2 ? undefined : upgrade.maxHistory,
    force: flag(upgrade.force),
    cleanupOnFail: flag(upgrade.cleanupOnFail),
    subchartNotes: flag(upgrade.subNotes),
    previousValues: previousValuesOf(upgrade),
  };
}

export function uninstallOptionsOf(options: HelmOptions = {}): UninstallOptions {
  const { keepHistory, deletionPropagation, disableHooks } = options.uninstallOptions ?? {};
  return {
    timeout: timeoutOf(options),
    noHooks: flag(options.disableHooks || disableHooks),
    keepHistory: flag(keepHistory),
    cascade: deletionPropagation === 'background' ? undefined : deletionPropagation,
  };
}

function flag(set: boolean | undefined): true | undefined {
  return set || undefined;
}

function timeoutOf({ timeout = '' }: HelmOptions): number | undefined {
  return Math.ceil(parseDuration(timeout) ?? 0) || undefined;
}

// The precedence is helm's own.
function previousValuesOf(upgrade: NonNullable<HelmOptions['upgradeOptions']>): DeployOptions['previousValues'] {
  if (upgrade.resetValues) return undefined;
  if (upgrade.reuseValues) return 'reuse';
  return upgrade.resetThenReuseValues ? 'reset-then-reuse' : undefined;
}

function labelsOf({ labels = {} }: HelmOptions): Record<string, string> | undefined {
  for (const [key, value] of Object.entries(labels)) {
    if (RESERVED_LABEL.test(key)) {
      throw stall('InvalidOptions', `options.labels sets "${key}", which Helm or Beachhead sets itself. Remove it.`);
    }
    if (!isLabel(key, value)) {
      throw stall(
        'InvalidOptions',
        `options.labels "${key}" is no Kubernetes label. Use up to 63 letters, digits, "-", "_" and ".".`,
      );
    }
  }
  return Object.keys(labels).length > 0 ? labels : undefined;
}
