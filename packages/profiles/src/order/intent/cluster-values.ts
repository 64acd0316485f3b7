import { Failure, progressing } from '@beachhead/core';
import type { ReleaseRequest } from '../release-order.ts';
import type { ChartIntent } from './profile-intent.ts';
import { requestDigestOf } from './release-request.ts';

/** The values of one entry on one cluster, with its sources and templates taken into account. */
export type ClusterValues = Pick<ReleaseRequest, 'values' | 'valuesDigest' | 'unrendered' | 'secretPaths'> &
  Pick<ChartIntent, 'lacking'>;

export function isTemplate(text: string | undefined): boolean {
  return text?.includes('{{') ?? false;
}

/** Whether an entry's values cannot be known from the profile alone. */
export function needsClusterValues({ entry, request }: ChartIntent): boolean {
  return request !== undefined && (isTemplate(entry.values) || Boolean(entry.valuesFrom?.length));
}

/** Values that are unknown or broken never count as empty: the entry fails, and so its release is left alone. */
export function withClusterValues(chart: ChartIntent, values: ClusterValues | Failure | undefined): ChartIntent {
  if (!chart.request || !needsClusterValues(chart)) return chart;
  if (!values || values instanceof Failure) {
    return { ...chart, request: undefined, failure: values ?? progressing('waiting for its values') };
  }
  const { lacking, ...known } = values;
  const request = { ...chart.request, ...known };
  return { ...chart, lacking, request: { ...request, digest: requestDigestOf(request) } };
}
