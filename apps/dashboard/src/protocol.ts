import type {
  ChartReport,
  RolloutReport,
  ServiceDiagnosis,
  ServiceReport,
  StageReport,
  Steerable,
} from '@beachhead/fleet';

// The messages between the server and the page. Both ship in one bundle, so there is no version skew to handle.

/** The states of a cell or a cluster, worst first. */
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

/** Something that needs a person to act. */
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
  /** Null if the overview is gone, and left out if it is unchanged. */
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
  /** What is wrong with the cluster as a whole, such as an outage. */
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
  /** Why `touches` may be incomplete. */
  caveat?: string;
  /** The equivalent CLI command. */
  command: string;
  /** Why it cannot be done. */
  refusal?: string;
  /** A hash of what the action targets. The confirmation sends it back, and is refused if the targets have changed. */
  seal: string;
}
