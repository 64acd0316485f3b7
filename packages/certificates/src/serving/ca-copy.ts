import { isApiError, keyOf, type ObjectName, Secret, secretData } from '@beachhead/core';
import { loopOverSecret, MADE_LABEL, secretDataOf, type LoopContext } from './secret-loop.ts';
import type { ServingCertificate } from './serving-certificate.ts';

interface CaCopyOptions {
  secret: Required<ObjectName>;
  /** Called after each pass with whether the copy is up to date. */
  report?(this: void, current: boolean): void;
}

/**
 * Copies the CA bundle, without any key, to `ca.crt` of another Secret. Returns a function that queues another pass.
 */
export function keepCaCopy(
  certificate: ServingCertificate,
  { secret: name, report }: CaCopyOptions,
  surroundings: LoopContext,
): () => void {
  const { client, log, signal, leading = () => true } = surroundings;

  async function update(): Promise<boolean> {
    const stored = await client.get(Secret, name, { signal });
    const held = stored && secretData(stored)['ca.crt'];
    if (held && held === certificate.current?.caBundle) return true;
    // Another replica may have written a newer bundle than this one's watch has delivered.
    const bundle = (await certificate.latest())?.caBundle;
    if (!bundle || held === bundle || !leading()) return held === bundle;
    if (stored && stored.metadata.labels?.[MADE_LABEL] !== 'ca') {
      throw new Error(`Secret ${keyOf(name)} was not made by Beachhead, so it is left alone. Delete it to get a copy.`);
    }
    // An apply, unlike a create, can be granted for one name. It also spares keys that the user has added.
    const metadata = { ...name, labels: { [MADE_LABEL]: 'ca' } };
    const copy = { apiVersion: 'v1', kind: 'Secret', metadata, data: secretDataOf({ 'ca.crt': bundle }) };
    await client.apply(Secret, copy, { signal });
    log.info('CA published', { secret: keyOf(name) });
    return true;
  }

  const wake = loopOverSecret(name, surroundings, 'Cannot publish the CA', async () => {
    if (!certificate.current?.caBundle) return undefined;
    try {
      const current = await update();
      report?.(current);
      return undefined;
    } catch (cause) {
      report?.(false);
      if (!isApiError(cause, 403)) throw cause;
      const fix = `Bind a role in namespace ${name.namespace} that may get, list, watch, create and patch that Secret.`;
      throw new Error(`${cause.message}. ${fix}`, { cause });
    }
  });
  certificate.onChange(wake);
  return wake;
}
