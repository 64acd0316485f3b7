import { orderOfSteps, releaseKeyOf, type ReleaseStatus, type ReleaseStep } from '@beachhead/profiles';
import type { ReleaseSource } from '../charts/release-source.ts';
import { ClusterDriver, type DriverOptions } from './cluster-driver.ts';
import type { Reachability } from './cluster-link.ts';

export interface ReleaseDriverOptions extends DriverOptions {
  /** Called before each write to the cluster is sent. It throws if this process may no longer act. */
  beforeWrite?(this: void): void;
}

/** Carries out steps on one cluster, in the background. */
export class ReleaseDriver {
  readonly #driver: ClusterDriver;
  #steps: readonly ReleaseStep[] = [];

  constructor(options: ReleaseDriverOptions) {
    this.#driver = new ClusterDriver(options);
  }

  get reachability(): Reachability | undefined {
    return this.#driver.reachability;
  }

  connect(kubeconfig: string | undefined): void {
    this.#driver.connect(kubeconfig);
  }

  follow(steps: readonly ReleaseStep[], sources: ReadonlyMap<string, ReleaseSource>): void {
    this.#steps = steps;
    const opened = steps.flatMap((step) => {
      const source = sources.get(releaseKeyOf(step));
      if (!source || step.action === 'Remove') return [];
      const open = async (signal: AbortSignal): ReturnType<ReleaseSource['chart']> => {
        const chart = await source.chart(signal);
        const release = order.releases.find((one) => releaseKeyOf(one) === releaseKeyOf(step));
        if (release?.unrendered) Object.assign(release, await source.values?.(signal));
        return chart;
      };
      return [[releaseKeyOf(step), { fingerprint: source.fingerprint, open }] as const];
    });
    const order = orderOfSteps(steps);
    this.#driver.follow(order, new Map(opened));
  }

  freeze(reason: string | undefined): void {
    this.#driver.freeze(reason);
  }

  statusOf(key: string): ReleaseStatus {
    const { state: phase, obstacle, failure, seen, returned: rolledBack } = this.#driver.statusOf(key);
    if (phase !== 'Waiting' || obstacle === undefined) return { phase, detail: obstacle, failure, seen, rolledBack };
    const hold = this.#steps.find((step) => releaseKeyOf(step) === key)?.hold;
    return { phase, hold: hold ?? { reason: 'Dependency', message: obstacle }, seen, rolledBack };
  }

  finish(): Promise<void> {
    return this.#driver.finish();
  }

  stop(how: { drain: boolean }): Promise<void> {
    return this.#driver.stop(how);
  }
}
