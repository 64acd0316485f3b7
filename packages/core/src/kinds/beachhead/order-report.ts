import type { Remedy } from '../../api/failure.ts';
import { boolean, choice, integer, list, object, optional, string, type Field } from '../../schema/field.ts';

/** A site writes the report, so the API server bounds every part of it. */
export const REPORT_LIMITS: Readonly<Record<'releases' | 'events' | 'word' | 'message', number>> = {
  releases: 250,
  events: 20,
  word: 128,
  message: 1500,
};

/** How far a step has come, in a driver and in an agent's report alike. */
export type ReleasePhase = 'Unchecked' | 'Waiting' | 'Working' | 'Done' | 'Failed';
export const RELEASE_PHASES: readonly ReleasePhase[] = ['Unchecked', 'Waiting', 'Working', 'Done', 'Failed'];

export interface ReportedFailure {
  remedy: Remedy;
  reason: string;
  message: string;
}

export interface ReportedRelease {
  release: string;
  id: string;
  state: ReleasePhase;
  failure?: ReportedFailure;
  obstacle?: string;
  seen?: {
    owner?: string;
    revision?: number;
    chartVersion?: string;
    request?: string;
    record?: string;
    former?: { revision: number; chartVersion?: string };
    registration?: string;
    unmatched?: string;
  };
  returned?: boolean;
  health?: ReportedHealth;
  drift?: { reason: 'DriftNotRepaired' | 'DriftContested'; message: string };
}

export interface ReportedHealth {
  state: 'Healthy' | 'Degraded' | 'Unknown';
  message?: string;
  failed?: boolean;
  relapses?: number;
}

export interface ReportedEvent {
  id: string;
  release: string;
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

export interface OrderReport {
  observedGeneration?: number;
  agentVersion?: string;
  kubernetesVersion?: string;
  clusterUid?: string;
  watchesHealth?: boolean;
  unreachable?: ReportedFailure;
  failure?: ReportedFailure;
  hold?: string;
  stopped?: boolean;
  parcels?: string[];
  releases?: ReportedRelease[];
  events?: ReportedEvent[];
}

const word = (description: string): Field<string> => string(description, { maxLength: REPORT_LIMITS.word });
const message = (description: string): Field<string> => string(description, { maxLength: REPORT_LIMITS.message });

function failure(description: string): Field<ReportedFailure> {
  return object(description, {
    remedy: choice('Whether it is tried again, waits for something, or needs a person.', ['retry', 'wait', 'stall']),
    reason: word('One CamelCase word.'),
    message: message('The cause and the fix.'),
  });
}

const release = object('How one release stands.', {
  release: word('The release, as namespace/name.'),
  id: word('The id of the step that this answers.'),
  state: choice('How far the step has come.', [...RELEASE_PHASES]),
  failure: optional(failure('Why it failed.')),
  obstacle: optional(message('What it waits for.')),
  seen: optional(
    object("What Helm's records showed when they were last read.", {
      owner: optional(word('The owner that they name.')),
      revision: optional(integer('The deployed revision.')),
      chartVersion: optional(word("That revision's chart version.")),
      request: optional(word('The digest that the revision answers.')),
      record: optional(word("The start of the UID of that revision's record, which tells it from a reinstall.")),
      former: optional(
        object('The revision that the latest one replaces, if that has another owner or none.', {
          revision: integer('Its number.'),
          chartVersion: optional(word("Its chart's version.")),
        }),
      ),
      registration: optional(word('The registration of the cluster that made the latest revision.')),
      unmatched: optional(word('Which patches of the deployed revision matched nothing, as bits in hex.')),
    }),
  ),
  returned: optional(boolean('Whether it has been rolled back as ordered.')),
  health: optional(
    object('How its workloads and checks stand now.', {
      state: choice('Whether they are all healthy.', ['Healthy', 'Degraded', 'Unknown']),
      message: optional(message('The workload and the cause.')),
      failed: optional(boolean('It is down or has failed, and is not merely short of Pods for a while.')),
      relapses: optional(integer('How often this process has seen it turn Degraded.')),
    }),
  ),
  drift: optional(
    object('An object that stays unlike its manifest.', {
      reason: choice('Whether its repair fails, or is undone again and again.', ['DriftNotRepaired', 'DriftContested']),
      message: message('The object, its fields and the fix.'),
    }),
  ),
});

const event = object('Something that happened to a release.', {
  id: word('Tells this event from all others, so that the hub records it once.'),
  release: word('The release, as namespace/name.'),
  type: choice('Whether something is wrong.', ['Normal', 'Warning']),
  reason: word('One CamelCase word.'),
  message: message('What happened.'),
});

export const orderReport: Field<OrderReport> = object("The agent's report.", {
  observedGeneration: optional(integer('The generation that the agent last took or refused.', { format: 'int64' })),
  agentVersion: optional(word('The version of the agent.')),
  kubernetesVersion: optional(word('The Kubernetes version of the cluster.')),
  clusterUid: optional(word('The UID of the namespace kube-system there.')),
  watchesHealth: optional(boolean('Whether the agent goes on watching the health of a release once it is deployed.')),
  unreachable: optional(failure("Why the agent cannot use its own cluster's API server.")),
  failure: optional(failure('Why the agent could not take that generation. It keeps to the order before.')),
  hold: optional(message("Present while the site's operator holds updates, with their reason.")),
  stopped: optional(boolean('The agent has ended all work, since the order is withdrawn.')),
  parcels: optional(
    list('The parcels of the order that the agent last took. The hub keeps them.', word('A digest.'), {
      maxItems: 2 * REPORT_LIMITS.releases,
    }),
  ),
  releases: optional(list('The steps of the order that it last took.', release, { maxItems: REPORT_LIMITS.releases })),
  events: optional(list('The latest events, oldest first.', event, { maxItems: REPORT_LIMITS.events })),
});
