import {
  isApiError,
  keyOf,
  KubeClient,
  KubeconfigError,
  messageOf,
  Namespace,
  type ObjectName,
  Secret,
  SveltosCluster,
} from '@beachhead/core';
import { createHash } from 'node:crypto';
import { changeBetween, printChange, printWarning } from '../changes.ts';
import { connectToHub, type HubOptions } from '../hub-options.ts';
import { ACCOUNT_NAMESPACE, findAccess, grantAccess, revokeAccess } from './access-account.ts';
import {
  accountOf,
  clientFrom,
  KUBECONFIG_KEY,
  kubeconfigSecret,
  kubeconfigWith,
  loadClusterKubeconfig,
  secretNameOf,
  type SourceOptions,
} from './kubeconfig-secret.ts';

interface AddOptions extends HubOptions, SourceOptions {
  label?: Record<string, string>;
  server?: string;
}

export async function addCluster(clusterName: string, options: AddOptions): Promise<void> {
  const source = await loadClusterKubeconfig(options);
  const target = new KubeClient(source, { fieldManager: 'beachhead-cli' });
  const { client: hub, namespace } = await connectToHub(options);
  const name = { namespace, name: clusterName };
  if (!(await hub.locate(SveltosCluster))) {
    throw new Error('the hub has no SveltosCluster CRD. Run "beachhead install", or check --context.');
  }
  const existing = await hub.get(SveltosCluster, name);
  const secretName = secretNameOf(name);
  const previous = await hub.get(Secret, secretNameOf(name, existing));
  // Each registration has its own account, so that removing one never locks out another.
  const digest = createHash('sha256').update(`${hub.server} ${keyOf(name)}`);
  const account = accountOf(previous) ?? `beachhead-${digest.digest('hex').slice(0, 12)}`;

  const register = (dryRun: boolean): Promise<SveltosCluster> => {
    const { apiVersion, kind } = SveltosCluster;
    const metadata = { ...name, labels: options.label };
    const spec = { kubeconfigName: secretName.name, kubeconfigKeyName: KUBECONFIG_KEY };
    // Not an apply: that would drop the labels of an earlier run, and with them the releases that they select.
    return existing
      ? hub.patch(SveltosCluster, name, { metadata, spec }, { dryRun })
      : hub.create(SveltosCluster, { apiVersion, kind, metadata, spec }, { dryRun });
  };
  // A dry run first, so that the hub checks the name, the labels and our rights before the cluster is touched.
  await register(true);
  await hub.apply(Secret, kubeconfigSecret(secretName, account, ''), { dryRun: true });

  const granted = await findAccess(target, account).catch(explain);
  const server = options.server ?? source.server;
  if (previous && !granted) refuseAnotherCluster(name, previous, existing, server);

  try {
    const { token, expires } = await grantAccess(target, account).catch(explain);
    await KubeClient.fromKubeconfig(await kubeconfigWith(source, token)).get(Namespace, { name: ACCOUNT_NAMESPACE });
    console.log(`ServiceAccount ${ACCOUNT_NAMESPACE}/${account} is an administrator of ${source.server}`);
    const secret = kubeconfigSecret(secretName, account, await kubeconfigWith(source, token, server));
    printChange(changeBetween(previous, await hub.apply(Secret, secret)));
    if (expires)
      printWarning(`the cluster issued no lasting token. This one expires at ${expires}; run this again before then.`);
  } catch (error) {
    if (!granted) await revokeAccess(target, account).catch(() => false);
    throw error;
  }
  const registered = await register(false);
  const relabelled = Object.entries(options.label ?? {}).some(
    ([key, value]) => existing?.metadata.labels?.[key] !== value,
  );
  printChange(
    existing && relabelled ? { object: registered, outcome: 'configured' } : changeBetween(existing, registered),
  );
  if (/^(localhost|127\.|\[::1\])/.test(new URL(server).hostname)) {
    printWarning(
      `a Pod on the hub cannot reach ${server}. If the deployer runs in one, give another address with --server.`,
    );
  }
}

function refuseAnotherCluster(
  name: ObjectName,
  secret: Secret,
  cluster: SveltosCluster | undefined,
  server: string,
): void {
  let known: string;
  try {
    known = clientFrom(secret, cluster?.spec?.kubeconfigKeyName).server;
  } catch (error) {
    // An unusable old kubeconfig is no obstacle: it may need a login plugin, which is what the token will replace.
    if (error instanceof KubeconfigError) return;
    throw error;
  }
  if (known === server) return;
  throw new Error(
    `${keyOf(name)} is already the cluster at ${known}, not ${server}. ` +
      'Choose another name, or run "beachhead cluster remove" first.',
  );
}

function explain(cause: unknown): never {
  const fix = isApiError(cause, 401, 403)
    ? "Give --from-kubeconfig an administrator's kubeconfig."
    : 'Check that kubectl works with the file in --from-kubeconfig.';
  throw new Error(`cannot make a ServiceAccount on the cluster: ${messageOf(cause)}. ${fix}`, { cause });
}
