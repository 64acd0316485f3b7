import { type AnyObject, type Failure, type HelmDog, isOwnedBy, keyOf, type KubeObject } from '@beachhead/core';
import { sameJson, titleOf, wait } from '@beachhead/core';
import { isCrd, isNamespace } from '@beachhead/objects';
import { isListedIn } from '../helm-dogs.ts';
import { outlivesChart } from '../inventory/inventory.ts';
import { CHART_ANNOTATION, CHART_LABEL, isMadeBy, type Owner } from './marks.ts';

/** The field manager of chenzhiwei/helm-operator. */
export const UPSTREAM = 'helmchart-controller';
export const OBJECT_OWNED = 'ObjectOwned';

export interface ChartClaimant extends Owner {
  /** Every HelmDog of the cluster. */
  helmDogs(): readonly HelmDog[];
}

/** Whether a HelmChart may write an object that exists. `entry` is its inventory's record of that name. */
export function mayClaim(live: KubeObject, claimant: ChartClaimant, entry?: KubeObject): boolean {
  return isMadeBy(live, claimant, entry) || isHome(live, claimant) || isFromUpstream(live, claimant);
}

/**
 * Whether someone else's object can be used as it is, without a write: it outlives its chart, and equals what this
 * chart would create. Examples are a CRD of a chart that is installed twice, and a kept ConfigMap. A Secret is never
 * shared, since the answer would confirm a guess at its content.
 */
export function canShare(live: AnyObject, wanted: AnyObject): boolean {
  if (live.metadata.deletionTimestamp || live.kind === 'Secret') return false;
  if (isCrd(live)) return sameJson(definedBy(live), definedBy(wanted));
  const content = Object.keys(wanted).filter((field) => !['apiVersion', 'metadata', 'status'].includes(field));
  return outlivesChart(live) && outlivesChart(wanted) && content.every((field) => sameJson(live[field], wanted[field]));
}

function definedBy({ spec }: AnyObject): unknown {
  const { scope, names, versions } = (spec ?? {}) as { scope?: string; names?: { kind?: string }; versions?: unknown };
  return [scope, names?.kind, versions];
}

export function refusalOfTaken([first, ...others]: [KubeObject, ...KubeObject[]]): Failure {
  const more = others.length > 0 ? ` ${others.length} more of the chart's objects exist too.` : '';
  const fix = 'Delete it there, or use the values to give this one another name or leave it out.';
  return wait(OBJECT_OWNED, `${titleOf(first)} already exists, and ${holderOf(first)}. ${fix}${more}`);
}

function holderOf({ metadata: { labels = {}, annotations = {} } }: KubeObject): string {
  const chart = annotations[CHART_ANNOTATION]?.slice(0, 320);
  const [name, namespace] = ['name', 'namespace'].map((part) =>
    annotations[`meta.helm.sh/release-${part}`]?.slice(0, 63),
  );
  if (chart) return CHART_LABEL in labels ? `is marked as HelmChart ${chart}'s` : `was kept from HelmChart ${chart}`;
  return name ? `belongs to the Helm release ${keyOf({ name, namespace })}` : 'this HelmChart did not make it';
}

// A HelmChart's own namespace always exists before it, so a chart may write that Namespace. It is never deleted.
function isHome(live: KubeObject, { chart }: Owner): boolean {
  const { name, labels = {}, annotations = {} } = live.metadata;
  const taken = CHART_LABEL in labels || 'meta.helm.sh/release-name' in annotations;
  return isNamespace(live) && name === chart.metadata.namespace && !taken;
}

// Whether the upstream operator applied the object for this HelmChart. A HelmChart's author can forge a HelmDog, but
// not the object's managedFields, nor the creation time of the object or the HelmChart.
function isFromUpstream(live: KubeObject, claimant: ChartClaimant): boolean {
  const { chart } = claimant;
  const { managedFields = [], annotations = {}, namespace, creationTimestamp = '' } = live.metadata;
  const applied = managedFields.some(({ manager, operation }) => manager === UPSTREAM && operation === 'Apply');
  if (!applied || CHART_ANNOTATION in annotations) return false;
  if (namespace === chart.metadata.namespace) return isOwnedBy(live, chart);
  if (creationTimestamp < (chart.metadata.creationTimestamp ?? '') || live.metadata.ownerReferences?.length)
    return false;
  const listers = claimant.helmDogs().filter((helmDog) => isListedIn(helmDog, live));
  return listers.length > 0 && listers.every(({ metadata }) => keyOf(metadata) === keyOf(chart.metadata));
}
