import { compileQuery, selectorText } from '@beachhead/agents';
import { type Controller, defineController, defineKeyController, type Hub, keyOf, messageOf } from '@beachhead/core';
import { nameOfKey, type Pass, resourceNameOf, retry, StatusReport, StatusSync, trigger, wait } from '@beachhead/core';
import { type ClusterSyncStatus, clusterSyncStatusOf } from './cluster-sync-status.ts';
import { reportFor, reportsBySource, syncKeyOf } from './report-for.ts';
import { syncStatusOf } from './roll-up.ts';
import { SELECTION_INPUTS, selectedClusters } from './selected-clusters.ts';

const statusSyncs = defineController({
  for: StatusSync,
  reads: [StatusReport, ...SELECTION_INPUTS],
  // A pass reads every report, so one pass for each report that changes would be quadratic.
  debounce: 1000,

  async reconcile(sync, pass) {
    const { hub } = pass;
    const key = keyOf(sync.metadata);
    try {
      compileQuery(sync.spec);
      selectorText(sync.spec.clusterSelector ?? {}, 'spec.clusterSelector');
    } catch (refusal) {
      await withdraw(hub, key);
      throw refusal;
    }
    if (!hub.serves(StatusReport)) {
      throw wait(
        'CRDMissing',
        `the CRD ${resourceNameOf(StatusReport)} is not installed. Apply it from Beachhead's crds/.`,
      );
    }
    const { statuses, hubNamespaces, faults } = await handOut(sync, pass);
    await withdraw(hub, key, hubNamespaces);
    return { ...syncStatusOf(sync, statuses), ...(faults[0] && { failure: retry('NotHandedOut', faults[0]) }) };
  },

  onFailure: () => ({
    status: {
      selectedClusters: undefined,
      reportingClusters: undefined,
      matched: undefined,
      clusters: undefined,
      omitted: undefined,
    },
  }),
});

// StatusSyncs have no finalizer, so one can be deleted while agent-manager is down. This deletes its reports later.
const leftovers = defineKeyController({
  name: 'statusreport',
  triggers: [trigger(StatusReport, syncKeyOf), trigger(StatusSync, ({ metadata }) => [keyOf(metadata)])],
  async reconcile(key, { hub }) {
    if (!hub.get(StatusSync, nameOfKey(key), { wakeOn: () => false })) await withdraw(hub, key);
    return undefined;
  },
});

export const syncControllers: readonly Controller[] = [statusSyncs, leftovers];

/** Applies a StatusReport for each selected cluster. A failed write for one cluster does not block the others. */
async function handOut(
  sync: StatusSync,
  { hub, signal }: Pass,
): Promise<{ statuses: ClusterSyncStatus[]; hubNamespaces: Set<string>; faults: string[] }> {
  const result = { statuses: [] as ClusterSyncStatus[], hubNamespaces: new Set<string>(), faults: [] as string[] };
  for (const selected of selectedClusters(sync, hub)) {
    signal.throwIfAborted();
    const { cluster, hubNamespace } = selected;
    let report: StatusReport | undefined;
    if (hubNamespace) {
      result.hubNamespaces.add(hubNamespace);
      report = await hub.apply(StatusReport, reportFor(sync, cluster, hubNamespace)).catch((error: unknown) => {
        result.faults.push(`cannot write the StatusReport of ${cluster.metadata.name}: ${messageOf(error)}`);
        return undefined;
      });
    }
    result.statuses.push(clusterSyncStatusOf(selected, report));
  }
  return result;
}

async function withdraw(hub: Hub, key: string, except: ReadonlySet<string> = new Set()): Promise<void> {
  for (const report of hub.find(reportsBySource, key)) {
    if (!except.has(report.metadata.namespace ?? '')) await hub.delete(StatusReport, report);
  }
}
