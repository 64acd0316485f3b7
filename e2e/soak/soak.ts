import { pause } from '@beachhead/core';
import { SeededRandom } from '../fixtures/seeded-random.ts';
import { eventually } from '../harness/eventually.ts';
import { DECLARATIONS, Declarations, type Edit } from './declarations.ts';
import { PATIENCE, type InjectedFault } from './faults/fault.ts';
import { kill } from './faults/kill.ts';
import { expectFlat, readApps } from './fleet/readings.ts';
import { APPS, type SoakFleet } from './fleet/soak-fleet.ts';
import { expectNoLeftovers } from './leaks/leftovers.ts';
import { planRound, type Step } from './plan.ts';

/**
 * A watch backs off for five seconds at most, and twice after a compaction: before it gets its 410, and after. One that
 * is not open again would skew the baseline, and so would an idle worker thread, which lives for five seconds.
 */
const TIME_TO_SETTLE = 12_000;

/** One run: rounds with kills, then rounds without, in which the apps live long enough to show a leak. */
export class Soak {
  readonly #fleet: SoakFleet;
  readonly #random: SeededRandom;
  readonly #say: (line: string) => void;
  readonly #declarations: Declarations;
  #steps = 0;

  constructor(fleet: SoakFleet, random: SeededRandom, say: (line: string) => void) {
    this.#fleet = fleet;
    this.#random = random;
    this.#say = say;
    this.#declarations = new Declarations(fleet, random);
  }

  async run(rounds: number): Promise<void> {
    await this.#declarations.addRepositories();
    for (const declaration of [...DECLARATIONS, ...DECLARATIONS]) {
      await this.#declarations.edit({ verb: 'add', declaration });
    }
    await this.#converge();
    for (let round = 1; round <= rounds; round++) await this.#round(`Round ${round} with kills`, { kills: true });

    await this.#round('A round to warm the new processes', { kills: false });
    await pause(TIME_TO_SETTLE);
    const baseline = await readApps(Object.values(this.#fleet.apps));
    for (let round = 1; round <= rounds; round++) {
      await this.#round(`Round ${round} without kills`, { kills: false });
      for (const line of await expectFlat(baseline, PATIENCE)) this.#say(`    ${line}`);
    }
  }

  async #round(title: string, options: { kills: boolean }): Promise<void> {
    this.#say(title);
    for (const step of planRound(this.#random, options)) await this.#step(step);
    await this.#declarations.retireTemplates();
    await eventually(() => expectNoLeftovers(this.#fleet, this.#declarations.templateCount), PATIENCE);
  }

  async #step({ name, fault, edits, victim }: Step): Promise<void> {
    const [fleet, declarations] = [this.#fleet, this.#declarations];
    this.#say(`${++this.#steps}. ${name}${victim ? `, then kill ${victim}` : ''}`);
    const edit = async (...more: Edit[]): Promise<void> => {
      await declarations.retireTemplates();
      const done: string[] = [];
      for (const each of [...edits, ...more]) done.push(await declarations.edit(each));
      this.#say(`    edits: ${done.join(', ')}`);
    };
    const context = { fleet, declarations, edit, random: new SeededRandom(`${this.#random.seed}/${this.#steps}`) };
    await this.#endure(fault(context));
    // The work that the fault held up is under way now.
    if (victim) await this.#endure(pause(context.random.below(1000)).then(() => kill(context, victim)));
    await this.#converge();
  }

  async #endure(injecting: Promise<InjectedFault>): Promise<void> {
    const injected = await injecting;
    this.#say(`    effect: ${injected.proof}`);
    await injected.heal();
  }

  async #converge(): Promise<void> {
    const { apps, front, checkers } = this.#fleet;
    const crashed = await eventually(async () => {
      const ended = Object.values(apps).find(({ pid }) => !pid);
      if (ended) return ended;
      // The next fault could not take effect an app that is not back yet.
      const away = APPS.find((name) => !front.hasWatchOf(`beachhead-${name}`));
      if (away) throw new Error(`${away} does not watch the hub.`);
      for (const declaration of DECLARATIONS) {
        const { ready, message } = await this.#declarations.stateOf(declaration);
        if (!ready) throw new Error(`${declaration} is not Ready: ${message}`);
      }
      for (const checker of checkers.values()) await checker.expectConverged();
      return undefined;
    }, PATIENCE);
    if (crashed) throw new Error(`${crashed.name} ended by itself:\n${crashed.log(20)}`);
    for (const checker of checkers.values()) await checker.expectNothingLost();
  }
}
