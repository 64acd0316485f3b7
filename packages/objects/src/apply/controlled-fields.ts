import { type AnyObject, isApiError, isRecord, kindAt, type KubeClient, sameJson } from '@beachhead/core';
import { Ownership } from '../live/field-ownership.ts';
import type { Access } from '../live/find-live.ts';
import { isSecret } from '../manifest/kinds.ts';
import { counterpartIn, type Versions } from './lenient-forms.ts';

const CA_BUNDLE = /^\/(spec|webhooks\/\d+)(\/.*clientConfig|\/clientConfig)?\/caBundle$/;
const FAILURE_POLICY = /^\/webhooks\/(\d+)\/failurePolicy$/;
const SCALERS = /^(kube-controller-manager|keda)/;
const MAY_HOLD_ONE = /^(Secret|ClusterRole|APIService|CustomResourceDefinition|\w+WebhookConfiguration)$/;

const Autoscaler = kindAt<AnyObject>({
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  plural: 'horizontalpodautoscalers',
  namespaced: true,
});

/** Whether the field at a JSON pointer is exempt: its live value is kept, and does not count as drift. */
export type Exemption = (pointer: string, wanted: unknown, live: unknown) => boolean;

/** Exempts the fields that a manifest leaves for another controller to fill in, once they have been filled in. */
export function controlledFieldsOf(object: AnyObject, liveObject: AnyObject): Exemption {
  const aggregated = object.kind === 'ClusterRole' && Boolean(object.aggregationRule);
  return (pointer, wanted, live) => {
    if (aggregated && /^\/rules(\/|$)/.test(pointer)) return true;
    if (!live) return false;
    if (isSecret(object)) return wanted === '' && /\.(crt|key|pem)$/.test(pointer);
    const [, index] = FAILURE_POLICY.exec(pointer) ?? [];
    if (index === undefined) return CA_BUNDLE.test(pointer);
    // A webhook may start with failurePolicy Ignore so that its own server can come up. That server then sets Fail.
    const webhook = counterpartIn(liveObject.webhooks, (object.webhooks as unknown[])[Number(index)], Number(index));
    const managers = Ownership.of(liveObject, '').field('webhooks').item(webhook).field('failurePolicy').others;
    return wanted === 'Ignore' && live === 'Fail' && !managers.some((manager) => manager.startsWith('kubectl'));
  };
}

/**
 * The object to apply over a live one. A field that another controller has set keeps its live value, unless the
 * manifest has changed that field. `leaving` are the objects that this change deletes, which may include an autoscaler.
 */
export async function withControlledFields(
  access: Access,
  { wanted, earlier, live }: Versions & { live: AnyObject },
  leaving: readonly AnyObject[],
): Promise<AnyObject> {
  const isControlled = controlledFieldsOf(wanted, live);
  const keep = (value: unknown, before: unknown, now: unknown, pointer: string): unknown => {
    if (now === undefined) return value;
    if (isControlled(pointer, value, now) && sameJson(value, before)) return now;
    if (Array.isArray(value)) {
      return value.map((item, i) =>
        keep(item, counterpartIn(before, item, i), counterpartIn(now, item, i), `${pointer}/${i}`),
      );
    }
    if (!isRecord(value) || !isRecord(before) || !isRecord(now)) return value;
    const fields = Object.entries(value);
    return Object.fromEntries(
      fields.map(([key, inner]) => [key, keep(inner, before[key], now[key], `${pointer}/${key}`)]),
    );
  };
  const kept = earlier && MAY_HOLD_ONE.test(wanted.kind) ? (keep(wanted, earlier, live, '') as AnyObject) : wanted;
  if (!sameJson(kept, wanted)) return kept;

  const replicas = replicasOf(live);
  // A manifest that asks for zero replicas wins over any autoscaler.
  if (typeof replicas !== 'number' || [replicas, 0].includes(replicasOf(wanted) as number)) return wanted;
  if (leaving.some((object) => scales(object, live))) return wanted;
  const managers = replicaManagersOf(live);
  const scaled = managers.some((manager) => SCALERS.test(manager));
  // If the manifest omits replicas, the apply resets them to 1, unless another field manager owns the field.
  if (replicasOf(wanted) === undefined && (scaled || managers.length === 0)) return wanted;
  const unchanged = !earlier || replicasOf(earlier) === replicasOf(wanted);
  const stays = (scaled && unchanged) || (await hasAutoscaler(access, live));
  return stays ? { ...wanted, spec: { ...(wanted.spec as object), replicas } } : wanted;
}

/** Whether a workload's replicas are an autoscaler's to set. */
export async function isAutoscaled(client: KubeClient, live: AnyObject, signal: AbortSignal): Promise<boolean> {
  return replicaManagersOf(live).some((manager) => SCALERS.test(manager)) || hasAutoscaler({ client, signal }, live);
}

export function replicasOf({ spec }: AnyObject): unknown {
  return isRecord(spec) ? spec.replicas : undefined;
}

function replicaManagersOf(live: AnyObject): string[] {
  return Ownership.of(live, '').field('spec').field('replicas').others;
}

async function hasAutoscaler({ client, signal }: Access, live: AnyObject): Promise<boolean> {
  // An autoscaler does not bring back a workload that someone has scaled to nothing.
  if (!replicasOf(live)) return false;
  try {
    const autoscalers = await client.list(Autoscaler, { namespace: live.metadata.namespace, signal });
    return autoscalers.some((autoscaler) => scales(autoscaler, live));
  } catch (error) {
    if (isApiError(error, 403, 404)) return false;
    throw error;
  }
}

/** KEDA's ScaledObject names its target as a HorizontalPodAutoscaler does, but may leave out the kind. */
function scales({ spec, metadata }: AnyObject, workload: AnyObject): boolean {
  const { kind = 'Deployment', name } = isRecord(spec) && isRecord(spec.scaleTargetRef) ? spec.scaleTargetRef : {};
  return (
    kind === workload.kind && name === workload.metadata.name && metadata.namespace === workload.metadata.namespace
  );
}
