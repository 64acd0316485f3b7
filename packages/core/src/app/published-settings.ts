import { Lease } from '../api/builtin-kinds.ts';
import { messageOf } from '../api/failure.ts';
import type { ObjectName } from '../api/object.ts';
import { isApiError } from '../client/api-error.ts';
import type { KubeClient } from '../client/client.ts';
import type { Logger } from '../logging/logger.ts';
import { retryWithBackoff } from '../queue/backoff.ts';
import { canonicalJson, isRecord } from '../values/json.ts';

// An app leaves the flags that decide its results on the hub, for the CLI to read. They are on a Lease that nobody
// holds, since every app may write Leases already, and the right to read them exposes nothing.

/** As a label it names the app, and as an annotation it holds the settings. */
const KEY = 'beachhead.dev/settings';
/** For an app that runs outside the hub, and has no namespace there. */
const SPARE_NAMESPACE = 'default';
const BACKOFF = { first: 1000, longest: 300_000 };

export interface PublishedSettings {
  /** Such as `profile-generator`. */
  app: string;
  lease: ObjectName;
  /** By the flag's name in camel case. Whoever may write a Lease may have written them, so check each. */
  settings: Record<string, unknown>;
}

/** Where an app's settings are, given the Lease of its election. */
export function settingsLeaseOf({ namespace, name }: ObjectName): ObjectName {
  return { namespace, name: `settings.${name}` };
}

/** Keeps trying until they are written, or the signal is aborted. What is there already is not written again. */
export async function publishSettings(
  published: PublishedSettings,
  { client, log, signal }: { client: KubeClient; log: Logger; signal: AbortSignal },
): Promise<void> {
  const spare = { ...published, lease: { ...published.lease, namespace: SPARE_NAMESPACE } };
  const publish = (): Promise<void> =>
    write(client, published, signal).catch((error: unknown) => {
      if (!isApiError(error, 404)) throw error;
      return write(client, spare, signal);
    });
  await retryWithBackoff(BACKOFF, signal, publish, (error) => {
    log.warn('Cannot publish the settings that "beachhead plan" goes by', { error: messageOf(error) });
  });
}

async function write(
  client: KubeClient,
  { app, lease, settings }: PublishedSettings,
  signal: AbortSignal,
): Promise<void> {
  const text = canonicalJson(settings);
  const stored = await client.get(Lease, lease, { signal });
  if (stored?.metadata.annotations?.[KEY] === text) return;
  const metadata = { ...stored?.metadata, ...lease, labels: { [KEY]: app }, annotations: { [KEY]: text } };
  const object = { apiVersion: Lease.apiVersion, kind: Lease.kind, metadata, spec: {} };
  await (stored ? client.replace(Lease, object, { signal }) : client.create(Lease, object, { signal }));
}

/** What the apps have published, newest first. For a caller who may not list all Leases, those in `namespaces`. */
export async function publishedSettingsOn(
  client: KubeClient,
  namespaces: readonly string[],
  signal?: AbortSignal,
): Promise<PublishedSettings[]> {
  const listIn = (namespace?: string): Promise<Lease[] | undefined> =>
    client.list(Lease, { namespace, labelSelector: KEY, signal }).catch((error: unknown) => {
      if (!isApiError(error, 403)) throw error;
      return undefined;
    });
  const leases = (await listIn()) ?? (await Promise.all([...new Set([...namespaces, SPARE_NAMESPACE])].map(listIn)));
  return leases
    .flatMap((found) => found ?? [])
    .sort((a, b) => (b.metadata.creationTimestamp ?? '').localeCompare(a.metadata.creationTimestamp ?? ''))
    .flatMap(({ metadata: { name, namespace, labels, annotations } }) => {
      const settings = settingsIn(annotations?.[KEY]);
      return settings ? { app: labels?.[KEY] ?? '', lease: { namespace, name }, settings } : [];
    });
}

function settingsIn(text = ''): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
