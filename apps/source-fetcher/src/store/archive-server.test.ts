import { digestOf, fetchArchive, openIndexRepository } from '@beachhead/charts';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { tmpdir } from 'node:os';
import { Readable } from 'node:stream';
import { startArchiveServer, type ArchiveServer } from './archive-server.ts';

const content = Buffer.from("a chart of another namespace's");
const { signal } = new AbortController();
let server: ArchiveServer;
let url: string;

beforeAll(async () => {
  server = await startArchiveServer(tmpdir(), { host: '127.0.0.1', port: 0 });
  server.serve(() => Promise.resolve({ size: content.length, content: Readable.from([content]), close: () => {} }));
  url = `http://${server.ownAddress}/helmchart/other/web/latest.tar.gz`;
});
afterAll(() => server.listener.close().closeAllConnections());

test('serves an archive to an app that has its address from a status, and to other programs', async () => {
  expect(await fetchArchive({ url, digest: digestOf(content) }, signal)).toEqual(content);
  expect(await (await fetch(url)).text()).toBe(String(content));
});

test('serves neither an index nor an archive to a repository that points at the store', async () => {
  const repository = openIndexRepository({ url: `http://${server.ownAddress}/helmrepository/other/private` });
  await expect(repository.resolve('web', '*', signal)).rejects.toMatchObject({ code: 'unauthorized' });
  await expect(repository.pull({ name: 'web', version: '1.0.0', url }, signal)).rejects.toMatchObject({
    code: 'unauthorized',
  });
});
