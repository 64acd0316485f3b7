import { isApiError, keyOf, type KubeClient, LocalChart, type Logger, messageOf } from '@beachhead/core';
import { groupBy, pause, retry, Secret } from '@beachhead/core';
import { inputOf, type Render } from '../render.ts';
import {
  APPLIED_LABEL,
  headNameOf,
  OWNER_LABEL,
  renderSubjectOf,
  secretsOf,
  signedRenderIn,
  storedRenderOf,
  tailNamesOf,
} from './render-secrets.ts';
import type { Entry } from './render-secrets.ts';
import { signRender, type Subject, verifyRender } from './signed-render.ts';
import { type Signer, SigningKey } from './signing-key.ts';

interface StoreOptions {
  client: KubeClient;
  /** The operator's own. */
  namespace: string;
  log: Logger;
}

const MOST_ATTEMPTS = 5;
const COLLECTION_INTERVAL = 5 * 60_000;

/** A newer render is never collected. Far longer than the API server takes from a webhook's answer to the write. */
export const GRACE: number = 10 * 60_000;

/** Keeps renders, signed, in Secrets of the operator's namespace. Any number of replicas may share it. */
export class RenderStore {
  readonly #client: KubeClient;
  readonly #namespace: string;
  readonly #log: Logger;
  readonly #key: SigningKey;

  constructor({ client, namespace, log }: StoreOptions) {
    this.#client = client;
    this.#namespace = namespace;
    this.#log = log;
    this.#key = new SigningKey(client, namespace);
  }

  signer(signal: AbortSignal): Promise<Signer> {
    return this.#key.signer(signal);
  }

  /** The render of the HelmChart's current input. A render with a bad signature counts as missing. */
  load(chart: LocalChart, signal: AbortSignal): Promise<Render | undefined> {
    return this.#load(renderSubjectOf(chart, inputOf(chart)), signal);
  }

  /** The render that was last marked as applied, whatever its input. */
  async lastApplied(chart: LocalChart, signal: AbortSignal): Promise<Render | undefined> {
    const marked = await this.#entries(`${ownedBy(chart)},${APPLIED_LABEL}`, signal);
    for (const { subject } of marked.sort((a, b) => b.savedAt - a.savedAt)) {
      const render = await this.#load(renderSubjectOf(chart, subject.input), signal);
      if (render) return render;
    }
    return undefined;
  }

  /** Returns the render to use: the first that was saved for this input, which is never overwritten. */
  async save(chart: LocalChart, render: Render, signal: AbortSignal): Promise<Render> {
    const subject = renderSubjectOf(chart, render.input);
    const { head, tails } = secretsOf(
      this.#namespace,
      subject,
      await signRender(await this.signer(signal), subject, render),
    );
    for (const tail of tails) await this.#client.create(Secret, tail, { signal });
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      try {
        await this.#client.create(Secret, head, { signal });
        return render;
      } catch (error) {
        if (!isApiError(error, 409)) throw error;
      }
      const held = await this.#get(head.metadata.name, signal);
      const first = held && (await this.#open(subject, held, signal));
      if (first) return first;
      if (held) await this.#remove(storedRenderOf(held), signal);
    }
    throw retry(
      'StoreBusy',
      `Secret ${keyOf(head.metadata)} is in the way of the render. Delete it, and its finalizers.`,
    );
  }

  /** Marks a render as applied, which keeps it even if the spec changes, and removes the one marked before. */
  async markApplied(chart: LocalChart, render: Render, signal: AbortSignal): Promise<void> {
    const head = { namespace: this.#namespace, name: headNameOf(renderSubjectOf(chart, render.input)) };
    const marked = await this.#entries(`${ownedBy(chart)},${APPLIED_LABEL}`, signal);
    const others = marked.filter(({ metadata }) => metadata.name !== head.name);
    if (others.length === marked.length) {
      await this.#client.patch(Secret, head, { metadata: { labels: { [APPLIED_LABEL]: 'true' } } }, { signal });
    }
    for (const entry of others) await this.#remove(entry, signal);
  }

  /** Removes every render of a HelmChart. */
  async forget(chart: LocalChart, signal: AbortSignal): Promise<void> {
    for (const { metadata } of await this.#entries(ownedBy(chart), signal)) {
      await this.#client.delete(Secret, metadata, { signal });
    }
  }

  /** Removes the renders that no HelmChart asks for or runs, and the remains of saves that were cut short. */
  async collect(signal: AbortSignal, now: number = Date.now()): Promise<void> {
    const stored = await this.#entries(OWNER_LABEL, signal);
    const byOwner = groupBy(stored, ({ subject }) => JSON.stringify({ ...subject, input: undefined }));
    for (const entries of byOwner.values()) {
      for (const entry of garbageIn(entries, await this.#currentInput(entries[0]?.subject, signal), now)) {
        // A head that has changed since the list may be in use again, and its tails with it.
        if (!(await this.#remove(entry, signal))) break;
      }
    }
  }

  /** Collects from now on, until the signal is aborted. It never throws. */
  async keepCollecting(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.collect(signal).catch((error: unknown) => {
        if (!signal.aborted) this.#log.warn('Cannot collect renders', { error: messageOf(error) });
      });
      await pause(COLLECTION_INTERVAL, signal);
    }
  }

  // The API server is asked, since a cache may be behind, or hold only this shard's HelmCharts.
  async #currentInput(subject: Subject | undefined, signal: AbortSignal): Promise<string | undefined> {
    if (!subject || !/^[a-z0-9-]+\/[a-z0-9][a-z0-9.-]*$/.test(keyOf(subject))) return undefined;
    const chart = await this.#client.get(LocalChart, subject, { signal });
    return chart?.metadata.uid === subject.uid ? inputOf(chart) : undefined;
  }

  async #load(subject: Subject, signal: AbortSignal): Promise<Render | undefined> {
    const head = await this.#get(headNameOf(subject), signal);
    return head && this.#open(subject, head, signal);
  }

  async #open(subject: Subject, head: Secret, signal: AbortSignal): Promise<Render | undefined> {
    const tails = await Promise.all(tailNamesOf(head).map((name) => this.#get(name, signal)));
    const render = await verifyRender(await this.signer(signal), subject, signedRenderIn(head, tails));
    if (!render)
      this.#log.warn('Ignoring a render whose signature does not verify', {
        chart: keyOf(subject),
        secret: head.metadata.name,
      });
    return render;
  }

  #get(name: string, signal: AbortSignal): Promise<Secret | undefined> {
    return this.#client.get(Secret, { namespace: this.#namespace, name }, { signal });
  }

  async #entries(labelSelector: string, signal: AbortSignal): Promise<Entry[]> {
    const options = { namespace: this.#namespace, labelSelector, metadataOnly: true, signal };
    return (await this.#client.list(Secret, options)).map(storedRenderOf);
  }

  /** False if the Secret has changed since it was read. */
  async #remove({ metadata: { name, resourceVersion } }: Entry, signal: AbortSignal): Promise<boolean> {
    const path = `/api/v1/namespaces/${this.#namespace}/secrets/${name}`;
    try {
      await this.#client.request({ method: 'DELETE', path, body: { preconditions: { resourceVersion } }, signal });
    } catch (error) {
      if (!isApiError(error, 404, 409)) throw error;
      return error.status === 404;
    }
    return true;
  }
}

function ownedBy(chart: LocalChart): string {
  return `${OWNER_LABEL}=${renderSubjectOf(chart, '').uid}`;
}

/**
 * Which of one HelmChart's Secrets can go, heads first. `current` is its input, or undefined if it does not exist:
 * the render may be that of a request that was never stored.
 */
export function garbageIn(entries: readonly Entry[], current: string | undefined, now: number): Entry[] {
  const isYoung = ({ savedAt }: Entry): boolean => now - savedAt < GRACE;
  const isWanted = ({ applied, subject }: Entry): boolean =>
    current !== undefined && (applied || subject.input === current);
  const kept = new Set(
    entries.filter((each) => each.isHead && (isYoung(each) || isWanted(each))).map(({ batch }) => batch),
  );
  const garbage = entries.filter((each) => !isYoung(each) && !kept.has(each.batch));
  return [...garbage.filter(({ isHead }) => isHead), ...garbage.filter(({ isHead }) => !isHead)];
}
