import { pause } from '@beachhead/core';
import { Dice } from '../faults/dice.ts';
import { eventually } from '../harness/eventually.ts';
import { DECLARATIONS, Declarations, type Edit } from './declarations.ts';
import { PATIENCE, type Bite } from './faults/fault.ts';
import { kill } from './faults/kill.ts';
import { expectFlat, readApps } from './fleet/readings.ts';
import { APPS, type SoakFleet } from './fleet/soak-fleet.ts';
import { expectNoLitter } from './leaks/litter.ts';
import { planRound, type Step } from './plan.ts';

/**
 * A watch backs off for five seconds at most, and twice after a compaction: before it gets its 410, and after. One that
 * is not open again would skew the baseline, and so would an idle worker thread, which lives for five seconds.
 */
const TIME_TO_SETTLE = 12_000;

/** One run: rounds with kills, then rounds without, in which the apps live long enough to show a leak. */
export class Soak {
  readonly #fleet: SoakFleet;
  readonly #dice: Dice;
  readonly #say: (line: string) => void;
  readonly #declarations: Declarations;
  #steps = 0;

  constructor(fleet: SoakFleet, dice: Dice, say: (line: string) => void) {
    this.#fleet = fleet;
    this.#dice = dice;
    this.#say = say;
    this.#declarations = new Declarations(fleet, dice);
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
    for (const step of planRound(this.#dice, options)) await this.#step(step);
    await this.#declarations.retireTemplates();
    await eventually(() => expectNoLitter(this.#fleet, this.#declarations.templateCount), PATIENCE);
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
    const scene = { fleet, declarations, edit, dice: new Dice(`${this.#dice.seed}/${this.#steps}`) };
    await this.#endure(fault(scene));
    // The work that the fault held up is under way now.
    if (victim) await this.#endure(pause(scene.dice.below(1000)).then(() => kill(scene, victim)));
    await this.#converge();
  }

  async #endure(biting: Promise<Bite>): Promise<void> {
    const bite = await biting;
    this.#say(`    bit: ${bite.proof}`);
    await bite.heal();
  }

  async #converge(): Promise<void> {
    const { apps, front, witnesses } = this.#fleet;
    const crashed = await eventually(async () => {
      const ended = Object.values(apps).find(({ pid }) => !pid);
      if (ended) return ended;
      // The next fault could not bite an app that is not back yet.
      const away = APPS.find((name) => !front.hasWatchOf(`beachhead-${name}`));
      if (away) throw new Error(`${away} does not watch the hub.`);
      for (const declaration of DECLARATIONS) {
        const { ready, message } = await this.#declarations.stateOf(declaration);
        if (!ready) throw new Error(`${declaration} is not Ready: ${message}`);
      }
      for (const witness of witnesses.values()) await witness.expectConverged();
      return undefined;
    }, PATIENCE);
    if (crashed) throw new Error(`${crashed.name} ended by itself:\n${crashed.log(20)}`);
    for (const witness of witnesses.values()) await witness.expectNothingLost();
  }
}
