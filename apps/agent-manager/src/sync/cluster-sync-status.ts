import { plainText, REPORT_BYTES } from '@beachhead/agents';
import { keyOf, type StatusReport, SYNC_LIMITS, type SyncedCluster, type SyncedObject } from '@beachhead/core';
import type { SelectedCluster } from './selected-clusters.ts';

/** The state of one cluster, before the roll-up decides how much of it to show. */
export interface ClusterSyncStatus extends Omit<SyncedCluster, 'objects'> {
  /** How many objects its report lists. */
  listed: number;
  /** The objects are sanitized lazily, since in a large fleet most are never read. */
  objects(): Iterable<SyncedObject>;
}

const NO_OBJECTS = { listed: 0, objects: (): SyncedObject[] => [] };

/** A report is untrusted, as the cluster writes it: only the requested fields are used, and only as plain text. */
export function clusterSyncStatusOf(
  { cluster, agent }: SelectedCluster,
  report: StatusReport | undefined,
): ClusterSyncStatus {
  const { name, namespace } = cluster.metadata;
  const known = { name, ...(report && { report: keyOf(report.metadata) }), ...NO_OBJECTS };
  if (agent === 'none') {
    const message = `no agent has joined. Apply what "beachhead cluster join ${name} -n ${namespace}" prints, or leave the cluster out of spec.clusterSelector.`;
    return { ...known, state: 'NoAgent', message };
  }
  const answer = report?.status?.observedGeneration === report?.metadata.generation ? report?.status : undefined;
  const found = report && answer && !answer.problem ? findingsIn(report) : undefined;
  if (agent === 'offline') {
    const message =
      'the agent is out of touch, so any objects are the last that it reported. Check its Pod and its way to the hub.';
    return { ...known, ...found, state: 'Offline', message };
  }
  if (!answer?.problem) return { ...known, ...found, state: found ? 'Reporting' : 'Pending' };
  const { reason, message } = answer.problem;
  return { ...known, state: reason, message: line(message, SYNC_LIMITS.messageLength) };
}

function findingsIn({
  spec,
  status = {},
}: StatusReport): Pick<ClusterSyncStatus, 'matched' | 'message' | 'listed' | 'objects'> {
  const objects = (status.objects ?? []).slice(0, spec.maxObjects);
  const matched = Math.max(status.matched ?? 0, objects.length);
  const limit =
    status.limitedBy === 'Size'
      ? `a report holds ${REPORT_BYTES / 1024} KiB. Ask for fewer or shorter fields,`
      : `spec.maxObjects is ${spec.maxObjects}. Raise it,`;
  const message = `only the newest ${objects.length} of ${matched} objects are reported, as ${limit} or narrow spec.resource.`;
  const names = spec.fields.map(({ name }) => name);
  return {
    matched,
    ...(objects.length < matched && { message }),
    listed: objects.length,
    *objects() {
      for (const object of objects) yield cleaned(object, names);
    },
  };
}

function cleaned({ namespace, name, values, truncated = [] }: SyncedObject, asked: readonly string[]): SyncedObject {
  const texts = new Map(
    Object.entries(values)
      .filter(([field]) => asked.includes(field))
      .map(([field, value]) => [field, plainText(value, SYNC_LIMITS.valueBytes)]),
  );
  const cut = asked.filter((field) => truncated.includes(field) || texts.get(field)?.whole === false);
  return {
    ...(namespace && { namespace: line(namespace, 63) }),
    name: line(name, 253),
    values: Object.fromEntries([...texts].map(([field, { text }]) => [field, text])),
    ...(cut.length > 0 && { truncated: cut }),
  };
}

function line(text: string, limit: number): string {
  return plainText(text, limit).text.replace(/\s/g, ' ');
}
