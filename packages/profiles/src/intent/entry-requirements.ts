import { ChartError, chooseVersion } from '@beachhead/charts';
import { progressing, stall, type Failure } from '@beachhead/core';
import { releaseKeyOf, type Requirements } from '../profile/profile-annotations.ts';
import { cycleThrough } from './graph.ts';
import type { ChartIntent } from './release-request.ts';

/**
 * Gives each entry its requirements, and fails an entry whose requirements no cluster could meet. While the list is
 * `incomplete`, a missing dependency is only a wait, since it may still be added.
 */
export function withRequirements(
  charts: readonly ChartIntent[],
  requirements: Requirements,
  { incomplete = false } = {},
): ChartIntent[] {
  const installed = new Set(charts.filter(({ entry }) => entry.helmChartAction !== 'Uninstall').map(releaseKeyOf));
  const needsOf = (key: string): string[] => (installed.has(key) && requirements.get(key)?.dependsOn) || [];
  return charts.map((chart) => {
    const key = releaseKeyOf(chart);
    const required = requirements.get(key);
    if (!required || !installed.has(key)) return chart;
    const missing = needsOf(key).find((needed) => !installed.has(needed));
    const cycle = cycleThrough(key, needsOf);
    const failure =
      chart.failure ??
      constraintFaultOf(required.k8sConstraint) ??
      (missing === undefined ? cycle && cycleFailureOf(cycle) : (incomplete ? notResolved : notListed)(missing));
    return { ...chart, ...required, failure, request: failure ? undefined : chart.request };
  });
}

export function cycleFailureOf(cycle: readonly string[]): Failure {
  return stall('DependencyCycle', `dependsOn forms a cycle: ${cycle.join(' -> ')}. Remove one of these dependencies.`);
}

function notResolved(key: string): Failure {
  return progressing(`it depends on release ${key}, whose service has not resolved yet`);
}

function notListed(key: string): Failure {
  return stall(
    'DependencyNotFound',
    `it depends on release ${key}, which is not listed. List that, or correct dependsOn.`,
  );
}

/** The failure for a `k8sConstraint` that is not a valid version range. */
export function constraintFaultOf(constraint: string | undefined): Failure | undefined {
  if (!constraint || errorOf(constraint, '1.0.0')?.code !== 'bad-range') return undefined;
  return stall('InvalidConstraint', `k8sConstraint "${constraint}" is no version range. Write one such as ">=1.30".`);
}

/** Why a release may not be installed or upgraded on a cluster of this version, if it may not. */
export function constraintHoldOf(constraint: string | undefined, kubeVersion: string | undefined): Failure | undefined {
  if (!constraint) return undefined;
  if (!kubeVersion) return progressing("waiting for the cluster's version, to check it against k8sConstraint");
  // A vendor's suffix, as in v1.31.2-eks-7f9249a, would count as a prerelease, which few ranges admit.
  if (!errorOf(constraint, kubeVersion.replace(/[-+].*/, ''))) return undefined;
  return stall(
    'IncompatibleKubernetes',
    `its k8sConstraint is "${constraint}", but the cluster runs Kubernetes ${kubeVersion}, so it is left as it is. ` +
      'Use a template that fits this version, or upgrade the cluster.',
  );
}

function errorOf(constraint: string, version: string): ChartError | undefined {
  try {
    chooseVersion([{ version }], constraint, 'Kubernetes');
    return undefined;
  } catch (error) {
    if (error instanceof ChartError) return error;
    throw error;
  }
}
