import { Failure, progressing, stall, type ChartEntry } from '@beachhead/core';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import type { ReleaseRequest } from '../steps/release-order.ts';
import { sourceKindIn } from './flux-source-url.ts';
import { isTemplate, requestDigestOf, type ChartIntent } from './release-request.ts';
import { asksForVerification } from './verification.ts';

/** One entry as resolved for one cluster, with its sources read and its templates rendered. */
export interface ClusterValues
  extends
    Pick<ReleaseRequest, 'values' | 'valuesDigest' | 'unrendered' | 'secretPaths'>,
    Pick<ChartIntent, 'lacking' | 'absent' | 'patches' | 'inputs'> {
  /** The rendered entry, which replaces one that has templates in its fields. */
  intent?: ChartIntent;
  /** Replaces the request's chart, if that depends on other objects of the hub. */
  chart?: ReleaseRequest['chart'];
}

/** Whether what an entry asks for cannot be known from the profile alone. */
export function needsClusterValues({ entry, pin, request, templated, readsMore }: ChartIntent): boolean {
  const chartReads = !pin && (sourceKindIn(entry.repositoryURL) !== undefined || asksForVerification(entry));
  const reads = readsMore ?? (chartReads || isTemplate(entry.values) || Boolean(entry.valuesFrom?.length));
  return templated ?? (request !== undefined && reads);
}

/**
 * Calls `replace` on each field of a chart entry that is a template, with its path. `values` is rendered separately.
 */
export function withFields(entry: ChartEntry, replace: (template: string, path: string) => string): ChartEntry {
  const visit = (value: unknown, path: string): unknown => {
    // Braces in a description are plain text, not a template.
    if (path === 'values' || path === 'options.description') return value;
    if (typeof value === 'string') return isTemplate(value) ? replace(value, path) : value;
    if (Array.isArray(value)) return value.map((item, index) => visit(item, `${path}[${index}]`));
    if (typeof value !== 'object' || value === null) return value;
    const fields = Object.entries(value).map(([key, inner]) => [key, visit(inner, path ? `${path}.${key}` : key)]);
    return Object.fromEntries(fields);
  };
  return visit(entry, '') as ChartEntry;
}

/** The templates in an entry's fields, by field path. */
export function fieldTemplatesOf(entry: ChartEntry): Map<string, string> {
  const templates = new Map<string, string>();
  withFields(entry, (template, path) => templates.set(path, template) && template);
  return templates;
}

/** A profile's entries as they are on one cluster. */
export function chartsOn(
  charts: readonly ChartIntent[],
  values: ReadonlyMap<ChartIntent, ClusterValues | Failure> | undefined,
): ChartIntent[] {
  const resolved = charts.map((chart) => withClusterValues(chart, values?.get(chart)));
  const byKey = new Map<string, ChartIntent>();
  for (const chart of resolved) {
    const twin = byKey.get(releaseKeyOf(chart));
    const failure =
      twin && stall('InvalidProfile', `${twin.field} and ${chart.field} both come to this name. Change one.`);
    byKey.set(releaseKeyOf(chart), failure ? { ...twin, request: undefined, failure } : chart);
  }
  return [...byKey.values()];
}

/** Values that are unknown or broken never count as empty: the entry fails, and so its release is left alone. */
export function withClusterValues(chart: ChartIntent, values: ClusterValues | Failure | undefined): ChartIntent {
  if ((!chart.request && !chart.templated) || (!values && !needsClusterValues(chart))) return chart;
  if (!values || values instanceof Failure) {
    return { ...chart, request: undefined, failure: values ?? progressing('waiting for its values') };
  }
  const { intent = chart, lacking, absent, patches, inputs, ...known } = values;
  if (!intent.request || absent) return { ...intent, request: undefined, absent };
  const request = { ...intent.request, ...known };
  return { ...intent, lacking, patches, inputs, request: { ...request, digest: requestDigestOf(request) } };
}
