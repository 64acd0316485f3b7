import { type CertificateSigningRequest, requestStateOf } from '@beachhead/agents';

/** An agent waits for one certificate at a time, so older ones than these have been fetched or given up. */
const ISSUED_KEPT = 3;
const MOST_FRUITLESS = 20;

/** Requests that got their certificate never count, however often a cluster joins or renews. */
export function isFlooding(requests: readonly CertificateSigningRequest[]): boolean {
  return requests.filter((request) => requestStateOf(request).phase !== 'issued').length >= MOST_FRUITLESS;
}

/** Which of one requester's decided requests to delete now, and the milliseconds until the next is due. */
export function expiredOf(
  requests: readonly CertificateSigningRequest[],
  now: number,
  retention: number,
): { expired: CertificateSigningRequest[]; next: number | undefined } {
  const decided = requests.filter((request) => requestStateOf(request).phase !== 'undecided');
  // Times have whole seconds, so only revisions can tell which certificate was issued last.
  const surplus = decided
    .filter((request) => requestStateOf(request).phase === 'issued')
    .sort((one, other) => Number(other.metadata.resourceVersion) - Number(one.metadata.resourceVersion))
    .slice(ISSUED_KEPT);
  const left = (request: CertificateSigningRequest): number => decidedAt(request) + retention - now;
  const expired = decided.filter((request) => left(request) <= 0 || surplus.includes(request));
  const waits = decided.filter((request) => !expired.includes(request)).map(left);
  return { expired, next: waits.length > 0 ? Math.min(...waits) : undefined };
}

function decidedAt({ metadata, status }: CertificateSigningRequest): number {
  return Date.parse(status?.conditions?.[0]?.lastUpdateTime ?? metadata.creationTimestamp ?? '') || 0;
}
