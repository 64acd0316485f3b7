import type { ServingCertificate } from '@beachhead/certificates';
import { Informer, isApiError, messageOf, sameJson, whenAborted } from '@beachhead/core';
import { ValidatingWebhookConfiguration, WorkQueue } from '@beachhead/core';
import { WEBHOOK_PATH, type WebhookContext } from './flags.ts';

// These names must match the manifests in deploy/chart-operator/webhook/.
export const CONFIGURATION = 'beachhead-chart-operator';
export const SERVICE = 'beachhead-chart-operator-webhook';

export const UNREGISTERED: string = `ValidatingWebhookConfiguration ${CONFIGURATION} does not exist, so no HelmChart can be approved. Apply deploy/chart-operator/webhook/configuration.yaml.`;

/**
 * While this replica leads, keeps the address and CA in the ValidatingWebhookConfiguration up to date. It never creates
 * the configuration, since deleting it is how an administrator bypasses a broken webhook. Returns a function that
 * triggers a reconcile.
 */
export function keepRegistration(certificate: ServingCertificate, context: WebhookContext): () => void {
  const { client, flags, namespace, log, signal, leading } = context;
  const address = flags.webhookUrl
    ? { url: flags.webhookUrl.origin + WEBHOOK_PATH }
    : { service: { name: SERVICE, namespace, path: WEBHOOK_PATH, port: 443 } };

  async function update(): Promise<void> {
    const stored = await client.get(ValidatingWebhookConfiguration, { name: CONFIGURATION }, { signal });
    if (!stored) return void log.error('The webhook is not registered', { error: UNREGISTERED });
    const bundle = (await certificate.latest())?.caBundle;
    if (!bundle) return;
    const clientConfig = { ...address, caBundle: Buffer.from(bundle).toString('base64') };
    const webhooks = stored.webhooks?.map((webhook) => ({ ...webhook, clientConfig }));
    if (sameJson(webhooks, stored.webhooks)) return;
    await client.replace(ValidatingWebhookConfiguration, { ...stored, webhooks }, { signal });
    log.info('Webhook registered', { configuration: CONFIGURATION });
  }

  const complain = (error: unknown): void => {
    if (!signal.aborted && !isApiError(error, 409))
      log.error('Cannot register the webhook', { error: messageOf(error) });
  };
  const queue = new WorkQueue({
    concurrency: 1,
    backoff: { first: 250, longest: 30_000 },
    async run() {
      try {
        if (leading()) await update();
      } catch (error) {
        complain(error);
        throw error;
      }
    },
  });
  const wake = (): void => queue.add(CONFIGURATION);
  const scope = { fieldSelector: `metadata.name=${CONFIGURATION}`, metadataOnly: true };
  const informer = new Informer(client, ValidatingWebhookConfiguration, { ...scope, onError: complain });
  informer.onChange(wake);
  informer.start(signal).then(wake, complain);
  certificate.onChange(wake);
  void whenAborted(signal).then(() => queue.stop());
  return wake;
}
