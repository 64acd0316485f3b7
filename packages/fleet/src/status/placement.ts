import { keyOf, type ClusterSummary, type EntrySettings, type KubeObject, type ServiceStatus } from '@beachhead/core';
import {
  OUTSIDE_WINDOW,
  REMOVAL_HELD,
  UNREACHABLE,
  type AnyProfile,
  type ClusterDeclaration,
  type HealthState,
  type ReleaseReport,
  type SummaryReports,
} from '@beachhead/profiles';
import type { ReleaseName } from '@beachhead/profiles';

export interface FleetService extends ReleaseName {
  /** Where the object lists it. */
  field: string;
  template?: string;
  settings?: EntrySettings;
  /** What is wrong with its entry, template or chart. */
  trouble?: StatusFailure;
}

/** A MultiClusterService or a HelmChartProxy: one object that asks for services on many clusters. */
export interface SelectorDeclaration {
  object: KubeObject;
  title: string;
  /** Of the profile that is generated from it, whether or not that exists yet. */
  profileTitle: string;
  /** Whether it has a failure that only an edit can end. */
  stalled: boolean;
  services: FleetService[];
  /** Why the object as a whole cannot be turned into its profile. */
  trouble?: StatusFailure;
  selects(cluster: KubeObject): boolean;
  /** The failure that it reports for one cluster, by `namespace/name`, where clusters have their own templates. */
  troubleOn?(cluster: string): StatusFailure | undefined;
}

export type ServiceState = NonNullable<ServiceStatus['state']> | 'DryRun';

/** The state of one release on one cluster. */
export interface ServiceReport {
  name: string;
  namespace: string;
  /** The object that asks for it, such as `ManagedCluster default/dev`. */
  declaredBy: string;
  template?: string;
  /** Of the chart that is on the cluster. */
  version?: string;
  revision?: number;
  state: ServiceState;
  reason?: string;
  message?: string;
  /** Set if it has lost to a higher priority by design, which does not keep its cluster from being Ready. */
  overridden?: true;
  /** The current health of its workloads and checks. */
  health?: HealthState;
  healthMessage?: string;
  /** Which object still differs from its manifest, and why. */
  drift?: string;
}

/** A service, with the objects that its report was drawn from. */
export interface PlacedService {
  service: ServiceReport;
  declaration?: ClusterDeclaration;
  /** The declaration, where that is one for many clusters. */
  origin?: SelectorDeclaration;
  /** Its name is known even where the profile may not be read. */
  profileTitle: string;
  profile?: AnyProfile;
  summary?: ClusterSummary;
  reports: SummaryReports;
}

/** What is wrong with a whole cluster, or with the object that declares its services. */
export interface StatusFailure {
  state: 'Failed' | 'Pending' | 'Unreachable' | 'Held' | 'DryRun';
  reason: string;
  message: string;
}

const STATES_BY_REASON = new Map<string | undefined, StatusFailure['state']>([
  ['Progressing', 'Pending'],
  ['Paused', 'Pending'],
  [UNREACHABLE, 'Unreachable'],
  [REMOVAL_HELD, 'Held'],
  [OUTSIDE_WINDOW, 'Held'],
  ['DryRun', 'DryRun'],
]);

export function statusFailureFrom({ reason, message }: Omit<StatusFailure, 'state'>): StatusFailure {
  return { state: STATES_BY_REASON.get(reason) ?? 'Failed', reason, message };
}

/**
 * Whether a user who writes `wanted` means this service: by its release's name, its `NAMESPACE/NAME`, or its template.
 */
export function answersTo(service: ServiceReport, wanted: string): boolean {
  return [service.name, keyOf(service), service.template].includes(wanted);
}

/** Whether nothing more is to happen to a service. */
export function isSettled({ state, overridden }: ServiceReport): boolean {
  return state === 'Deployed' || overridden === true;
}

export function driftIn(report: ReleaseReport | undefined): string | undefined {
  return report?.drift && (report.warning ?? report.drift);
}

export function holdFor(reason: string | undefined): 'Held' | 'DryRun' | undefined {
  const state = STATES_BY_REASON.get(reason);
  return state === 'Held' || state === 'DryRun' ? state : undefined;
}

/**
 * Work in progress that has a specific reason is shown as held, such as by a rollout, the removal guard or a dry run.
 */
export function shownStateOf(state: ServiceState | 'Progressing', reason: string | undefined): ServiceState {
  if (reason === 'DryRun') return 'DryRun';
  if (state !== 'Progressing' && state !== 'Removing') return state;
  if (reason && !['Progressing', 'Paused', UNREACHABLE].includes(reason)) return 'Held';
  return state === 'Progressing' ? 'Pending' : state;
}

export function notActedOn(controller: string, title: string): string {
  return `${controller} has not acted on ${title} as it is now. If this lasts, check that ${controller} is running, and read its log.`;
}
