import { backoffDelay, isApiError, kindAt, messageOf, sameJson, whenAborted } from '@beachhead/core';
import type { AnyObject, KubeClient, KubeObject } from '@beachhead/core';
import { setMaxListeners } from 'node:events';
import { LiveObject, type LiveScope } from '../live/live-object.ts';
import { isExpiringJob } from '../manifest/kinds.ts';
import { judgeObject } from './object-health.ts';
import { podFailureOf } from './pod-rules.ts';
import { waiting, type UnhealthyReason } from './unhealthy-reason.ts';
import { isDown } from './workload-rules.ts';

export interface Unhealthy {
  /** Which workloads, and why: `Deployment ns/web: 0 of 1 Pods available; Pod web-x: container main is in …`. */
  message: string;
  /** Something has failed, as opposed to still starting. It may yet recover. */
  failed: boolean;
  /** A workload is missing, or has no Pod that is ready. */
  down?: true;
  /** The only problem is that some objects cannot be read. */
  unknown?: true;
}

export interface HealthOptions extends LiveScope {
  client: KubeClient;
  waitForJobs?: boolean;
  /** The objects have been healthy before, so a missing Job counts as finished and cleaned up. */
  settled?: boolean;
  signal: AbortSignal;
  /** Called once every object has been read, and then whenever the answer changes. */
  onUnhealthy(this: void, unhealthy: Unhealthy): void;
  /** If set, the watch goes on until the signal ends it, and this is called whenever all have become healthy. */
  onHealthy?(this: void): void;
}

interface Subject {
  live: LiveObject;
  expires: boolean;
  /** Why the object was unhealthy when it was last read. Undefined if it was healthy. */
  unhealthyReason?: UnhealthyReason;
}

const NAMED = 3;
const LONGEST_REASON = 400;
/** A Pod's failure does not change its workload object, so an unhealthy workload is polled with this backoff. */
const RECHECK_BACKOFF = { first: 500, longest: 10_000 };

const StorageClass = kindAt<KubeObject & { volumeBindingMode?: string }>({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  plural: 'storageclasses',
  namespaced: false,
});

const SELECTED_NODE = 'volume.kubernetes.io/selected-node';

interface Claim extends AnyObject {
  spec?: { storageClassName?: string; volumeName?: string };
  status?: { phase?: string } | null;
}

/**
 * Resolves when all the objects are healthy at once. It retries after errors, and rejects only with the signal's
 * reason.
 */
export function awaitHealth(objects: AnyObject[], options: HealthOptions): Promise<void> {
  const done = new AbortController();
  setMaxListeners(0, done.signal);
  const subjects: Subject[] = [];
  for (const object of objects) {
    const live = new LiveObject(options.client, object, options, done.signal);
    subjects.push({ live, expires: isExpiringJob(object) || (options.settled === true && object.kind === 'Job') });
  }
  // The wait may be long, and must not keep the manifest in memory.
  return watchAll(subjects, options, done);
}

async function watchAll(subjects: Subject[], options: HealthOptions, done: AbortController): Promise<void> {
  options.signal.throwIfAborted();
  let told: Unhealthy | undefined;
  let healthy = false;
  const conclude = (): void => {
    if (done.signal.aborted) return;
    const now = summarise(subjects);
    if (!now && !options.onHealthy) done.abort();
    else if (!now && !healthy) options.onHealthy?.();
    else if (now && !sameJson(now, told)) options.onUnhealthy(now);
    [told, healthy] = [now, !now];
  };
  const look = async (subject: Subject): Promise<void> => {
    subject.unhealthyReason = await examine(subject, options, done.signal);
  };
  const follow = async (subject: Subject): Promise<void> => {
    for (let looks = 1; !done.signal.aborted; looks++) {
      if (!subject.unhealthyReason) looks = 0;
      await subject.live.changed(subject.unhealthyReason && backoffDelay(RECHECK_BACKOFF, looks));
      if (done.signal.aborted) return;
      await look(subject);
      conclude();
    }
  };
  options.signal.addEventListener('abort', () => done.abort(), { signal: done.signal });
  try {
    await Promise.race([whenAborted(done.signal), Promise.all(subjects.map(look))]);
    conclude();
    await Promise.race([whenAborted(done.signal), ...subjects.map(follow)]);
  } finally {
    done.abort();
    for (const { live } of subjects) live.close();
  }
  options.signal.throwIfAborted();
}

async function examine(
  subject: Subject,
  options: HealthOptions,
  signal: AbortSignal,
): Promise<UnhealthyReason | undefined> {
  try {
    const object = await subject.live.read();
    if (!object && subject.expires) return subject.unhealthyReason?.failed ? subject.unhealthyReason : undefined;
    if (!object) {
      return {
        ...waiting(subject.live.kind ? 'it does not exist' : 'the cluster does not serve its kind'),
        down: true,
      };
    }
    const unhealthyReason = judgeObject(object, { waitForJobs: options.waitForJobs, now: Date.now() });
    if (!unhealthyReason || (await awaitsConsumer(options.client, object, signal))) return undefined;
    const trouble = await podFailureOf(options.client, object, signal);
    return {
      ...unhealthyReason,
      ...(trouble && { why: `${unhealthyReason.why}; ${trouble}` }),
      ...(isDown(object) && { down: true }),
    };
  } catch (error) {
    return { ...waiting(`it cannot be read: ${messageOf(error)}`), unknown: true };
  }
}

function summarise(subjects: Subject[]): Unhealthy | undefined {
  const unhealthy = subjects
    .flatMap(({ live, unhealthyReason }) => (unhealthyReason ? [{ title: live.title, ...unhealthyReason }] : []))
    .sort((a, b) => Number(b.failed) - Number(a.failed));
  if (unhealthy.length === 0) return undefined;
  const named = unhealthy
    .slice(0, NAMED)
    .map(({ title, why }) => `${title}: ${why.slice(0, LONGEST_REASON).replace(/\.$/, '')}`);
  if (unhealthy.length > NAMED) named.push(`${unhealthy.length - NAMED} more are not healthy`);
  return {
    message: named.join('. '),
    failed: unhealthy.some(({ failed }) => failed),
    ...(unhealthy.some(({ down }) => down) && { down: true }),
    ...(unhealthy.every(({ unknown }) => unknown) && { unknown: true }),
  };
}

/**
 * Whether an object is a volume claim that nothing will bind until a Pod uses it. That Pod's health is checked
 * separately.
 */
export async function awaitsConsumer(client: KubeClient, object: AnyObject, signal: AbortSignal): Promise<boolean> {
  if (object.apiVersion !== 'v1' || object.kind !== 'PersistentVolumeClaim') return false;
  const { metadata, spec: { storageClassName: name, volumeName } = {}, status } = object as Claim;
  const unclaimed = (status?.phase ?? 'Pending') === 'Pending' && !volumeName && !metadata.annotations?.[SELECTED_NODE];
  if (!name || !unclaimed || metadata.deletionTimestamp) return false;
  try {
    return (await client.get(StorageClass, { name }, { signal }))?.volumeBindingMode === 'WaitForFirstConsumer';
  } catch (error) {
    if (isApiError(error, 403)) return false;
    throw error;
  }
}
