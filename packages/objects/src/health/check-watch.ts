import { andMore, hashOf, Informer, keyOf, messageOf, pause, sameJson, titleOf } from '@beachhead/core';
import type { AnyObject, Check, Kind, KubeClient } from '@beachhead/core';
import { judgeByScripts } from '../checks/judge-by-scripts.ts';
import type { Unhealthy } from './await-health.ts';

export interface CheckOptions {
  client: KubeClient;
  signal: AbortSignal;
  /** Whether a check passes when it finds no object, as those around a removal do. */
  mayFindNothing?: boolean;
  /** Reuses an open watch of the same check, which may lag behind what has just been written. */
  shared?: boolean;
  /** Called once every check has an answer, and whenever that changes, with the first that fails. */
  onAnswer(this: void, failing: Unhealthy | undefined): void;
}

/** Milliseconds between two evaluations, and between two discovery attempts for a kind that is not served. */
const PACE = 500;
const DISCOVERY = 30_000;

const open = new WeakMap<KubeClient, Map<string, CheckWatch>>();

/** Follows the objects that some checks are about, until the signal is aborted. */
export function followChecks(checks: readonly Check[], options: CheckOptions): void {
  const { signal, onAnswer } = options;
  if (signal.aborted) return;
  const watches = checks.map((check) => watchOf(check, options));
  let told: { failing?: Unhealthy } | undefined;
  const conclude = (): void => {
    if (signal.aborted || watches.some(({ answer }) => !answer)) return;
    const now = { failing: watches.find(({ answer }) => answer?.failing)?.answer?.failing };
    if (!sameJson(now, told)) onAnswer((told = now).failing);
  };
  for (const watch of watches) signal.addEventListener('abort', watch.listen(conclude), { once: true });
  conclude();
}

function watchOf(check: Check, { client, shared, mayFindNothing = false }: CheckOptions): CheckWatch {
  if (!shared) return new CheckWatch(client, check, mayFindNothing);
  const [watches, id] = [open.get(client) ?? new Map<string, CheckWatch>(), hashOf([check, mayFindNothing])];
  const watch = watches.get(id) ?? new CheckWatch(client, check, mayFindNothing, () => watches.delete(id));
  open.set(client, watches.set(id, watch));
  return watch;
}

/**
 * Watches one check. It caches the objects that the check selects, and evaluates an object again only when it changes.
 */
class CheckWatch {
  /** Undefined until the objects have been listed and judged. */
  answer?: { failing?: Unhealthy };
  readonly #check: Check;
  readonly #mayFindNothing: boolean;
  readonly #listeners = new Set<() => void>();
  readonly #stopped = new AbortController();
  readonly #results = new WeakMap<AnyObject, string | undefined>();
  #changed?: () => void;

  constructor(client: KubeClient, check: Check, mayFindNothing: boolean, onStop?: () => void) {
    this.#check = check;
    this.#mayFindNothing = mayFindNothing;
    this.#stopped.signal.addEventListener('abort', () => {
      onStop?.();
      this.#changed?.();
    });
    void this.#run(client, this.#stopped.signal);
  }

  /** Returns a function to stop listening. The watch ends with its last listener. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => {
      if (this.#listeners.delete(listener) && this.#listeners.size === 0) this.#stopped.abort();
    };
  }

  async #run(client: KubeClient, signal: AbortSignal): Promise<void> {
    const { group, version = '', kind: name = '' } = this.#check;
    while (!signal.aborted) {
      const attempt = new AbortController();
      signal.addEventListener('abort', () => attempt.abort(), { signal: attempt.signal });
      try {
        const kind = await client.discover(group ? `${group}/${version}` : version, name, { signal });
        if (kind) await this.#follow(client, kind, attempt.signal);
        else this.#say(undefined);
        attempt.abort();
        await pause(DISCOVERY, signal);
      } catch (error) {
        if (!signal.aborted) this.#say(`its objects cannot be read: ${messageOf(error)}`, { unknown: true });
        attempt.abort();
        await pause(10 * PACE, signal);
      }
    }
  }

  async #follow(client: KubeClient, kind: Kind<AnyObject>, signal: AbortSignal): Promise<void> {
    let dirty = true;
    let fault: Error | undefined;
    const touch = (): void => {
      dirty = true;
      this.#changed?.();
    };
    const informer = new Informer(client, kind, {
      namespace: (kind.namespaced && this.#check.namespace) || undefined,
      labelSelector: selectorOf(this.#check) || undefined,
      onError: (error) => {
        fault = error as Error;
        touch();
      },
    });
    informer.onChange(touch);
    let listed = false;
    informer.start(signal).then(
      () => {
        listed = true;
        touch();
      },
      () => undefined,
    );
    while (!signal.aborted) {
      if (!dirty) await new Promise<void>((resolve) => (this.#changed = resolve));
      dirty = false;
      if (fault) throw fault;
      if (!listed || signal.aborted) continue;
      this.#say(informer.served && (await this.#judge(informer.store.list())));
      await pause(PACE, signal);
    }
  }

  async #judge(objects: AnyObject[]): Promise<string | undefined> {
    const { kind, namespace } = this.#check;
    if (objects.length === 0) {
      return this.#mayFindNothing ? undefined : `it finds no ${kind}${namespace ? ` in namespace ${namespace}` : ''}`;
    }
    const news = objects.filter((object) => !this.#results.has(object));
    const results = news.length > 0 ? await judgeByScripts(this.#check, news) : [];
    news.forEach((object, index) => this.#results.set(object, results[index]));
    const [first, ...others] = objects
      .filter((object) => this.#results.get(object) !== undefined)
      .sort((a, b) => (keyOf(a.metadata) < keyOf(b.metadata) ? -1 : 1));
    return first && `${titleOf(first)}${andMore(others.length)}: ${this.#results.get(first)}`;
  }

  #say(why: string | undefined, more?: Pick<Unhealthy, 'unknown'>): void {
    const failing = why === undefined ? undefined : { message: `check "${this.#check.name}": ${why}`, failed: false };
    this.answer = { failing: failing && { ...failing, ...more } };
    for (const listener of [...this.#listeners]) listener();
  }
}

function selectorOf({ labelFilters = [] }: Check): string {
  const terms = labelFilters.map(
    ({ key, operation, value = '' }) =>
      ({ Equal: `${key}=${value}`, Different: `${key}!=${value}`, Has: key, DoesNotHave: `!${key}` })[operation],
  );
  return terms.join();
}
