import { Informer, keyOf, messageOf, Secret, whenAborted, WorkQueue } from '@beachhead/core';
import type { KubeClient, Logger, ObjectName } from '@beachhead/core';

/** The part of an app's context that this package needs. */
export interface LoopContext {
  client: KubeClient;
  log: Logger;
  signal: AbortSignal;
  /** False while this replica may not write, and only reads what the leader writes. By default always true. */
  leading?(this: void): boolean;
}

/** Marks a Secret as made here. One without it is somebody else's, and is never overwritten. */
export const MADE_LABEL = 'beachhead.dev/certificate';

// The longest time between passes, since timers stop while a machine sleeps and ignore changes of the clock.
const LONGEST_REST = 600_000;

/**
 * Runs `pass` at once, when the Secret changes, after the milliseconds that it returns, and again if it throws. It
 * watches that one name, so a Role can be confined to it. Returns a function that asks for a pass.
 */
export function loopOverSecret(
  name: Required<ObjectName>,
  { client, log, signal }: LoopContext,
  logMessage: string,
  pass: () => Promise<number | undefined>,
): () => void {
  const key = keyOf(name);
  const said = new Set<string>();
  const logOnce = (error: unknown): void => {
    if (!said.has(messageOf(error)) && !signal.aborted) log.error(logMessage, { secret: key, error: messageOf(error) });
    said.add(messageOf(error));
  };
  const queue: WorkQueue = new WorkQueue({
    concurrency: 1,
    backoff: { first: 250, longest: 30_000 },
    async run() {
      try {
        queue.addAfter(key, Math.min((await pass()) ?? Infinity, LONGEST_REST));
        said.clear();
      } catch (error) {
        logOnce(error);
        throw error;
      }
    },
  });
  const wake = (): void => queue.add(key);
  const scope = { namespace: name.namespace, fieldSelector: `metadata.name=${name.name}`, metadataOnly: true };
  const informer = new Informer(client, Secret, { ...scope, onError: logOnce });
  informer.onChange(wake);
  informer.start(signal).then(wake, logOnce);
  void whenAborted(signal).then(() => queue.stop());
  wake();
  return wake;
}

export function secretDataOf(data: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(data).map(([key, text]) => [key, Buffer.from(text).toString('base64')]));
}
