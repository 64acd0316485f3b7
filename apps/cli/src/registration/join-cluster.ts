import {
  agentLeaseOf,
  agentManifest,
  agentValues,
  awaitManager,
  DEFAULT_AGENT_VALUES,
  enrolCluster,
  identityOf,
  mintBootstrap,
  MOVE_ANNOTATION,
  readAgentValues,
} from '@beachhead/agents';
import type { AgentValues, Bootstrap, Enrolment, HubAddress } from '@beachhead/agents';
import { CapiCluster, codeOf, isApiError, keyOf, SveltosCluster } from '@beachhead/core';
import type { KubeClient, ObjectName } from '@beachhead/core';
import { readFile } from 'node:fs/promises';
import { parseDocument, stringify } from 'yaml';
import { printWarning } from '../changes.ts';
import { connectToHub, type HubOptions } from '../hub-options.ts';
import { type AddressOptions, hubAddressOf } from './hub-address.ts';
import { listServed } from './list-clusters.ts';

interface JoinOptions extends HubOptions, AddressOptions, ValueOptions {
  label?: Record<string, string>;
  /** Both in milliseconds. */
  tokenTtl: number;
  timeout: number;
}

export interface ValueOptions {
  values?: string;
  image?: string;
  agentNamespace?: string;
  hostNetwork?: boolean;
}

/** Standard output gets the manifest and nothing else, so that it can be piped. */
export async function joinCluster(clusterName: string, options: JoinOptions): Promise<void> {
  const values = await joinValuesOf(options);
  const { client: hub, namespace, connection } = await connectToHub(options);
  const address = await hubAddressOf(connection, options);
  const name = { namespace, name: clusterName };
  await refuseUnfit(hub, name);

  const enrolment = await enrolCluster(hub, name, options.label);
  const bootstrap = await bootstrapFor(hub, enrolment, address, options).catch(async (error: unknown) => {
    await undo(hub, enrolment).catch(() => printWarning(`${keyOf(name)} stays registered, with no agent.`));
    throw error;
  });
  console.error(await outcomeOf(hub, enrolment));
  console.error(`Apply this manifest to that cluster before ${bootstrap.expires}. Keep it secret: it holds a token.`);
  if (values.image === DEFAULT_AGENT_VALUES.image) {
    printWarning(
      'the agent will start only if the nodes hold its localhost/ image. Name one with --image; "npm run images" builds it.',
    );
  }
  if (/^(localhost|127\.|\[::1\])/.test(new URL(address.server).hostname)) {
    printWarning(
      `a Pod cannot reach ${address.server}. If the agent runs in one, give another address with --hub-server.`,
    );
  }
  const style = { compat: 'yaml-1.1', aliasDuplicateObjects: false, lineWidth: 0 } as const;
  for (const object of agentManifest(values, bootstrap)) process.stdout.write(`---\n${stringify(object, style)}`);
}

async function refuseUnfit(hub: KubeClient, name: Required<ObjectName>): Promise<void> {
  if (!(await hub.locate(SveltosCluster))) {
    throw new Error('the hub has no SveltosCluster CRD. Run "beachhead install", or check --context.');
  }
  const existing = await hub.get(SveltosCluster, name);
  if (existing?.metadata.deletionTimestamp) {
    throw new Error(`${keyOf(name)} is being removed. Run this again once it has gone.`);
  }
  const provisioned = existing ? [] : await listServed(hub, CapiCluster, { namespace: name.namespace });
  if (provisioned.some(({ metadata }) => metadata.name === name.name)) {
    throw new Error(`${keyOf(name)} belongs to Cluster API, so the hub drives it already. Choose another name.`);
  }
}

async function bootstrapFor(
  hub: KubeClient,
  enrolment: Enrolment,
  address: HubAddress,
  { timeout, tokenTtl }: JoinOptions,
): Promise<Bootstrap> {
  const cluster = identityOf(enrolment.cluster);
  try {
    if (await awaitManager(hub, cluster, timeout))
      return await mintBootstrap(hub, { cluster, hub: address, ttl: tokenTtl });
  } catch (cause) {
    if (!isApiError(cause, 403)) throw cause;
    const fix = 'Joining takes the rights to get leases and to create serviceaccounts/token in any namespace.';
    throw new Error(`${cause.message}. ${fix}`, { cause });
  }
  throw new Error(
    `no agent-manager made a hub namespace for ${keyOf(cluster)} within ${timeout / 1000}s. ` +
      'Run "beachhead install agent-manager", or read its log if it is installed.',
  );
}

// Undoes the registration, since a cluster that can never join would hold up every rollout that selects it.
async function undo(hub: KubeClient, { cluster: { metadata }, before }: Enrolment): Promise<void> {
  if (!before) await hub.delete(SveltosCluster, metadata, { uid: metadata.uid });
  else if (!before.metadata.annotations?.[MOVE_ANNOTATION]) {
    await hub.patch(SveltosCluster, metadata, { metadata: { annotations: { [MOVE_ANNOTATION]: null } } });
  }
}

async function outcomeOf(hub: KubeClient, { cluster, before }: Enrolment): Promise<string> {
  const title = keyOf(cluster.metadata);
  if (!before) return `${title} is registered in pull mode.`;
  if (!before.spec?.pullMode) {
    return `${title} stays in push mode until its agent has joined. Then it moves to pull mode, and nothing is reinstalled.`;
  }
  const lease = await agentLeaseOf(hub, identityOf(cluster));
  return lease?.spec.holderIdentity
    ? `${title} has joined before. On any other cluster, this manifest would make a second agent for the same orders.`
    : `${title} is registered already, and has not joined yet.`;
}

/** The defaults, then the file in `--values`, then the other flags. */
export async function joinValuesOf({ values, image, agentNamespace, hostNetwork }: ValueOptions): Promise<AgentValues> {
  return agentValues(
    values === undefined ? {} : readAgentValues(await readYaml(values), `--values ${values}`),
    readAgentValues({ image }, '--image'),
    readAgentValues({ namespace: agentNamespace }, '--agent-namespace'),
    { hostNetwork },
  );
}

async function readYaml(file: string): Promise<unknown> {
  const text = await readFile(file, 'utf8').catch((cause: unknown) => {
    throw new Error(`cannot read --values ${file}: ${codeOf(cause)}. Check the path.`, { cause });
  });
  const document = parseDocument(text);
  const [fault] = document.errors;
  if (fault) throw new Error(`--values ${file} is not valid YAML. Look at line ${fault.linePos?.[0].line ?? 1}.`);
  return document.toJS() ?? {};
}
