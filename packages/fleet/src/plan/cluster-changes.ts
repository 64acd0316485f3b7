import { asFailure, Failure, keyOf, messageOf, retry, titleOf } from '@beachhead/core';
import { groupOf, isSameKind, type KindName } from '@beachhead/objects';
import {
  chartsOn,
  clusterUidIn,
  enabledChartsOf,
  gateRestore,
  gateTwins,
  gateWindow,
  holdOfCluster,
} from '@beachhead/profiles';
import {
  isSveltosCluster,
  planCluster,
  releaseKeyOf,
  sourceTitleOf,
  twinClaimsOn,
  windowStateOf,
} from '@beachhead/profiles';
import type {
  AnyProfile,
  Cluster,
  ClusterFacts,
  ProfilePlan,
  ReleaseRequest,
  ReleaseStatus,
  Step,
} from '@beachhead/profiles';
import { ClusterPreview, kubeconfigOf, type ReleasePreview } from '@beachhead/releases';
import { candidatesOn, type ReportedCandidate } from './cluster-candidates.ts';
import { outcomeOf, type Outcome, type PlannedChange } from './planned-change.ts';
import { pulledRelease, withPullNotes } from './pulled-release.ts';
import { outcomeOfStep, type Planner, type StepContext } from './step-outcome.ts';

/** A change on a cluster, with what decides when it would be made. */
export interface ClusterChange extends PlannedChange {
  cluster: string;
  target: Cluster;
  plan: ProfilePlan;
  step: Step;
  /** When the maintenance window that it would wait for opens, in milliseconds. */
  opens?: number;
}

interface OpenStep {
  candidate: ReportedCandidate;
  plan: ProfilePlan;
  step: Step;
  scene: StepContext;
}

/** One release of a cluster's plan, with what its render showed. */
export interface KindUse {
  outcome: Outcome;
  /** The kinds that it brings CRDs for. */
  defined?: readonly KindName[];
  /** The kinds that it uses, and that the cluster does not serve. */
  missing?: readonly KindName[];
}

/**
 * What the `chosen` profiles would change on one cluster. It is not contacted if the hub already reports all that they
 * would ask of it, nor if it is in pull mode.
 */
export async function changesOn(
  planner: Planner,
  cluster: Cluster,
  chosen: (profile: AnyProfile) => boolean,
): Promise<ClusterChange[]> {
  const { hub, resolver, pool, signal } = planner;
  const candidates = candidatesOn(hub, cluster);
  if (!candidates.some(({ profile }) => chosen(profile))) return [];
  const resolved = await resolver.resolve(titleOf(cluster), { hub, wake: () => undefined }, cluster, candidates);
  const openSteps = (facts: Partial<ClusterFacts>, gate = (plan: ProfilePlan): ProfilePlan => plan): OpenStep[] => {
    const { profiles, steps } = planCluster({
      candidates,
      hold: holdOfCluster(cluster),
      values: resolved.byChart,
      ...facts,
    });
    const scene = { steps, valuesOf: (request: ReleaseRequest) => resolved.rendererFor(request) };
    return profiles
      .map(gate)
      .flatMap((plan, index) =>
        plan.steps.map((step) => ({ candidate: candidates[index] as ReportedCandidate, plan, step, scene })),
      )
      .filter((open) => !isReported(open));
  };
  const window = windowStateOf(cluster, Date.now());
  const place = ({ plan, step }: OpenStep, outcome: Outcome | undefined): ClusterChange[] => {
    if (!outcome || !chosen(plan.profile)) return [];
    const isClosed = gateWindow(plan, cluster, window).steps[plan.steps.indexOf(step)]?.closed;
    const change = { declaration: declarationOf(plan.profile), outcome: { release: releaseKeyOf(step), ...outcome } };
    return [
      { ...change, cluster: keyOf(cluster.metadata), target: cluster, plan, step, opens: isClosed && window?.opens },
    ];
  };
  const left = ({ failure }: Step): Outcome | undefined => failure && outcomeOf(failure);

  const byHub = openSteps({});
  if (!byHub.some(({ plan }) => chosen(plan.profile))) return [];
  let preview: ClusterPreview | undefined;
  try {
    const live = new Map<string, ReleasePreview>();
    const pulling = isSveltosCluster(cluster) && cluster.spec?.pullMode ? cluster : undefined;
    const kubeconfig = pulling ? undefined : await kubeconfigOf(hub, cluster, { allowUnsafe: false });
    if (kubeconfig !== undefined) preview = new ClusterPreview(kubeconfig, pool, signal, cluster.metadata.namespace);
    const kubeVersion = preview ? await preview.version() : pulling?.status?.version;
    const names = candidates.flatMap((candidate) => [
      ...chartsOn(enabledChartsOf(candidate), resolved.byChart).filter(({ failure }) => !failure),
      ...candidate.recorded,
    ]);
    for (const [key, name] of new Map(names.map((one) => [releaseKeyOf(one), one]))) {
      const release = pulling ? pulledRelease(planner, pulling, candidates, name) : await preview?.release(name);
      if (release) live.set(key, release);
    }
    const holders = new Map([...live].map(([key, release]) => [key, release.live().owner]));

    // Profiles that were not chosen are evaluated too, for the CRDs that they bring.
    const judged: (KindUse & { open: OpenStep })[] = [];
    for (const open of openSteps({ holders, kubeVersion }, gatesOn(planner, cluster, candidates, live))) {
      const { step } = open;
      const release = step.action === 'Leave' ? undefined : live.get(releaseKeyOf(step));
      const kinds: Omit<KindUse, 'outcome'> = {};
      const scene: StepContext = { ...open.scene, onKinds: (found) => Object.assign(kinds, found) };
      const outcome = release
        ? await outcomeOfStep(planner, { ...open, scene, cluster, release }).catch((error: unknown) =>
            outcomeOf(asFailure(error)),
          )
        : left(step);
      if (outcome) judged.push({ ...kinds, open, outcome: pulling ? withPullNotes(outcome, pulling) : outcome });
    }
    return judged.flatMap((one) => place(one.open, judgedByKinds(one, judged)));
  } catch (error) {
    const cause = error instanceof Failure ? error.message : `${messageOf(error)}.`;
    const unknown = outcomeOf(retry('ClusterUnreadable', `the cluster cannot be read from here: ${cause}`));
    return byHub.flatMap((open) => place(open, open.step.action === 'Leave' ? left(open.step) : unknown));
  } finally {
    preview?.close();
  }
}

/** Applies the deployer's gates that prevent a change outright. The other gates only delay it. */
function gatesOn(
  { hub }: Planner,
  cluster: Cluster,
  candidates: readonly ReportedCandidate[],
  live: ReadonlyMap<string, ReleasePreview>,
): (plan: ProfilePlan) => ProfilePlan {
  const statusOf = (key: string): ReleaseStatus => ({ phase: 'Waiting', seen: live.get(key)?.live() ?? {} });
  const records = [
    ...(isSveltosCluster(cluster) ? [cluster] : []),
    ...candidates.flatMap(({ summary }) => summary ?? []),
  ];
  const uid = records.map(clusterUidIn).find(Boolean);
  return (plan) => {
    const own = uid ? gateTwins(plan, { claimsOn: (key) => twinClaimsOn(hub, cluster, uid, key), statusOf }) : plan;
    return gateRestore(own, statusOf);
  };
}

/** Whether the hub's report on a release already shows the outcome of this step. */
function isReported({ candidate: { reports }, step }: OpenStep): boolean {
  const report = reports.releases.find((one) => releaseKeyOf(one) === releaseKeyOf(step));
  if (step.action === 'Remove') return reports.fresh && step.chart !== undefined && !report;
  const sameRequest = report !== undefined && report.request === step.chart?.request?.digest;
  const obstacle = step.failure ?? (step.hold?.reason === 'DryRun' ? undefined : step.hold);
  if (!sameRequest) return false;
  if (obstacle && !obstacle.progressing && obstacle.reason === report.reason) return true;
  if (step.failure)
    return report.state === 'Deployed' ? step.failure.remedy === 'wait' : step.failure.message === report.message;
  return report.state === 'Deployed' || report.state === 'Unreachable';
}

function declarationOf(profile: AnyProfile): string {
  return sourceTitleOf(profile) ?? titleOf(profile);
}

/**
 * A release that uses a kind which the cluster lacks can be deployed only if another release of the plan defines it.
 */
export function judgedByKinds(own: KindUse, all: readonly KindUse[]): Outcome {
  const others = all.filter((one) => one !== own && ['Install', 'Upgrade'].includes(one.outcome.action));
  const promised = others.flatMap(({ defined = [] }) => defined);
  const lacking = (own.missing ?? []).filter((kind) => !promised.some((one) => isSameKind(one, kind)));
  if (lacking.length === 0) return own.outcome;

  const names = lacking.map(({ apiVersion, kind }) => `${kind} in ${apiVersion}`).join(', ');
  const fact = { reason: 'KindMissing', message: `the cluster has no kind ${names}` };
  // An operator may create CRDs once it runs, so the outcome is unknown. A group without a dot cannot be a CRD's.
  if (others.length > 0 && lacking.every((kind) => groupOf(kind).includes('.'))) {
    const message = `${fact.message}, and no release of this plan is seen to define it. Check its spelling.`;
    return { action: 'Unknown', ...fact, message };
  }
  return { action: 'Fail', ...fact, message: `${fact.message}. Correct its spelling, or deploy its CRD first.` };
}
