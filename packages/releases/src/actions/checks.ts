import { hashOf, retry, type Check, type DeployChecks } from '@beachhead/core';
import { followChecks } from '@beachhead/objects';
import type { ActionProgress, ReleaseContext } from './context.ts';
import { awaitPassing, timeLeft, type HealthProbe } from './waiting.ts';

/**
 * A digest of the checks, stored in a record's label once its revision has passed them. Undefined if there are none.
 */
export function checksIdOf({ own = [], shared = [] }: DeployChecks = {}): string | undefined {
  return own.length + shared.length > 0 ? hashOf([own, shared]).slice(0, 16) : undefined;
}

/** A trial that ends when all the checks pass at once. */
export function probeOf(checks: readonly Check[], { client }: ReleaseContext, mayFindNothing = false): HealthProbe {
  return (signal, onUnhealthy) =>
    new Promise((resolve, reject) => {
      if (signal.aborted) return reject(signal.reason as Error);
      signal.addEventListener('abort', () => reject(signal.reason as Error), { once: true });
      followChecks(checks, {
        ...{ client, signal, mayFindNothing },
        onAnswer: (failing) => (failing ? onUnhealthy(failing) : resolve()),
      });
    });
}

const CONSEQUENCES = {
  preDeployChecks: 'It is deployed as soon as the check passes',
  preDeleteChecks: 'It is removed as soon as the check passes',
  postDeleteChecks: 'It has been uninstalled, and the removal ends as soon as the check passes',
};

/**
 * Waits until the checks pass, however long that takes. Once the release's time-out has passed, the wait shows as a
 * failure.
 */
export async function passChecks(
  list: keyof typeof CONSEQUENCES,
  checks: readonly Check[] | undefined,
  options: { timeout?: number },
  context: ReleaseContext,
): Promise<void> {
  if (!checks?.length) return;
  context.endChange();
  const probe = probeOf(checks, context, list !== 'preDeployChecks');
  if ((await awaitPassing(probe, { patience: timeLeft(options) }, context)) === undefined) return;
  const overdue = (message: string): ActionProgress => ({
    failure: retry('CheckFailed', `${message}. ${CONSEQUENCES[list]}. Correct that on the cluster, or in ${list}.`),
  });
  await awaitPassing(probe, { overdue }, context);
}
