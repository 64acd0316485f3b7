import type { SeededRandom } from '../../fixtures/seeded-random.ts';
import type { WaitOptions } from '../../harness/eventually.ts';
import type { Declarations, Edit } from '../declarations.ts';
import type { SoakFleet } from '../fleet/soak-fleet.ts';

/** What a fault works with in one step. */
export interface FaultContext {
  fleet: SoakFleet;
  declarations: Declarations;
  /** The step's own, so that nothing which depends on timing shifts later choices. */
  random: SeededRandom;
  /** Makes the step's edits, then those that the fault needs in order to take effect. Call it once. */
  edit(...more: Edit[]): Promise<void>;
}

export interface InjectedFault {
  /** What showed that the apps felt it. */
  proof: string;
  heal(): unknown;
}

/** Starts a fault, and returns while it lasts, once it has taken effect. It throws if it does not take effect. */
export type Fault = (context: FaultContext) => Promise<InjectedFault>;

/** For every wait. Only a failing run takes this long, so it can allow for a busy machine. */
export const PATIENCE: WaitOptions = { timeout: 150_000 };
