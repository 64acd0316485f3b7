import type { AgentState } from '@beachhead/agents';
import { ConfigMap, Informer, messageOf, type KubeClient, type Logger } from '@beachhead/core';
import { ReleaseDriver, type ReleaseDriverOptions, type ReleaseRuntime } from '@beachhead/releases';
import type { CompleteOrder } from './order-intake.ts';

interface SiteOptions extends Pick<ReleaseDriverOptions, 'beforeWrite' | 'doubtOrder' | 'onChange' | 'onEvent'> {
  runtime: ReleaseRuntime;
  kubeconfig: string;
  log: Logger;
}

/** The agent's own cluster: the site operator's hold, and a release driver for as long as there is an order. */
export class OwnCluster {
  readonly #options: SiteOptions;
  #driver?: ReleaseDriver;
  #hold?: string;

  constructor(options: SiteOptions) {
    this.#options = options;
  }

  get driven(): boolean {
    return this.#driver !== undefined;
  }

  /** Undefined until the driver has first probed the cluster. */
  get findings(): Pick<AgentState, 'hold' | 'reachability' | 'statusOf'> | undefined {
    const driver = this.#driver;
    if (driver && !driver.reachability) return undefined;
    return {
      hold: this.#hold,
      reachability: driver?.reachability,
      statusOf: (key) => driver?.statusOf(key) ?? { phase: 'Unchecked' },
    };
  }

  hold(reason: string | undefined): void {
    this.#hold = reason;
    this.#freeze();
    this.#options.onChange();
  }

  follow({ steps, sources, context }: CompleteOrder): void {
    const { runtime, kubeconfig, ...options } = this.#options;
    this.#driver ??= new ReleaseDriver({ ...options, pool: runtime.pool, resyncPeriod: runtime.resyncPeriod });
    this.#freeze();
    this.#driver.connect(kubeconfig);
    this.#driver.follow(steps, sources, context);
  }

  /** Stops the driver and leaves every release installed. Resolves when no change or repair is still running. */
  async dropOrder(how: { drain: boolean }): Promise<void> {
    await this.#driver?.stop(how);
    this.#driver = undefined;
  }

  #freeze(): void {
    this.#driver?.freeze(this.#hold === undefined ? undefined : "the site's operator holds updates");
  }
}

const HOLD = 'beachhead-hold';

/**
 * Watches the ConfigMap by which a site's operator holds updates. `onChange` gets its reason, which may be empty, or
 * undefined when there is no hold. Resolves once the first list has shown whether there is a hold.
 */
export function watchSiteHold(
  { client, namespace, log, signal }: { client: KubeClient; namespace: string; log: Logger; signal: AbortSignal },
  onChange: (reason: string | undefined) => void,
): Promise<void> {
  const informer = new Informer(client, ConfigMap, {
    namespace,
    fieldSelector: `metadata.name=${HOLD}`,
    onError: (error) => log.warn("Cannot read the site's hold", { error: messageOf(error) }),
  });
  informer.onChange((_, hold) => {
    log.info(hold ? 'The site holds updates' : 'The site has lifted its hold');
    onChange(hold && (hold.data?.reason ?? ''));
  });
  return informer.start(signal);
}
