import { hashOf, type KubeObject, type LocalChart, nameOfKey, type Secret } from '@beachhead/core';
import { randomBytes } from 'node:crypto';
import { MOST_CHUNKS, type SignedRender, type Subject } from './signed-render.ts';

/** Labels and annotations only serve to find and garbage-collect Secrets. Trust comes from the signature alone. */
export const OWNER_LABEL = 'beachhead.dev/render-of';
export const APPLIED_LABEL = 'beachhead.dev/render-applied';
const CHART = 'beachhead.dev/render-chart';
const INPUT = 'beachhead.dev/render-input';
const BATCH = 'beachhead.dev/render-batch';
const SAVED = 'beachhead.dev/render-saved-at';

/** What a stored Secret's metadata says of it. */
export interface Entry {
  metadata: KubeObject['metadata'];
  subject: Subject;
  /** Shared by the Secrets of one save. */
  batch: string;
  isHead: boolean;
  applied: boolean;
  savedAt: number;
}

export function renderSubjectOf({ metadata: { uid, namespace = '', name } }: LocalChart, input: string): Subject {
  if (!uid) throw new Error(`HelmChart ${namespace}/${name} has no UID, so no render can be tied to it`);
  return { uid, namespace, name, input };
}

export function headNameOf({ uid, namespace, name, input }: Subject): string {
  return `render-${hashOf([uid, namespace, name, input]).slice(0, 40)}`;
}

/**
 * Splits a render into Secrets. The head holds the signature and the first chunk, and is written last, so that a render
 * appears whole or not at all. The tails hold the other chunks, under new names for each save, so that two saves cannot
 * mix.
 */
export function secretsOf(
  namespace: string,
  subject: Subject,
  { mac, chunks }: SignedRender,
): { head: Secret; tails: Secret[] } {
  const batch = randomBytes(8).toString('hex');
  const annotations = {
    [CHART]: `${subject.namespace}/${subject.name}`,
    [INPUT]: subject.input,
    [BATCH]: batch,
    [SAVED]: new Date().toISOString(),
  };
  const secret = (name: string, chunk: Buffer | undefined, more = {}): Secret => ({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { namespace, name, labels: { [OWNER_LABEL]: subject.uid }, annotations },
    type: 'beachhead.dev/render',
    data: { chunk: chunk?.toString('base64') ?? '', ...more },
  });
  const name = headNameOf(subject);
  return {
    head: secret(name, chunks[0], { mac: btoa(mac), count: btoa(String(chunks.length)) }),
    tails: chunks.slice(1).map((chunk, at) => secret(`${name}-${batch}-${at + 1}`, chunk)),
  };
}

export function tailNamesOf(head: Secret): string[] {
  const { batch } = storedRenderOf(head);
  const count = /^[0-9a-f]{16}$/.test(batch) ? Math.min(Number(atob(head.data?.count ?? '')) || 1, MOST_CHUNKS) : 1;
  return Array.from({ length: count - 1 }, (_, at) => `${head.metadata.name}-${batch}-${at + 1}`);
}

export function signedRenderIn(head: Secret, tails: readonly (Secret | undefined)[]): SignedRender {
  const mac = atob(head.data?.mac ?? '');
  return { mac, chunks: [head, ...tails].map((secret) => Buffer.from(secret?.data?.chunk ?? '', 'base64')) };
}

export function storedRenderOf({ metadata }: KubeObject): Entry {
  const { labels = {}, annotations = {} } = metadata;
  const { namespace = '', name } = nameOfKey(annotations[CHART] ?? '');
  const subject = { uid: labels[OWNER_LABEL] ?? '', namespace, name, input: annotations[INPUT] ?? '' };
  return {
    metadata,
    subject,
    batch: annotations[BATCH] ?? '',
    isHead: metadata.name === headNameOf(subject),
    applied: APPLIED_LABEL in labels,
    savedAt: Date.parse(annotations[SAVED] ?? '') || 0,
  };
}
