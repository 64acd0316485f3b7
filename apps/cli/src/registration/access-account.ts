import {
  ClusterRoleBinding,
  isApiError,
  type KubeClient,
  type KubeObject,
  ownerReferenceTo,
  pause,
  Secret,
  secretData,
  ServiceAccount,
} from '@beachhead/core';

export const ACCOUNT_NAMESPACE = 'kube-system';
const TOKEN_TIMEOUT = 10_000;
const YEAR_IN_SECONDS = 365 * 24 * 3600;

interface Token {
  token: string;
  expires?: string;
}

/** Makes a ServiceAccount on a workload cluster. It is an administrator, since a chart may hold any object. */
export async function grantAccess(client: KubeClient, name: string): Promise<Token> {
  const labels = { 'app.kubernetes.io/part-of': 'beachhead' };
  const binding = await client.apply(ClusterRoleBinding, {
    apiVersion: ClusterRoleBinding.apiVersion,
    kind: ClusterRoleBinding.kind,
    metadata: { name, labels },
    roleRef: { apiGroup: ClusterRoleBinding.group, kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: ServiceAccount.kind, namespace: ACCOUNT_NAMESPACE, name }],
  });
  // With the account's own token only one deletion succeeds, since it ends the access. So the binding owns the rest,
  // and the garbage collector deletes them.
  const metadata = { name, namespace: ACCOUNT_NAMESPACE, labels, ownerReferences: [ownerReferenceTo(binding)] };
  await client.apply(ServiceAccount, { apiVersion: 'v1', kind: ServiceAccount.kind, metadata });
  await client.apply(Secret, {
    apiVersion: 'v1',
    kind: Secret.kind,
    metadata: { ...metadata, annotations: { 'kubernetes.io/service-account.name': name } },
    type: 'kubernetes.io/service-account-token',
  });
  for (const deadline = Date.now() + TOKEN_TIMEOUT; Date.now() < deadline; await pause(100)) {
    const secret = await client.get(Secret, metadata);
    const token = secret && secretData(secret).token;
    if (token) return { token };
  }
  await client.delete(Secret, metadata);
  return requestToken(client, name);
}

/** For a cluster that does not populate token Secrets. The cluster may grant a shorter lifetime than is asked for. */
async function requestToken(client: KubeClient, name: string): Promise<Token> {
  const { status } = await client.request<{ status: { token: string; expirationTimestamp: string } }>({
    method: 'POST',
    path: `/api/v1/namespaces/${ACCOUNT_NAMESPACE}/serviceaccounts/${name}/token`,
    body: {
      apiVersion: 'authentication.k8s.io/v1',
      kind: 'TokenRequest',
      spec: { expirationSeconds: YEAR_IN_SECONDS },
    },
  });
  return { token: status.token, expires: status.expirationTimestamp };
}

export function findAccess(client: KubeClient, name: string): Promise<KubeObject | undefined> {
  return client.get(ClusterRoleBinding, { name });
}

/** Works with the account's own token too. False if that cluster has no such account. */
export async function revokeAccess(client: KubeClient, name: string): Promise<boolean> {
  const found = await client.delete(ClusterRoleBinding, { name }, { timeout: 10_000 });
  try {
    for (const kind of [ServiceAccount, Secret]) await client.delete(kind, { namespace: ACCOUNT_NAMESPACE, name });
  } catch (error) {
    if (!isApiError(error, 401, 403)) throw error;
  }
  return found;
}
