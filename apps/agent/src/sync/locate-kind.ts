import { type CompiledQuery, refuseSecrets } from '@beachhead/agents';
import {
  clip,
  Failure,
  isApiError,
  type Kind,
  type KubeClient,
  messageOf,
  stall,
  type SyncQuery,
} from '@beachhead/core';
import { problem, type ReportStatus } from './report-status.ts';

/** Discovers the kind that a query names, and checks that the cluster lets the agent list it. */
export async function locateKind(client: KubeClient, query: CompiledQuery, signal: AbortSignal): Promise<Kind> {
  const { apiVersion, namespace } = query;
  const kind = await client.discover(apiVersion, query.kind, { signal });
  if (!kind) throw notServed(query);
  refuseSecrets(kind.plural);
  if (namespace && !kind.namespaced) {
    throw stall('NotNamespaced', `${query.kind} has no namespaces. Remove spec.resource.namespace.`);
  }
  try {
    // An informer treats a 404 as a CRD that is not installed yet, so it would silently wait on an unlistable kind.
    await client.pages(kind, { namespace, pageSize: 1, signal }).next();
  } catch (error) {
    const gone = isApiError(error, 404) && (await client.locate(kind, { signal }))?.apiVersion !== apiVersion;
    throw gone ? notServed(query) : error;
  }
  return kind;
}

export function notServed({ apiVersion, kind }: CompiledQuery): Failure {
  const fix = 'Install its CRD, or correct spec.resource, where case matters.';
  return stall('KindNotServed', `the cluster does not serve ${kind} in ${apiVersion}. ${fix}`);
}

/** What a report says of an attempt that failed. */
export function problemOf(error: unknown, { resource: { kind } }: SyncQuery): ReportStatus {
  if (error instanceof Failure)
    return problem(error.reason === 'KindNotServed' ? error.reason : 'Refused', error.message);
  if (isApiError(error, 404, 405))
    return problem('Unreadable', `${kind} cannot be listed and watched. Name another kind.`);
  const fix = isApiError(error, 403) ? "Let the agent's ServiceAccount list and watch it." : 'The agent keeps trying.';
  return problem('Unreadable', `cannot read ${kind}: ${clip(messageOf(error), 300)}. ${fix}`);
}
