import { afterAll, expect, test } from '@jest/globals';
import { digestOf } from '../digest.ts';
import { closeServers, serve } from '../fixtures/loopback-server.ts';
import { fetchArchive } from './fetch-archive.ts';

afterAll(closeServers);

test('returns only bytes that have the stated digest', async () => {
  const server = await serve(({ path }) => (path === '/a.tgz' ? { body: 'bytes' } : undefined));
  const fetch = (path, content) =>
    fetchArchive({ url: server.url + path, digest: digestOf(content) }, new AbortController().signal);

  expect(String(await fetch('/a.tgz', 'bytes'))).toBe('bytes');
  await expect(fetch('/a.tgz', 'other')).rejects.toMatchObject({ code: 'digest-mismatch' });
  await expect(fetch('/b.tgz', 'bytes')).rejects.toMatchObject({ code: 'archive-not-found' });
});
