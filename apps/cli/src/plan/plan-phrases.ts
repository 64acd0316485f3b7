import { counted, nameSome, type ChangeGroup, type FleetPlan, type Outcome, type PlannedStage } from '@beachhead/fleet';

// The sentences of a plan, for a terminal and for Markdown alike.

/** Quotes untrusted text, as the output format requires. */
export type Quote = (text: string) => string;

/** A sentence, and those that are listed under it. */
export interface PlanSection {
  heading: string;
  items: string[];
}

const NAMES_WIDTH = 100;
const MOST_WAVES = 4;

export const ACTIONS: Record<Outcome['action'], { mark: string; tally: string }> = {
  Install: { mark: '+', tally: 'to install' },
  Upgrade: { mark: '~', tally: 'to upgrade' },
  TakeOver: { mark: '>', tally: 'to take over' },
  Remove: { mark: '-', tally: 'to remove' },
  Conflict: { mark: '!', tally: 'lost in a conflict' },
  Hold: { mark: '…', tally: 'held' },
  Fail: { mark: '✗', tally: 'failing' },
  Unknown: { mark: '?', tally: 'unknown' },
};

export function planTotalOf({ clusters, changes }: FleetPlan): string {
  const fleet = counted(clusters, 'cluster');
  if (changes.length === 0) return `No changes on ${fleet}.`;
  const tally = new Map<string, number>();
  for (const { action, dryRun, clusters: where, declarations } of changes) {
    const words = dryRun ? 'in a dry run' : ACTIONS[action].tally;
    tally.set(words, (tally.get(words) ?? 0) + (where.length || declarations.length));
  }
  return `Plan for ${fleet}: ${[...tally].map(([words, count]) => `${count} ${words}`).join(', ')}.`;
}

export function headlineOf({ release, message, dryRun }: ChangeGroup): string {
  return `${release ? `${release}: ` : ''}${message}${dryRun ? ', but this is a dry run' : ''}`;
}

export function placesOf({ clusters, declarations }: ChangeGroup, quote: Quote): string[] {
  return [
    ...(clusters.length > 0 ? [`on ${listed(clusters, quote)}`] : []),
    `by ${quote(nameSome(declarations, NAMES_WIDTH))}`,
  ];
}

/** What would delay the changes: held removals, maintenance windows and rollout waves. */
export function scheduleSectionsOf({ rollouts, windows, heldRemovals }: FleetPlan, quote: Quote): PlanSection[] {
  const causes = { Limit: 'more than --max-removals allows', Selector: 'which is all that its selector had' };
  const sections = [
    {
      heading: `The removal guard would hold these until "beachhead approve":`,
      items: heldRemovals.map(
        ({ chart, cause, clusters }) => `chart ${quote(chart)} from ${listed(clusters, quote)} (${causes[cause]})`,
      ),
    },
    {
      heading: 'These would wait for a maintenance window:',
      items: windows.map(({ opens, clusters }) => `until ${opens}, ${listed(clusters, quote)}`),
    },
    ...rollouts.map(({ declaration, stages }) => ({
      heading: `Rollout of ${quote(declaration)}:`,
      items: stages.map((stage) => `stage ${quote(stage.name)}${stageText(stage, quote)}`),
    })),
  ];
  return sections.filter(({ items }) => items.length > 0);
}

function stageText({ size, waves, soak, approval, blocks }: PlannedStage, quote: Quote): string {
  if (blocks) return ' selects no cluster, so later stages would keep the releases that they have';
  const shown = waves.slice(0, MOST_WAVES).map((wave) => quote(nameSome(wave, NAMES_WIDTH / 2)));
  const more =
    waves.length > shown.length
      ? [`${counted(waves.length - shown.length, 'more wave')} of up to ${waves[0]?.length}`]
      : [];
  const steps = [
    ...(waves.length > 0 ? [...shown, ...more] : [size > 0 ? 'no change' : 'no cluster']),
    ...(soak > 0 ? [`a soak of ${durationText(soak)}`] : []),
  ];
  return `${approval ? ', once it is promoted' : ''}: ${steps.join(', then ')}`;
}

function listed(clusters: readonly string[], quote: Quote): string {
  return `${counted(clusters.length, 'cluster')}: ${quote(nameSome(clusters, NAMES_WIDTH))}`;
}

function durationText(milliseconds: number): string {
  const seconds = milliseconds / 1000;
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .map(([unit, amount]) => (amount ? `${amount}${unit}` : ''))
    .join('');
}
