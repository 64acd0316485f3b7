import { serviceHostNames, ServingCertificate } from '@beachhead/certificates';
import { KubeClient, listen, loadKubeconfig, messageOf, type Running } from '@beachhead/core';
import type { HelmPool } from '@beachhead/releases';
import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Server } from 'node:https';
import { InventoryStore } from '../inventory/inventory-store.ts';
import { Renderer, RenderStore } from '../render/index.ts';
import type { WebhookContext } from './flags.ts';
import { gate } from './gate.ts';
import { keepRegistration, SERVICE } from './registration.ts';
import { webhookServer } from './server.ts';

type Webhook = Required<Pick<Running, 'lead' | 'ready'>> & { server: Server };

const CA_LIFETIMES = 4;

/** Serves the webhook, on a standby too. Undefined without `--webhook`. */
export async function startWebhook(context: WebhookContext, pool: HelmPool): Promise<Webhook | undefined> {
  const { flags, namespace, log, metrics, signal } = context;
  if (!flags.webhook) {
    if (!flags.webhookUrl && !flags.webhookClientCa) return undefined;
    throw new Error('--webhook-url and --webhook-client-ca do nothing without --webhook. Add it, or drop them.');
  }
  if (!flags.webhookAddr) throw new Error('the webhook must listen somewhere. Give --webhook-addr a :port.');
  const clientCa = flags.webhookClientCa && (await readClientCa(flags.webhookClientCa));
  if (!clientCa) log.warn('Whoever reaches the webhook can pose as the API server; see --webhook-client-ca');

  // The app's own client refuses to write on a standby, and counts even a SubjectAccessReview as a write.
  const connection = await loadKubeconfig({ kubeconfig: flags.kubeconfig });
  const { host } = new URL(connection.server);
  const client = new KubeClient(connection, {
    fieldManager: context.client.fieldManager,
    onReply: (method, status) => metrics.countRequest(host, method, status),
  });

  const outside = flags.webhookUrl ? [flags.webhookUrl.hostname.replace(/^\[|\]$/g, '')] : [];
  const issue = {
    name: 'Beachhead chart operator CA',
    hosts: [...serviceHostNames(SERVICE, namespace), ...outside],
    lifetime: flags.webhookCertificateLifetime,
    caLifetime: flags.webhookCertificateLifetime * CA_LIFETIMES,
  };
  // Any replica may issue the certificate, or the rollout that enables the webhook would wait on a leader without it.
  const certificate = new ServingCertificate({ secret: { namespace, name: SERVICE }, issue }, { client, log, signal });
  const expiry = metrics.gauge(
    'beachhead_webhook_certificate_expiry_timestamp_seconds',
    'End of the served certificate',
  );
  certificate.onChange(({ expires }) => expiry.set(expires / 1000));

  const store = new RenderStore({ client, namespace, log });
  const inventories = new InventoryStore({ client, namespace, signer: (signal) => store.signer(signal) });
  const tools = { client, store, inventories, renderer: new Renderer({ client, pool }), verified: Boolean(clientCa) };
  const server = webhookServer(certificate, clientCa, gate(tools, context));
  log.info('Serving the webhook', { port: await listen(server, flags.webhookAddr, '--webhook-addr') });
  return {
    lead: keepRegistration(certificate, context),
    ready: () => certificate.current !== undefined,
    server,
  };
}

async function readClientCa(file: string): Promise<string> {
  try {
    const pem = await readFile(file, 'utf8');
    new X509Certificate(pem);
    return pem;
  } catch (cause) {
    const fix = "Name a PEM file with the CA of the API server's client certificate.";
    throw new Error(`--webhook-client-ca: cannot use ${file} (${messageOf(cause)}). ${fix}`, { cause });
  }
}
