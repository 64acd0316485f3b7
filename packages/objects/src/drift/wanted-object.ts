import { type AnyObject, isRecord } from '@beachhead/core';
import { isSecret } from '../manifest/kinds.ts';

/** The labels and annotations that an owner adds to each object of its manifest. */
export interface Marks {
  labels: Record<string, string>;
  annotations: Record<string, string>;
}

/** An object of the manifest as its owner applies it, in the form in which the server returns it. */
export function wantedObject(object: AnyObject, marks?: Marks): AnyObject {
  const { name, labels, annotations, finalizers, ownerReferences } = object.metadata;
  const wanted: AnyObject = {
    ...object,
    status: undefined,
    metadata: {
      ...{ name, finalizers, ownerReferences },
      labels: { ...labels, ...marks?.labels },
      annotations: { ...annotations, ...marks?.annotations },
    },
  };
  if (!isSecret(object)) return wanted;
  // The server never returns stringData, and forgets the line breaks in base64.
  const data = { ...inBase64(object.data, 'base64'), ...inBase64(object.stringData, 'utf8') };
  return { ...wanted, data, stringData: undefined };
}

function inBase64(values: unknown, encoding: BufferEncoding): Record<string, string> {
  return Object.fromEntries(
    Object.entries(isRecord(values) ? values : {}).map(([key, value]) => [
      key,
      Buffer.from(typeof value === 'string' ? value : '', encoding).toString('base64'),
    ]),
  );
}
