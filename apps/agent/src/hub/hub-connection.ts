import { HUB_SECRET } from '@beachhead/agents';
import { asFailure, backoffDelay, durationFlag, optionalFlag, pause, stall } from '@beachhead/core';
import type { AppContext, Failure, Flag } from '@beachhead/core';
import type { HubSession } from '../component.ts';
import { CredentialStore, findBootstrap, watchOwnSecrets } from './credentials/credential-store.ts';
import { JOIN_ADVICE } from './credentials/credential-store.ts';
import { renewalTime, validityOf, type HubCredentials } from './credentials/credentials.ts';
import { requestCertificate } from './csr/csr.ts';
import { csrAttemptsFor, type CsrAttempt } from './csr/csr-attempts.ts';
import { dialer, type Dial } from './dialer.ts';
import { Session } from './session.ts';
import { SiteEvents } from './site-events.ts';
import { revisedTrust, caVerifierFor } from './trust.ts';

const TOPIC = 'certificate';
const BACKOFF = { first: 500, longest: 60_000 };
// Sleeps are capped, because timers stop while a machine is suspended and ignore changes to the clock.
const LONGEST_SLEEP = 300_000;
const PATIENCE = 30_000;

export type HubFlags = {
  heartbeatInterval: Flag<number>;
  certificateLifetime: Flag<number>;
  renewCertificateAfter: Flag<number>;
  hubProxy: Flag<string | undefined>;
  hubProxySecret: Flag<string | undefined>;
};

export const hubFlags: HubFlags = {
  heartbeatInterval: durationFlag("how often the hub's Lease is renewed; it lasts four times that", '30s', '100ms'),
  certificateLifetime: durationFlag('how long a certificate is asked for; the hub may grant less', '2160h', '10m'),
  renewCertificateAfter: durationFlag('renew a certificate at this age; 0 for when a fifth to a quarter is left', '0'),
  hubProxy: { help: 'an HTTP proxy on the way to the hub', placeholder: 'url', parse: proxyUrl },
  hubProxySecret: optionalFlag("a Secret in the agent's namespace with that proxy's username and password", 'name'),
};

/** Maintains the agent's hub credentials: joins, renews, follows the hub's CAs, and opens a session on each change. */
export class HubConnection {
  readonly #context: AppContext<HubFlags>;
  readonly #onSession: (session: HubSession) => void;
  readonly #store: CredentialStore;
  readonly #dial: Dial;
  readonly #reporter: SiteEvents;
  readonly #timer = new RotationTimer();
  readonly #spread = Math.random();
  #session: Session | undefined;
  #failures = 0;
  #awaitedSince: number | undefined;
  #issuedAt = -Infinity;

  constructor(context: AppContext<HubFlags>, onSession: (session: HubSession) => void) {
    this.#context = context;
    this.#onSession = onSession;
    this.#store = new CredentialStore(context.client, context.namespace);
    this.#dial = dialer(context);
    this.#reporter = new SiteEvents(context);
  }

  /** Runs until shutdown, and never rejects. */
  async keep(): Promise<void> {
    const { signal } = this.#context;
    signal.addEventListener('abort', () => {
      this.#session?.end();
      this.#timer.wake();
    });
    watchOwnSecrets(this.#context, () => {
      this.#failures = 0;
      this.#timer.wake();
    });
    while (!signal.aborted) {
      const delay = await this.#step().catch((error: unknown) => this.#reportAndBackOff(error));
      if (!signal.aborted) await this.#timer.sleep(Math.min(delay, LONGEST_SLEEP));
    }
  }

  /** Runs one iteration, and returns the milliseconds until the next. */
  async #step(): Promise<number> {
    await this.#resume();
    await this.#followTrust();
    const held = this.#session?.credentials;
    const { bootstrap, fault } = await findBootstrap(this.#context, { needed: !held });
    if (fault) this.#reporter.fault(TOPIC, fault);
    // If the hub turns down a certificate that it has only just issued, asking again at once is of no use.
    const rejected = Boolean(this.#session?.rejected) && performance.now() - this.#issuedAt > LONGEST_SLEEP;
    const left = held ? this.#renewalTimeOf(held) - Date.now() : Infinity;
    const attempts = csrAttemptsFor({ held, bootstrap, rejected, due: left <= 0 });
    if (attempts.length === 0) return left > 0 ? left : Infinity;
    const delay = await this.#requestBy(attempts);
    return left > 0 ? Math.min(delay, left) : delay;
  }

  async #resume(): Promise<void> {
    const { credentials, pending, damaged } = await this.#store.read();
    if (credentials && !this.#session) this.#open(credentials);
    // The Secret was lost, so write it back. Otherwise the agent would have no credentials after a restart.
    else if (!credentials && this.#session)
      await this.#store.write({ credentials: this.#session.credentials, pending });
    else if (damaged) {
      const fault = `Secret ${this.#context.namespace}/${HUB_SECRET} holds no kubeconfig that the agent wrote.`;
      this.#reporter.fault(TOPIC, stall('CredentialsDamaged', `${fault} ${JOIN_ADVICE}`));
    }
  }

  async #followTrust(): Promise<void> {
    const session = this.#session;
    if (!session?.handedOut) return;
    const { handedOut, credentials } = session;
    const { route } = credentials;
    const ca = await revisedTrust(route.ca ?? '', handedOut, caVerifierFor(route, this.#dial, this.#context.signal));
    if (ca) {
      const revised = { ...credentials, route: { ...route, ca } };
      await this.#store.write({ ...(await this.#store.read()), credentials: revised });
      this.#open(revised);
      this.#reporter.news('TrustUpdated', 'The agent now trusts the CAs that the hub hands out.');
    } else if (session.handedOut === handedOut) session.handedOut = undefined;
  }

  async #requestBy(attempts: CsrAttempt[]): Promise<number> {
    const { flags, signal } = this.#context;
    const options = { store: this.#store, dial: this.#dial, lifetime: flags.certificateLifetime, signal };
    let delay = 0;
    for (const attempt of attempts) {
      try {
        const answer = await requestCertificate(attempt, options);
        return 'issued' in answer ? await this.#take(answer.issued, attempt) : this.#await(answer.awaited);
      } catch (error) {
        delay = this.#reportAndBackOff(error);
      }
    }
    this.#awaitedSince = undefined;
    return delay;
  }

  async #take(credentials: HubCredentials, { login }: CsrAttempt): Promise<number> {
    // Stored before the session opens, since its first heartbeat gets the bootstrap token revoked.
    await this.#store.write({ credentials, pending: [] });
    [this.#failures, this.#awaitedSince, this.#issuedAt] = [0, undefined, performance.now()];
    this.#open(credentials);
    const { cluster, route, cert } = credentials;
    const until = new Date(validityOf(cert).notAfter).toISOString();
    this.#reporter.clear(TOPIC);
    this.#reporter.news(
      'token' in login ? 'Joined' : 'CertificateRenewed',
      `The hub at ${route.server} knows this cluster as ${cluster.namespace}/${cluster.name}, by a certificate that lasts until ${until}.`,
    );
    return 0;
  }

  #await(fault: Failure): number {
    const waited = performance.now() - (this.#awaitedSince ??= performance.now());
    if (waited > PATIENCE) this.#reporter.fault(TOPIC, fault);
    return Math.min(150 + waited / 4, PATIENCE);
  }

  #reportAndBackOff(error: unknown): number {
    if (!this.#context.signal.aborted) this.#reporter.fault(TOPIC, asFailure(error));
    return backoffDelay(BACKOFF, ++this.#failures);
  }

  #open(credentials: HubCredentials): void {
    const { flags, signal } = this.#context;
    if (signal.aborted) return;
    this.#session?.end();
    this.#session = new Session(credentials, {
      dial: this.#dial,
      reporter: this.#reporter,
      heartbeatInterval: flags.heartbeatInterval,
      onChange: () => this.#timer.wake(),
    });
    this.#onSession(this.#session.access);
  }

  #renewalTimeOf({ cert, obtained }: HubCredentials): number {
    const after = this.#context.flags.renewCertificateAfter;
    return renewalTime({ ...validityOf(cert), obtained, spread: this.#spread, after });
  }
}

/** An interruptible sleep. A `wake` between two sleeps interrupts the next one, so that no wake-up is lost. */
class RotationTimer {
  #interruption = new AbortController();

  wake(): void {
    this.#interruption.abort();
  }

  async sleep(milliseconds: number): Promise<void> {
    await pause(milliseconds, this.#interruption.signal);
    this.#interruption = new AbortController();
  }
}

function proxyUrl(text: string | undefined): string | undefined {
  if (!text) return undefined;
  if (/^https?:\/\/[^@]+$/.test(text) && URL.canParse(text)) return text;
  throw new Error('Use a URL such as http://proxy:3128, and --hub-proxy-secret for a password.');
}
