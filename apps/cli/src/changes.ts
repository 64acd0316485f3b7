import { type AnyObject, type Kind, type KubeClient, type KubeObject } from '@beachhead/core';

export interface ObjectChange {
  object: KubeObject;
  outcome: string;
}

/** As kubectl words it: `deployment.apps/NAME created`. */
export function printChange({ object: { apiVersion, kind, metadata }, outcome }: ObjectChange): void {
  const group = apiVersion.split('/').slice(0, -1);
  console.log(`${[kind.toLowerCase(), ...group].join('.')}/${metadata.name} ${outcome}`);
}

export function changeBetween(before: KubeObject | undefined, after: KubeObject): ObjectChange {
  // A controller's status raises the resourceVersion too, but not the generation.
  const versionOf = ({ metadata }: KubeObject): unknown => metadata.generation ?? metadata.resourceVersion;
  if (!before) return { object: after, outcome: 'created' };
  return { object: after, outcome: versionOf(before) === versionOf(after) ? 'unchanged' : 'configured' };
}

export async function applyAndReport(client: KubeClient, object: AnyObject): Promise<ObjectChange> {
  const kind = await kindOf(client, object);
  const before = await client.get(kind, object.metadata);
  return changeBetween(before, await client.apply(kind, object, { fieldValidation: 'Strict' }));
}

export async function kindOf(client: KubeClient, { apiVersion, kind }: KubeObject): Promise<Kind<AnyObject>> {
  const found = await client.discover(apiVersion, kind);
  if (!found) throw new Error(`${client.server} does not serve ${kind} in ${apiVersion}. Check --context.`);
  return found;
}

export function printWarning(message: string): void {
  console.error(`Warning: ${message}`);
}
