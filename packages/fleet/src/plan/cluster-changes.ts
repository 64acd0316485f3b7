import { asFailure, Failure, keyOf, messageOf, retry, titleOf } from '@beachhead/core';
import {
  holdOfCluster,
  chartsOn,
  enabledChartsOf,
  isSveltosCluster,
  planCluster,
  releaseKeyOf,
  sourceTitleOf,
} from '@beachhead/profiles';
import type { AnyProfile, Cluster, ClusterFacts, ReleaseRequest, Step } from '@beachhead/profiles';
import { ClusterPreview, kubeconfigOf, type ReleasePreview } from '@beachhead/releases';
import { candidatesOn, type ReportedCandidate } from './cluster-candidates.ts';
import { outcomeOf, type Outcome, type PlannedChange } from './planned-change.ts';
import { reportedRelease, withDelay, type ReportedRelease } from './reported-release.ts';
import { outcomeOfStep, type Planner, type Scene } from './step-outcome.ts';

interface OpenStep {
  candidate: ReportedCandidate;
  step: Step;
  scene: Scene;
}

/**
 * What would change on one cluster. It is not contacted if the hub already reports all that would be asked of it, nor
 * if it is in pull mode.
 */
export async function changesOn(planner: Planner, cluster: Cluster): Promise<PlannedChange[]> {
  const { hub, resolver, pool, signal } = planner;
  const candidates = candidatesOn(hub, cluster);
  const resolved = await resolver.resolve(titleOf(cluster), { hub, wake: () => undefined }, cluster, candidates);
  const openSteps = (facts: Partial<ClusterFacts>): OpenStep[] => {
    const { profiles, steps } = planCluster({
      candidates,
      hold: holdOfCluster(cluster),
      values: resolved.byChart,
      ...facts,
    });
    const scene = { steps, valuesOf: (request: ReleaseRequest) => resolved.rendererFor(request) };
    return candidates
      .flatMap((candidate, index) => (profiles[index]?.steps ?? []).map((step) => ({ candidate, step, scene })))
      .filter((open) => !isReported(open));
  };
  const place = ({ candidate, step }: OpenStep, outcome: Outcome | undefined): PlannedChange[] => {
    if (!outcome) return [];
    const declaration = declarationOf(candidate.profile);
    return [{ cluster: keyOf(cluster.metadata), declaration, outcome: { release: releaseKeyOf(step), ...outcome } }];
  };
  const left = ({ failure }: Step): Outcome | undefined => failure && outcomeOf(failure);

  const byHub = openSteps({});
  if (byHub.length === 0) return [];
  let preview: ClusterPreview | undefined;
  try {
    const live = new Map<string, ReleasePreview | ReportedRelease>();
    const pulling = isSveltosCluster(cluster) && cluster.spec?.pullMode ? cluster : undefined;
    if (!pulling) preview = new ClusterPreview(await kubeconfigOf(hub, cluster, { allowUnsafe: false }), pool, signal);
    const kubeVersion = preview ? await preview.version() : pulling?.status?.version;
    const names = candidates.flatMap((candidate) => [
      ...chartsOn(enabledChartsOf(candidate), resolved.byChart).filter(({ failure }) => !failure),
      ...candidate.recorded,
    ]);
    for (const [key, name] of new Map(names.map((one) => [releaseKeyOf(one), one]))) {
      live.set(key, preview ? await preview.release(name) : reportedRelease(candidates, name));
    }
    const holders = new Map([...live].map(([key, release]) => [key, release.live().owner]));

    const changes: PlannedChange[] = [];
    for (const open of openSteps({ holders, kubeVersion })) {
      const { step } = open;
      const release = step.action === 'Leave' ? undefined : live.get(releaseKeyOf(step));
      const outcome = release
        ? await outcomeOfStep(planner, { ...open, cluster, release }).catch((error: unknown) =>
            outcomeOf(asFailure(error)),
          )
        : left(step);
      changes.push(...place(open, outcome && release && pulling ? withDelay(outcome, pulling) : outcome));
    }
    return changes;
  } catch (error) {
    const cause = error instanceof Failure ? error.message : `${messageOf(error)}.`;
    const unknown = outcomeOf(retry('ClusterUnreadable', `the cluster cannot be read from here: ${cause}`));
    return byHub.flatMap((open) => place(open, open.step.action === 'Leave' ? left(open.step) : unknown));
  } finally {
    preview?.close();
  }
}

/** Whether the hub's report on a release is already the answer to this step. */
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
