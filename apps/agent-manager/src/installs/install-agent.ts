import {
  AGENT_NAME,
  agentManifest,
  BOOTSTRAP_SECRET,
  HUB_SECRET,
  mintBootstrap,
  subjectOf,
  VALUES_ANNOTATION,
} from '@beachhead/agents';
import type { AgentValues, Bootstrap, ClusterIdentity, HubAddress } from '@beachhead/agents';
import { ConnectionError, Failure, isApiError, keyOf, KubeClient, retry, SveltosCluster } from '@beachhead/core';
import { UNREACHABLE } from '@beachhead/profiles';
import { applyAll, changedAmong } from './apply-objects.ts';
import { installedAgentsOf, type InstalledAgent } from './installed-agent.ts';

const REQUEST_TIMEOUT = 10_000;

/** The desired state of one agent. */
export interface Install extends Destination {
  /** Already checked by `kubeconfigOf`, which refuses one that runs programs or reads files unless that is allowed. */
  kubeconfig: string;
  values: AgentValues;
}

/** A token that expires sooner than this is replaced. Longer than the default --install-resync-period. */
const TOKEN_MARGIN = 15 * 60_000;

/** The hub that an agent should join, and as which cluster. */
export interface Destination {
  cluster: ClusterIdentity;
  hub: HubAddress;
  /** The UID of the cluster's bootstrap account, which is made anew to revoke its tokens. */
  account: string;
}

/** Installs or updates a cluster's agent. It writes only what differs, and deletes nothing. */
export async function installAgent(hubClient: KubeClient, install: Install, signal: AbortSignal): Promise<void> {
  const { cluster, kubeconfig, values, hub } = install;
  const client = KubeClient.fromKubeconfig(kubeconfig, {
    fieldManager: hubClient.fieldManager,
    timeout: REQUEST_TIMEOUT,
  });
  const onCluster = <T>(work: Promise<T>): Promise<T> =>
    work.catch((error: unknown) => Promise.reject(installFailureOf(client.server, error)));
  try {
    const { own, others } = await onCluster(
      installedAgentsOf(client, values.namespace, (one) => serves(one, cluster), signal),
    );
    refuseTwin(others, cluster);
    await refuseTakeOver(hubClient, own, install, signal);

    let changed = await onCluster(changedAmong(client, agentManifest(values), signal));
    // Only now, so that no token is minted for an install that the cluster refuses.
    if (needsToken(own, install, Date.now())) {
      const bootstrap = await mintBootstrap(hubClient, { cluster, hub, signal });
      changed = await onCluster(changedAmong(client, agentManifest(values, bootstrap), signal));
    }
    await onCluster(applyAll(client, changed, signal));
  } finally {
    client.close();
  }
}

/** Two agents of one cluster would both carry out its order. */
function refuseTwin(others: readonly InstalledAgent[], cluster: ClusterIdentity): void {
  const twin = others.find((other) => serves(other, cluster));
  if (!twin) return;
  throw retry(
    'AgentElsewhere',
    `the cluster's agent runs in the namespace ${twin.namespace}. Name that namespace in the annotation ` +
      `${VALUES_ANNOTATION}, or delete Deployment ${twin.namespace}/${AGENT_NAME} to move the agent.`,
  );
}

/** An agent is taken over only from a registration on this hub that no longer exists. */
async function refuseTakeOver(
  hubClient: KubeClient,
  own: InstalledAgent,
  { cluster, hub }: Install,
  signal: AbortSignal,
): Promise<void> {
  const { namespace, bootstrap, certificate } = own;
  if (serves(own, cluster) || (!bootstrap && !certificate)) return;
  if (bootstrap?.hub.server === hub.server) {
    const registered = await hubClient.get(SveltosCluster, bootstrap.cluster, { signal });
    if (registered?.metadata.uid !== bootstrap.cluster.uid) return;
  }
  const whom = bootstrap ? `${keyOf(bootstrap.cluster)} of the hub ${bootstrap.hub.server}` : 'another registration';
  throw retry(
    'AgentInUse',
    `the agent in the namespace ${namespace} serves ${whom}. Name another namespace in the annotation ` +
      `${VALUES_ANNOTATION}, or delete the Secrets ${BOOTSTRAP_SECRET} and ${HUB_SECRET} there to take it over.`,
  );
}

// Keeps the message stable: a dead server fails in varying ways, and each new wording would be a write to the hub. The
// server's response is left out too, since a kubeconfig can name any server that this process can reach.
function installFailureOf(server: string, error: unknown): Failure {
  if (error instanceof Failure) return error;
  if (isApiError(error, 401, 403)) {
    const fix = "Put an administrator's credentials in the cluster's kubeconfig.";
    return retry('ClusterUnauthorized', `${server} answered with HTTP ${error.status}. ${fix}`);
  }
  const untrusted = error instanceof ConnectionError && error.code && /CERT|VERIFY/.test(error.code);
  const cause = isApiError(error)
    ? `${server} answered with HTTP ${error.status}`
    : `cannot reach the API server at ${server}${untrusted ? ` (${error.code})` : ''}`;
  return retry(UNREACHABLE, `${cause}. Check that the cluster is up and that its kubeconfig is right.`);
}

/** Whether the agent's credentials are for the cluster with this UID. The bootstrap Secret decides, if there is one. */
export function serves({ bootstrap, certificate }: InstalledAgent, cluster: ClusterIdentity): boolean {
  return bootstrap ? bootstrap.cluster.uid === cluster.uid : certificate?.commonName === subjectOf(cluster).commonName;
}

/** An agent needs a token to follow the hub to another address, or if it has no certificate and no way to get one. */
export function needsToken(installed: InstalledAgent, { cluster, hub, account }: Destination, now: number): boolean {
  if (!serves(installed, cluster)) return true;
  const { bootstrap, certificate } = installed;
  if (bootstrap && (bootstrap.hub.server !== hub.server || bootstrap.hub.serverName !== hub.serverName)) return true;
  if (certificate?.commonName === subjectOf(cluster).commonName && certificate.expires > now) return false;
  if (!bootstrap || bootstrap.hub.ca !== hub.ca || accountOf(bootstrap) !== account) return true;
  return !(Date.parse(bootstrap.expires ?? '') > now + TOKEN_MARGIN);
}

function accountOf({ token }: Bootstrap): unknown {
  try {
    const payload = Buffer.from(token.split('.')[1] ?? '', 'base64url').toString();
    return (JSON.parse(payload) as Record<string, { serviceaccount?: { uid?: unknown } }>)['kubernetes.io']
      ?.serviceaccount?.uid;
  } catch {
    return undefined;
  }
}
