import { checkDigest } from '../digest.ts';
import { defaultLimits, type Limits } from '../limits.ts';
import { parseUrl, refusal, shown } from '../transport/address.ts';
import { ARTIFACT_AGENT, createTransport } from '../transport/transport.ts';

/** Downloads an archive that an object's status names, and checks it against its digest. */
export async function fetchArchive(
  archive: { url: string; digest: string },
  signal: AbortSignal,
  limits: Limits = defaultLimits,
): Promise<Buffer> {
  const url = parseUrl(archive.url, ['http:', 'https:']);
  const reply = await createTransport({}).get(url, { signal, headers: () => ({ 'user-agent': ARTIFACT_AGENT }) });
  if (reply.status !== 200) throw refusal(reply, 'archive-not-found');
  const bytes = await reply.bytes(limits.archive);
  checkDigest(bytes, archive.digest, shown(url));
  return bytes;
}
