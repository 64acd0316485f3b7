import { isApiError } from '@beachhead/core';
import { X509Certificate } from 'node:crypto';
import type { HubRoute } from './credentials/credentials.ts';
import type { Dial } from './dialer.ts';
import { isTrustFailure } from './faults.ts';

/** Whether a CA bundle verifies the hub's current certificate. Undefined when the hub does not answer. */
type Vouches = (bundle: string) => Promise<boolean | undefined>;

/**
 * The CAs to trust, given those that the hub publishes; undefined for no change. An old CA is dropped only once the hub
 * is verified without it, since an agent that has locked itself out can receive no correction.
 */
export async function revisedTrust(held: string, handedOut: string, vouches: Vouches): Promise<string | undefined> {
  const [old, wanted] = [certificatesIn(held), certificatesIn(handedOut)];
  if (wanted.length === 0) return undefined;
  const others = old.filter((certificate) => !wanted.includes(certificate));
  const kept = await stillNeeded(others, (extra) => vouches([...wanted, ...extra].join('')));
  const revised = [...wanted, ...kept];
  return revised.length === old.length && revised.every((one) => old.includes(one)) ? undefined : revised.join('');
}

async function stillNeeded(others: string[], sufficeWith: (extra: string[]) => ReturnType<Vouches>): Promise<string[]> {
  if (others.length === 0) return [];
  for (const extra of [[], ...others.map((one) => [one])]) {
    const verdict = await sufficeWith(extra);
    if (verdict === undefined) break;
    if (verdict) return extra;
  }
  return others;
}

function certificatesIn(bundle: string): string[] {
  const blocks = bundle.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  const readable = blocks.flatMap((block) => {
    try {
      return new X509Certificate(block).toString();
    } catch {
      return [];
    }
  });
  return [...new Set(readable)];
}

/** Tests a CA bundle with a request to the hub, on a new connection and with no credentials. */
export function caVerifierFor(route: HubRoute, dial: Dial, signal: AbortSignal): Vouches {
  return async (ca) => {
    const client = dial({ ...route, ca });
    try {
      await client.request({ path: '/version', timeout: 10_000, signal });
      return true;
    } catch (error) {
      // A refusal with a reason is the API server's, so the handshake went through. One without may be a proxy's.
      if (isApiError(error) && error.reason) return true;
      return isTrustFailure(error) ? false : undefined;
    } finally {
      client.close();
    }
  };
}
