import { AGENT_LABEL } from '@beachhead/agents';
import { defineIndex, type Index, keyOf, type KubeObject, StatusReport, type StatusSync } from '@beachhead/core';

/** The UID of a report's StatusSync, for kubectl to select by. A name may be too long for a label. */
export const SYNC_LABEL = 'beachhead.dev/status-sync';

// An owner reference cannot cross namespaces.
const SOURCE_ANNOTATION = 'beachhead.dev/status-sync-source';

/** The key of the StatusSync that a report was made for, if it was made for one. */
export function syncKeyOf({ metadata }: StatusReport): string[] {
  const source = metadata.annotations?.[SOURCE_ANNOTATION];
  return source ? [source] : [];
}

export const reportsBySource: Index<StatusReport> = defineIndex(StatusReport, syncKeyOf);

/** The report takes its StatusSync's name. That is unique, as a hub namespace serves one cluster, and so one tenant. */
export function reportFor({ metadata, spec }: StatusSync, cluster: KubeObject, hubNamespace: string): StatusReport {
  const { resource, fields, maxObjects } = spec;
  return {
    apiVersion: StatusReport.apiVersion,
    kind: StatusReport.kind,
    metadata: {
      namespace: hubNamespace,
      name: metadata.name,
      labels: { [SYNC_LABEL]: metadata.uid ?? '', [AGENT_LABEL]: hubNamespace },
      annotations: { [SOURCE_ANNOTATION]: keyOf(metadata) },
    },
    spec: { cluster: cluster.metadata.name, resource, fields, maxObjects },
  };
}
