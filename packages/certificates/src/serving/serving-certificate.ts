import { isApiError, keyOf, type ObjectName, sameJson, Secret, secretData } from '@beachhead/core';
import { hostNames, servingPairIn, type ServingPair } from './certificate-fields.ts';
import { type IssuePolicy, renew } from './renewal.ts';
import { loopOverSecret, MADE_LABEL, secretDataOf, type LoopContext } from './secret-loop.ts';

interface ServingCertificateOptions {
  secret: Required<ObjectName>;
  /** If set, the Secret is created and renewed here. Otherwise it is the user's, and is only read. */
  issue?: IssuePolicy;
}

/**
 * A server's certificate, kept in a Secret. Any number of replicas may share one: a write succeeds only on the
 * resourceVersion that it was based on, and a replica serves only what is stored.
 */
export class ServingCertificate {
  /** Queues a pass over the Secret. Call it when this replica becomes the leader. */
  readonly wake: () => void;
  readonly #options: ServingCertificateOptions;
  readonly #surroundings: LoopContext;
  readonly #title: string;
  readonly #handlers: ((pair: ServingPair) => void)[] = [];
  #current: ServingPair | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #hasSettled = false;

  /** It runs until the signal is aborted. */
  constructor(options: ServingCertificateOptions, surroundings: LoopContext) {
    if (options.issue && hostNames(options.issue.hosts).length === 0) throw new Error('a certificate needs a host');
    this.#options = options;
    this.#surroundings = surroundings;
    this.#title = `Secret ${keyOf(options.secret)}`;
    this.wake = loopOverSecret(options.secret, surroundings, 'Cannot update the certificate', () => this.#queuePass());
  }

  /** The last usable contents of the Secret. They are kept if it is deleted or the API server is down. */
  get current(): ServingPair | undefined {
    return this.#current;
  }

  /** Calls `handler` with the current pair, if there is one, and on each change to the certificate or the CA bundle. */
  onChange(handler: (pair: ServingPair) => void): void {
    this.#handlers.push(handler);
    if (this.#current) handler(this.#current);
  }

  /** `current`, after reading the Secret again, for a caller that must not act on a watch that lags. */
  async latest(): Promise<ServingPair | undefined> {
    await this.#queuePass().catch(this.wake);
    return this.#current;
  }

  #queuePass(): Promise<number | undefined> {
    const pass = (): Promise<number | undefined> => this.#pass();
    return (this.#turn = this.#turn.then(pass, pass));
  }

  async #pass(): Promise<number | undefined> {
    const { secret: name, issue } = this.#options;
    const { client, signal, leading = () => true } = this.#surroundings;
    const stored = await client.get(Secret, name, { signal });
    if (issue && leading()) return this.#renew(stored, issue);
    if (stored) this.#adopt(secretData(stored));
    else if (!issue) throw new Error(`${this.#title} does not exist. Create it, with tls.crt and tls.key.`);
    return undefined;
  }

  async #renew(stored: Secret | undefined, policy: IssuePolicy): Promise<number> {
    if (stored && stored.metadata.labels?.[MADE_LABEL] !== 'serving') {
      throw new Error(`${this.#title} was not made by Beachhead, so it is left alone. Delete it, or use another name.`);
    }
    const before = stored ? secretData(stored) : {};
    const { data, due } = await renew(before, policy, { now: Date.now(), shared: this.#hasSettled });
    try {
      if (!sameJson(before, { ...before, ...data })) await this.#store(stored, data);
    } catch (error) {
      // Another replica wrote first. Run again at once, to use its certificate.
      if (isApiError(error, 409)) return 0;
      // The stored certificate may have months left, and a replica that has just started has no other to serve.
      if (stored && !this.#current) this.#adopt(before);
      throw error;
    }
    this.#hasSettled = true;
    this.#adopt(data);
    return due - Date.now();
  }

  async #store(stored: Secret | undefined, data: Record<string, string>): Promise<void> {
    const { client, signal, log } = this.#surroundings;
    if (stored) {
      await client.replace(Secret, { ...stored, data: { ...stored.data, ...secretDataOf(data) } }, { signal });
    } else {
      const metadata = { ...this.#options.secret, labels: { [MADE_LABEL]: 'serving' } };
      const secret = {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata,
        type: 'kubernetes.io/tls',
        data: secretDataOf(data),
      };
      await client.create(Secret, secret, { signal });
    }
    log.info('Certificates stored', { secret: keyOf(this.#options.secret) });
  }

  #adopt(data: Record<string, string>): void {
    const pair = servingPairIn(data, this.#title, Date.now());
    if (sameJson(pair, this.#current)) return;
    this.#current = pair;
    const fields = { secret: keyOf(this.#options.secret), expires: new Date(pair.expires).toISOString() };
    this.#surroundings.log.info('Certificate loaded', fields);
    for (const handler of this.#handlers) handler(pair);
  }
}
