import { tlsSettingsIn, type TransportOptions } from '@beachhead/charts';
import { keyOf, Secret, secretData, titleOf, wait } from '@beachhead/core';
import type { Failure, Hub, KubeObject, ObjectName } from '@beachhead/core';

export interface NamedSecret {
  data: Record<string, string>;
  /** Changes with every write, and tells nothing of the data. */
  version: string;
  /** A failure that says what is wrong with this Secret. */
  fault(cause: string, fix: string): Failure;
}

/**
 * The Secret that a field of the spec names, if it names one. It is read on every pass, so an edit requeues the source.
 */
export async function secretIn<Field extends string>(
  field: Field,
  source: KubeObject & { spec: Partial<Record<NoInfer<Field>, { name: string }>> },
  hub: Pick<Hub, 'load'>,
): Promise<NamedSecret | undefined> {
  const reference = source.spec[field];
  if (!reference) return undefined;
  const name = { namespace: source.metadata.namespace, name: reference.name };
  return namedSecret(name, `the spec.${field} of ${titleOf(source)}`, hub);
}

/** `role` says in messages what refers to the Secret, and `reason` is the reason of its failures. */
export async function namedSecret(
  name: ObjectName,
  role: string,
  hub: Pick<Hub, 'load'>,
  reason = 'AuthenticationFailed',
): Promise<NamedSecret> {
  const fault = (cause: string, fix: string): Failure =>
    wait(reason, `Secret ${keyOf(name)}, ${role}, ${cause}. ${fix}.`);
  const secret = await hub.load(Secret, name);
  if (!secret) throw fault('does not exist', 'Create it, or correct the name');
  return { data: secretData(secret), version: `${secret.metadata.uid} ${secret.metadata.resourceVersion}`, fault };
}

export function tlsIn(secret: NamedSecret): Pick<TransportOptions, 'ca' | 'clientCertificate'> | undefined {
  const { tls, halfPair } = tlsSettingsIn(secret.data);
  if (halfPair) throw secret.fault('has only one of tls.crt and tls.key', 'Add the other, or put a CA under ca.crt');
  return tls.ca || tls.clientCertificate ? tls : undefined;
}
