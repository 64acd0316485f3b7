import { Deployment, type KubeClient, titleOf, ValidatingWebhookConfiguration } from '@beachhead/core';
import { kindOf, type ObjectChange } from '../changes.ts';
import { containerOf, manifestsOf, type WebhookConfiguration } from './app-manifests.ts';
import { flagsIn } from './settings/app-args.ts';

const APP = 'chart-operator';

export const UNGUARDED: string =
  'without its webhook, chart-operator lets whoever may write an app.siji.io HelmChart create any object, as a ' +
  'cluster administrator could. If that is anybody else, run "beachhead install chart-operator --webhook".';

/**
 * Either the configuration or the flag counts, so an upgrade completes an interrupted install and keeps the webhook.
 */
export async function hasWebhook(client: KubeClient, namespace: string): Promise<boolean> {
  const name = `beachhead-${APP}`;
  const [configuration, deployment] = await Promise.all([
    client.get(ValidatingWebhookConfiguration, { name }),
    client.get(Deployment, { namespace, name }),
  ]);
  const flag = flagsIn(containerOf(APP, deployment)?.args).get('--webhook');
  return configuration !== undefined || (flag !== undefined && !flag.at(-1)?.endsWith('false'));
}

/** helm-operator's webhook fails closed and outlives its Deployment, and then no HelmChart can be written. */
export async function rivalWebhooksOf(client: KubeClient): Promise<string[]> {
  const isRival = ({ webhooks = [] }: WebhookConfiguration): boolean =>
    webhooks.some(({ name }) => name === 'vhelmchart.kb.io');
  return (await client.list<WebhookConfiguration>(ValidatingWebhookConfiguration))
    .filter(isRival)
    .map(
      ({ metadata: { name } }) =>
        `helm-operator's webhook refuses every write of a HelmChart once helm-operator is gone. ` +
        `Run "kubectl delete validatingwebhookconfiguration ${name}".`,
    );
}

/** Deletes the objects that only the webhook has, its configuration first. */
export async function removeWebhook(client: KubeClient, namespace: string): Promise<ObjectChange[]> {
  const plain = (await manifestsOf(APP, namespace)).map(titleOf);
  const changes: ObjectChange[] = [];
  for (const object of (await manifestsOf(APP, namespace, { webhook: true })).reverse()) {
    if (plain.includes(titleOf(object))) continue;
    if (await client.delete(await kindOf(client, object), object.metadata))
      changes.push({ object, outcome: 'deleted' });
  }
  return changes;
}
