import { Ban, CircleCheck, CircleDashed, CircleHelp, CircleX, Clock, Diff, Eye, Hand, HeartCrack } from 'lucide-react';
import { Layers, Pause, RefreshCw, Trash2, TriangleAlert, Undo2, Unplug, type LucideIcon } from 'lucide-react';
import type { JSX } from 'react';

export type Tone = 'bad' | 'busy' | 'good' | 'quiet';

/** Each state has a word and an icon, so that colour is never the only difference between two. */
const LOOKS: Record<string, [word: string, tone: Tone, icon: LucideIcon]> = {
  // Clusters and services
  Failed: ['Failed', 'bad', CircleX],
  Degraded: ['Degraded', 'bad', HeartCrack],
  Unreachable: ['Unreachable', 'bad', Unplug],
  Held: ['Held', 'busy', Hand],
  Pending: ['Pending', 'busy', RefreshCw],
  Removing: ['Removing', 'busy', Trash2],
  DryRun: ['Dry run', 'quiet', Eye],
  Paused: ['Paused', 'busy', Pause],
  Drifted: ['Drifted', 'busy', Diff],
  Ready: ['Ready', 'good', CircleCheck],
  Overridden: ['Overridden', 'quiet', Layers],
  Healthy: ['Healthy', 'good', CircleCheck],
  // Rollouts, their stages and their clusters
  Progressing: ['Progressing', 'busy', RefreshCw],
  Soaking: ['Soaking', 'busy', Clock],
  AwaitingApproval: ['Awaiting approval', 'busy', Hand],
  Blocked: ['Blocked', 'bad', Ban],
  Halted: ['Halted', 'bad', TriangleAlert],
  RollingBack: ['Rolling back', 'bad', Undo2],
  RolledBack: ['Rolled back', 'bad', Undo2],
  Complete: ['Complete', 'good', CircleCheck],
  Passed: ['Passed', 'good', CircleCheck],
  Upcoming: ['Upcoming', 'quiet', CircleDashed],
  Done: ['Done', 'good', CircleCheck],
  Changing: ['Changing', 'busy', RefreshCw],
  Waiting: ['Waiting', 'quiet', CircleDashed],
  Away: ['Down', 'bad', Unplug],
  Exempt: ['Left out', 'quiet', Pause],
  // History
  Deployed: ['Deployed', 'good', CircleCheck],
  Repaired: ['Repaired', 'good', CircleCheck],
  Retrying: ['Retrying', 'busy', RefreshCw],
  Removed: ['Removed', 'quiet', Trash2],
  Left: ['Left running', 'quiet', Layers],
  // What needs a person
  Broken: ['Broken', 'bad', CircleX],
  Decision: ['Decision', 'busy', Hand],
  // The links of a chain
  ok: ['Sound', 'good', CircleCheck],
  broken: ['Broken', 'bad', CircleX],
  waiting: ['Waiting', 'busy', Clock],
  held: ['Held up', 'quiet', CircleDashed],
  unread: ['Could not be read', 'quiet', CircleHelp],
};

export function lookOf(state: string): { word: string; tone: Tone; Icon: LucideIcon } {
  const [word, tone, Icon] = LOOKS[state] ?? [state, 'quiet', CircleHelp];
  return { word, tone, Icon };
}

export function Status({ state }: { state: string }): JSX.Element {
  const { word, tone, Icon } = lookOf(state);
  return (
    <span className="status" data-tone={tone}>
      <Icon size={15} aria-hidden />
      {word}
    </span>
  );
}

/** The icon alone, for places with no room for the word. */
export function StatusIcon({ state }: { state: string }): JSX.Element {
  const { word, tone, Icon } = lookOf(state);
  return (
    <span className="status-icon" data-tone={tone} role="img" aria-label={word} title={word}>
      <Icon size={20} aria-hidden />
    </span>
  );
}
