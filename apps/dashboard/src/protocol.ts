import type {
  ChartReport,
  RolloutReport,
  ServiceDiagnosis,
  ServiceReport,
  StageReport,
  Steerable,
} from '@beachhead/fleet';

// What the server and the page say to each other. They come in one file, so neither has to know an older other.

/** How a cell or a cluster stands, worst first. */
export const MARKS: readonly Mark[] = [
  'Failed',
  'Degraded',
  'Unreachable',
  'Held',
  'Pending',
  'Removing',
  'DryRun',
  'Paused',
  'Drifted',
  'Ready',
  'Overridden',
];

export type Mark =
  | 'Failed'
  | 'Degraded'
  | 'Unreachable'
  | 'Held'
  | 'Pending'
  | 'Removing'
  | 'DryRun'
  | 'Paused'
  | 'Drifted'
  | 'Ready'
  | 'Overridden';

export interface Cell {
  mark: Mark;
  version?: string;
  reason?: string;
}

export interface Row {
  /** `NAMESPACE/NAME`. */
  key: string;
  mark: Mark;
  labels: Record<string, string>;
  paused?: true;
  /** By the name of the add-on. */
  cells: [addOn: string, cell: Cell][];
}

export interface HubState {
  server: string;
  /** Left out for all namespaces. */
  namespace?: string;
  /** When `Lost`, the fleet is shown as it was last seen, if it ever was. */
  state: 'Reading' | 'Live' | 'Lost' | 'Forbidden' | 'NotAHub';
  message?: string;
  /** When it was lost. */
  since?: string;
}

/** What the page can have open. */
export interface Place {
  cluster?: string;
  service?: string;
  rollout?: string;
}

/** Something that will not go on without a person. */
export interface Attention {
  id: string;
  kind: 'Broken' | 'Decision' | 'Paused';
  title: string;
  message?: string;
  /** The first few of `count`. */
  clusters: string[];
  count: number;
  place?: Place;
  action?: ActionRequest;
}

export interface RolloutSummary extends Omit<RolloutReport, 'stages' | 'ticket'> {
  done: number;
  total: number;
  paused: boolean;
}

export interface Overview {
  attention: Attention[];
  rollouts: RolloutSummary[];
  charts: ChartReport[];
  warnings: string[];
}

/** What has changed since the version that the page named. */
export interface Update {
  version: number;
  hub: HubState;
  /** Null if there no longer is one. */
  overview?: Overview | null;
  /** The keys of all rows, in order, if those have changed. */
  keys?: string[];
  rows: Row[];
}

export interface RolloutDetails extends RolloutSummary {
  stages: StageReport[];
  steerable?: Steerable;
}

export interface ServiceDetails extends ServiceReport {
  mark: Mark;
  diagnosis?: ServiceDiagnosis;
  /** Its declaration, if the user may read that. */
  steerable?: Steerable;
  hasRollout: boolean;
}

export interface ClusterDetails {
  cluster: string;
  mark: Mark;
  labels: Record<string, string>;
  kubernetesVersion?: string;
  pullMode?: true;
  lastSeen?: string;
  pause?: string;
  trouble?: { reason: string; message: string };
  steerable?: Steerable;
  services: ServiceDetails[];
}

export type ActionRequest =
  { verb: 'promote' | 'pause' | 'resume' | 'retry'; title: string } | { verb: 'approve'; chart: string };

/** What an action would do, for a person to confirm. */
export interface Preview {
  question: string;
  effect: string;
  touches: { cluster: string; what: string }[];
  /** Why that list may not be whole. */
  caveat?: string;
  /** The same, at a terminal. */
  command: string;
  /** Why it cannot be done. */
  refusal?: string;
  /** Sent back with the confirmation, so that nothing is done but what was listed. */
  seal: string;
}
