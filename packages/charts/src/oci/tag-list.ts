import { ChartError } from '../chart-error.ts';
import { nextHop, refusal, shown, type Reply } from '../transport/address.ts';
import { largestDocument, parseDocument } from './manifest.ts';

const mostPages = 1000;
const mostTags = 200_000;

export function isTag(tag: string): boolean {
  return /^\w[\w.-]{0,127}$/.test(tag);
}

/** Every page of a repository's tags. A repository that does not exist has none. */
export async function listTags(first: URL, get: (url: URL) => Promise<Reply>): Promise<string[]> {
  const tags: string[] = [];
  let url = first;
  for (let page = 0; page < mostPages && tags.length <= mostTags; page++) {
    const reply = await get(url);
    if (reply.status === 404 && page === 0) return [];
    if (reply.status !== 200) throw refusal(reply, 'bad-response');
    const listed = parseDocument(await reply.bytes(largestDocument), url).tags;
    for (const tag of Array.isArray(listed) ? listed : []) if (typeof tag === 'string') tags.push(tag);

    const next = nextPageOf(reply);
    if (!next) return tags;
    url = next;
  }
  throw new ChartError('bad-response', `the list of tags at ${shown(first)} does not end`);
}

export function nextPageOf(reply: Reply): URL | undefined {
  const [, next] = /<([^<>]+)>[^,<]*;\s*rel="?next\b/.exec(String(reply.headers.link ?? '')) ?? [];
  return next === undefined ? undefined : nextHop(next, reply.url);
}

// OCI tags cannot hold "+", so Helm writes it as "_".
export function tagOf(version: string): string {
  return version.replaceAll('+', '_');
}

export function versionOfTag(tag: string): string {
  return tag.replaceAll('_', '+');
}
