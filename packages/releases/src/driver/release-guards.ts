import type { ReleaseStatus, ReleaseStep } from '@beachhead/profiles';
import type { ReleaseEvent } from '../actions/context.ts';
import { deployedIn, isUnfinished, settledIn } from '../record/release-history.ts';
import { DriftRepair } from './drift-repair.ts';
import type { ReleaseHealth } from './health-damper.ts';
import { HealthWatch } from './health-watch.ts';
import type { ReleaseView } from './release-view.ts';

interface Circumstances {
  /** A reconcile is running, and itself reports the health of a revision that has not passed its checks yet. */
  reconciling: boolean;
  /** That reconcile has just made the deployed revision. */
  justDeployed: boolean;
  siblingsUnderWay: boolean;
}

/** What goes on between the changes of a release: the repair of its drift, and the watch of its health. */
export class ReleaseGuards {
  readonly health: HealthWatch;
  readonly #drift: DriftRepair;

  constructor(onEvent: (event: ReleaseEvent) => void, onChange: () => void) {
    this.#drift = new DriftRepair(onEvent, onChange);
    this.health = new HealthWatch(onChange);
  }

  get drift(): ReleaseStatus['drift'] {
    return this.#drift.unrepaired;
  }

  healthIn(view: ReleaseView): ReleaseHealth {
    return this.health.healthOf(deployedIn(view.records.history));
  }

  /** Guards the revision that the cluster should match. Call it only while nobody is changing the release. */
  keep(step: ReleaseStep, { records, link }: ReleaseView, now: Circumstances): void {
    if (step.action === 'Remove') return void this.stop();
    const { latest, history } = records;
    const [settled, deployed] = [settledIn(history), deployedIn(history)];
    if (settled && step.drift && !step.closed) this.#drift.guard(link.client, step, settled);
    else void this.#drift.stop();

    const { wait, timeout } = step.options;
    const passed = deployed?.marks.has(wait ? 'healthy' : 'accepted');
    if (!latest || !deployed || isUnfinished(latest) || (now.reconciling && !passed && !this.health.watching)) {
      return this.health.stop();
    }
    const { releaseName, releaseNamespace, checks } = step;
    // An item of policyRefs has no `wait` option, so its workloads are always watched.
    const unawaited = step.objects !== undefined && !wait;
    const release = {
      releaseName,
      releaseNamespace,
      checks,
      wait,
      unawaited,
      timeout,
      siblingsUnderWay: now.siblingsUnderWay,
    };
    const proven = now.justDeployed && passed && deployed === settled && !unawaited;
    this.health.watch(link.client, release, deployed, { proven });
  }

  stopRepairs(): void {
    void this.#drift.stop();
  }

  /** Resolves when no repair is under way. */
  stop(): Promise<void> {
    this.health.stop();
    return this.#drift.stop();
  }
}
