import { isApiError, Namespace, retry, sameJson, Secret, stall, titleOf } from '@beachhead/core';
import type { AnyObject, Failure, Kind, KubeClient } from '@beachhead/core';

/** Exists on every cluster, so objects can be dry-run there before their own namespace exists. */
const TRIAL_NAMESPACE = 'kube-system';

/** The objects that applying would change. It writes nothing, and throws if the cluster would refuse any. */
export async function changedAmong(
  client: KubeClient,
  objects: readonly AnyObject[],
  signal: AbortSignal,
): Promise<AnyObject[]> {
  const changed: AnyObject[] = [];
  let homeless = false;
  for (const object of objects) {
    const kind = await kindOf(client, object, signal);
    const live = await client.get(kind, object.metadata, { signal });
    if (object.kind === Namespace.kind && !live) homeless = true;
    const namespace = homeless && kind.namespaced ? TRIAL_NAMESPACE : object.metadata.namespace;
    const tried = await client
      .apply(kind, { ...object, metadata: { ...object.metadata, namespace } }, { dryRun: true, signal })
      .catch((error: unknown) => Promise.reject(refusalOf(object, error)));
    if (!live || !sameJson(contentOf(live), contentOf(tried))) changed.push(object);
  }
  return changed;
}

export async function applyAll(client: KubeClient, objects: readonly AnyObject[], signal: AbortSignal): Promise<void> {
  for (const object of objects) {
    await client
      .apply(await kindOf(client, object, signal), object, { signal })
      .catch((error: unknown) => Promise.reject(refusalOf(object, error)));
  }
}

async function kindOf(client: KubeClient, object: AnyObject, signal: AbortSignal): Promise<Kind<AnyObject>> {
  const kind = await client.discover(object.apiVersion, object.kind, { signal });
  if (kind) return kind;
  throw retry('InstallRefused', `${client.server} serves no ${object.kind}. Check the cluster's kubeconfig.`);
}

/** Leaves out what changes between two reads though nobody has edited the object. */
function contentOf({ status: _status, metadata: { labels }, ...content }: AnyObject): unknown {
  return { ...content, labels };
}

function refusalOf(object: AnyObject, error: unknown): Failure | Error {
  if (!isApiError(error, 400, 403, 422)) return error as Error;
  // An admission policy may quote what it refuses.
  const cause = object.kind === Secret.kind ? `HTTP ${error.status}` : error.message.replace(/\.$/, '');
  const refused = `the cluster refuses ${titleOf(object)}: ${cause}.`;
  return error.status === 403
    ? retry('InstallRefused', `${refused} Check that its kubeconfig has cluster-admin rights.`)
    : stall('InvalidAgentValues', `${refused} Correct the agent's values.`);
}
