import {
  AGENT_LEASE,
  agentValuesFor,
  BOOTSTRAP_ACCOUNT,
  HUB_TRUST,
  HUB_TRUST_KEY,
  hubNamespaceOf,
  identityOf,
  INSTALL_ANNOTATION,
  installRecordOf,
} from '@beachhead/agents';
import type { InstallRecord } from '@beachhead/agents';
import {
  clip,
  ConfigMap,
  defineKeyController,
  Failure,
  hashOf,
  isApiError,
  keyOf,
  Lease,
  LONGEST_LISTED_MESSAGE,
  matchesSelector,
  nameOfKey,
  sameJson,
  Secret,
  ServiceAccount,
  SveltosCluster,
  trigger,
  wait,
} from '@beachhead/core';
import type { Controller, Hub, KubeClient } from '@beachhead/core';
import { holdOfCluster, isGone } from '@beachhead/profiles';
import { kubeconfigOf } from '@beachhead/releases';
import { Attempts } from './attempts.ts';
import { installAgent, type Install } from './install-agent.ts';
import { installSettingsOf, type InstallContext, type InstallSettings } from './install-flags.ts';

const onlyPresence = { wakeOn: (): boolean => false };

const NORMAL_REASONS = ['Installing', 'Installed', 'NotSelected', 'LeftAlone'];

/** Installs and upgrades agents through the clusters' kubeconfigs. There is no controller unless the flags ask. */
export async function installControllers({ flags, client, signal }: InstallContext): Promise<Controller[]> {
  const settings = installSettingsOf(flags);
  if (!settings) return [];
  await checkRights(client);
  const attempts = new Attempts(settings.period, signal);

  const controller = defineKeyController({
    name: 'agent-install',
    triggers: [trigger(SveltosCluster, ({ metadata }) => [keyOf(metadata)])],
    reads: [Lease, ServiceAccount],
    groupOf: (key) => nameOfKey(key).namespace ?? key,
    async reconcile(key, { hub, wake }) {
      const cluster = hub.get(SveltosCluster, nameOfKey(key), onlyPresence);
      if (!cluster || isGone(cluster) || !hub.selects(cluster)) return void attempts.forget(key);

      let install: Install;
      try {
        install = await installFor(hub, cluster, settings);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        attempts.forget(key);
        const news = recordForFailure(cluster, error);
        if (news) await recordInstall(hub, cluster, news);
        return undefined;
      }

      const result = attempts.resultOf(key, {
        digest: hashOf(install),
        run: (limit) => installAgent(client, install, limit),
        onEnd: wake,
      });
      if (!result) return undefined;
      const { image, namespace } = install.values;
      const failure = result.failure;
      const done = { reason: 'Installed', message: `${image} is applied in the namespace ${namespace}` };
      await recordInstall(hub, cluster, failure ?? { ...done, image, namespace });
      return result.again;
    },
  });
  return [controller];
}

/** Throws the Failure that keeps the cluster from being contacted. */
async function installFor(hub: Hub, cluster: SveltosCluster, settings: InstallSettings): Promise<Install> {
  if (!matchesSelector(settings.selector, cluster.metadata.labels)) {
    throw wait('NotSelected', '--install-selector does not pick the cluster. Its agent stays, and is not upgraded.');
  }
  const hold = holdOfCluster(cluster);
  if (hold) throw wait('LeftAlone', hold.message);
  const kubeconfig = await kubeconfigOf(hub, cluster, settings);
  const values = agentValuesFor(cluster, settings.image);

  const identity = identityOf(cluster);
  const namespace = hubNamespaceOf(identity);
  const prepared = hub.get(Lease, { namespace, name: AGENT_LEASE }, onlyPresence);
  const account = hub.get(ServiceAccount, { namespace, name: BOOTSTRAP_ACCOUNT })?.metadata.uid;
  const trust = await hub.load(ConfigMap, { namespace, name: HUB_TRUST });
  if (!prepared || !account || !trust) throw wait('Installing', `waiting for the hub namespace ${namespace}`);
  const ca = trust.data?.[HUB_TRUST_KEY] || undefined;
  return { cluster: identity, kubeconfig, values, account, hub: { ...settings.hub, ca } };
}

/** Without the right to list Secrets, their cache would never sync, and every pass would wait for it. */
async function checkRights(client: KubeClient): Promise<void> {
  try {
    await client.pages(Secret, { metadataOnly: true, pageSize: 1 }).next();
  } catch (error) {
    if (!isApiError(error, 403)) throw error;
    const message = "--install-agents needs to read the clusters' kubeconfigs. Apply deploy/agent-manager/installs.";
    throw new Error(message, { cause: error });
  }
}

/**
 * What to record when an install cannot start, if anything. A cluster that was never meant to get an agent from here is
 * not annotated, since the annotation gives it a hub namespace.
 */
function recordForFailure(cluster: SveltosCluster, { reason, message }: Failure): InstallRecord | undefined {
  const marked = installRecordOf(cluster) !== undefined;
  // The bootstrap account is briefly missing each time an agent joins, while it is recreated.
  if (reason === 'Installing') return marked ? undefined : { reason, message };
  if (reason === 'KubeconfigNotFound') {
    const fix = 'Its agent stays; upgrade it with "beachhead cluster join".';
    return marked ? { reason: 'LeftAlone', message: `the hub has no kubeconfig for the cluster. ${fix}` } : undefined;
  }
  return marked || !['NotSelected', 'LeftAlone'].includes(reason) ? { reason, message } : undefined;
}

/** Records a change in the install's state as an annotation and an event, since the deployer owns the status. */
export async function recordInstall(hub: Hub, cluster: SveltosCluster, news: InstallRecord): Promise<void> {
  const before = installRecordOf(cluster);
  const { reason, image = before?.image, namespace = before?.namespace } = news;
  const record = { reason, message: clip(news.message, LONGEST_LISTED_MESSAGE), image, namespace };
  if (sameJson(before, record)) return;
  const annotations = { [INSTALL_ANNOTATION]: JSON.stringify(record) };
  await hub.patch(SveltosCluster, cluster, { metadata: { annotations } });
  const type = NORMAL_REASONS.includes(reason) ? 'Normal' : 'Warning';
  hub.event(cluster, { type, reason: `Agent${reason.replace('Agent', '')}`, message: record.message });
}
