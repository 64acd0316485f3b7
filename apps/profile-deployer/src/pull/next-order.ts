import { publishedStepsIn, type PublishedOrder, type PublishedRelease } from '@beachhead/agents';
import type { OrderContext } from '@beachhead/core';
import { deployStepOf, holdOn, orderOfSteps, releaseKeyOf, removeStepOf, sameGoal } from '@beachhead/profiles';
import type { OrderedRelease, ReleaseStep, StepFacts } from '@beachhead/profiles';
import { randomBytes } from 'node:crypto';
import type { Failing } from '../driver.ts';

/** The parcels of one release, and what is known of their contents. */
export type ParcelReferences = Pick<
  PublishedRelease,
  'values' | 'extras' | 'secretPaths' | 'archive' | 'archiveVersion'
>;

/** Holds an old step whose chart the current keys did not verify. An offline or held agent may yet install it. */
const UNVERIFIED = 'its chart has not been verified with the present keys';

export interface OrderFacts {
  steps: readonly ReleaseStep[];
  /** For each release of the order whose parcels are stored. */
  packed: ReadonlyMap<string, ParcelReferences>;
  failing: Failing;
  previous: PublishedOrder;
  context?: OrderContext;
}

/**
 * The order to publish, in which every step is complete. A release whose new chart or values are not available keeps
 * its published step, and holds back only the steps that would wait for it in push mode.
 */
export function nextOrder({ steps, packed, failing, previous, context }: OrderFacts): PublishedOrder {
  const order = orderOfSteps(steps);
  const before = new Map(publishedStepsIn(previous).map((step) => [releaseKeyOf(step), step]));
  const old = new Map(previous.releases.map((step) => [releaseKeyOf(step), step]));
  const parcelsFor = (release: OrderedRelease): ParcelReferences | undefined => {
    const was = old.get(releaseKeyOf(release));
    const { values, extras, secretPaths, archive, archiveVersion } = packed.get(releaseKeyOf(release)) ?? was ?? {};
    const fits = packed.has(releaseKeyOf(release)) || was?.digest === release.digest;
    return fits && archive && archiveVersion !== undefined
      ? { values, ...(extras && { extras }), secretPaths, archive, archiveVersion }
      : undefined;
  };
  const lagging = new Set(order.releases.filter((release) => !parcelsFor(release)).map(releaseKeyOf));

  // The hub works out the holds, since the agent cannot see that a release lags: its old step looks done, and a step
  // that is left out looks as if it was never ordered.
  const factsOf = (key: string): StepFacts => ({ done: !lagging.has(key), prepared: !lagging.has(key) });
  const holds = new Map(steps.map((step) => [releaseKeyOf(step), holdOn(step, steps, factsOf)?.message]));
  // An id is never reused, or a report on an earlier step with the same goal could be taken for the current one.
  const idOf = (step: ReleaseStep): string => {
    const was = before.get(releaseKeyOf(step));
    return was && sameGoal(was, step) ? was.id : randomBytes(8).toString('hex');
  };
  const identified = (release: Omit<PublishedRelease, 'id'>): PublishedRelease => ({
    ...release,
    id: idOf(deployStepOf({ ...release, values: {} })),
  });

  // Marks an owner's objects as unread if one of its releases lags, since the agent cannot tell that a step is stale.
  const withUnread = ({ owner, objects }: OrderedRelease): Pick<OrderedRelease, 'objects'> => {
    const late = order.releases.find((one) => one.objects && one.owner === owner && lagging.has(releaseKeyOf(one)));
    return objects && late ? { objects: { ...objects, unread: objects.unread ?? releaseKeyOf(late) } } : {};
  };

  const releases = order.releases.flatMap((release): PublishedRelease[] => {
    const [parcels, was] = [parcelsFor(release), old.get(releaseKeyOf(release))];
    const { values: _values, unrendered: _unrendered, ...rest } = release;
    if (parcels)
      return [identified({ ...rest, ...withUnread(release), ...parcels, hold: holds.get(releaseKeyOf(release)) })];
    if (!was) return [];
    const { hold = was.hold, dryRun = was.dryRun, keepRevision = was.keepRevision, returnTo = was.returnTo } = release;
    const trust = release.chart.trustDigest;
    const unverified = trust !== undefined && trust !== was.chart.trustDigest ? UNVERIFIED : undefined;
    return [identified({ ...was, hold: hold ?? unverified, dryRun, keepRevision, returnTo, closed: release.closed })];
  });
  const ordered = new Set(steps.map(releaseKeyOf));
  const kept = [...old].flatMap(([key, was]) => {
    const fault = ordered.has(key) ? undefined : failing.get(key);
    if (!fault) return [];
    return fault.asksForVerification ? { ...was, hold: was.hold ?? UNVERIFIED } : was;
  });
  const observed = context?.observed?.filter((one) => !kept.some((step) => releaseKeyOf(step) === releaseKeyOf(one)));
  return {
    ...(context && { context: { ...context, observed: observed?.length ? observed : undefined } }),
    // Sorted, so that a release that is failing for a while keeps its position and causes no write.
    releases: [...releases, ...kept].sort((a, b) => (releaseKeyOf(a) < releaseKeyOf(b) ? -1 : 1)),
    removals: order.removals.map((removal) => ({
      ...removal,
      hold: holds.get(releaseKeyOf(removal)),
      id: idOf(removeStepOf(removal)),
    })),
  };
}
