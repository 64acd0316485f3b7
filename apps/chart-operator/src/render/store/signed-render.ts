import { digestOf } from '@beachhead/charts';
import { exactJson, parseExactJson, stall } from '@beachhead/core';
import { timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Render } from '../render.ts';
import type { Signer } from './signing-key.ts';

/** The HelmChart and the input that a render is valid for. */
export interface Subject {
  uid: string;
  namespace: string;
  name: string;
  input: string;
}

export interface SignedRender {
  mac: string;
  /** The render as gzipped JSON, its approver included. */
  chunks: Buffer[];
}

/** With base64 and metadata, a Secret then stays under 512 KiB even as JSON. */
export const CHUNK_BYTES: number = 360 * 1024;
export const MOST_CHUNKS = 32;

export async function signRender(sign: Signer, subject: Subject, render: Render): Promise<SignedRender> {
  const packed = await promisify(gzip)(exactJson(render));
  const count = Math.ceil(packed.length / CHUNK_BYTES);
  if (count > MOST_CHUNKS) {
    const cause = `the render is too large to store: it takes ${count} Secrets, and the limit is ${MOST_CHUNKS}`;
    throw stall('RenderTooLarge', `${cause}. Split the chart, or turn parts off in spec.values.`);
  }
  const chunks = Array.from({ length: count }, (_, at) => packed.subarray(at * CHUNK_BYTES, (at + 1) * CHUNK_BYTES));
  return { mac: macOf(sign, subject, packed), chunks };
}

/** Undefined unless this key signed these bytes for this subject. Nothing is unpacked before that is known. */
export async function verifyRender(
  sign: Signer,
  subject: Subject,
  { mac, chunks }: SignedRender,
): Promise<Render | undefined> {
  const packed = Buffer.concat(chunks);
  const [given, expected] = [Buffer.from(mac), Buffer.from(macOf(sign, subject, packed))];
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
  return parseExactJson((await promisify(gunzip)(packed)).toString()) as Render;
}

function macOf(sign: Signer, { uid, namespace, name, input }: Subject, packed: Buffer): string {
  return sign('render', uid, namespace, name, input, digestOf(packed));
}
