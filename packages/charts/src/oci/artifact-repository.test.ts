import { afterEach, expect, test } from '@jest/globals';
import { digestOf } from '../digest.ts';
import { closeServers, serve } from '../fixtures/loopback-server.ts';
import { openArtifactRepository, referrersTagOf } from './artifact-repository.ts';

afterEach(closeServers);

const { signal } = new AbortController();
const manifest = JSON.stringify({ layers: [] });
const digest = digestOf(manifest);
const indexOf = (...names) => JSON.stringify({ manifests: names.map((name) => ({ digest: digestOf(name) })) });

async function repositoryOf(answers) {
  const { host } = await serve(({ path }) => answers[path.replace('/v2/team/app/', '')]);
  return openArtifactRepository({ url: `oci://${host}/team/app`, plainHttp: true });
}

test('reads every page of the referrers API', async () => {
  const repository = await repositoryOf({
    [`referrers/${digest}`]: { body: indexOf('a'), headers: { link: '<?page=2>; rel="next"' } },
    [`referrers/${digest}?page=2`]: { body: indexOf('b') },
  });
  expect(await repository.referrers(digest, signal)).toMatchObject([
    { digest: digestOf('a') },
    { digest: digestOf('b') },
  ]);
});

test.each([400, 404, 405, 406])('reads the tag of referrers where their API answers %i', async (status) => {
  const repository = await repositoryOf({
    [`referrers/${digest}`]: { status },
    [`manifests/${referrersTagOf(digest)}`]: { body: indexOf('a') },
  });
  expect(await repository.referrers(digest, signal)).toMatchObject([{ digest: digestOf('a') }]);
});

test('does not take an outage for a lack of referrers', async () => {
  const repository = await repositoryOf({ [`referrers/${digest}`]: { status: 503 } });
  await expect(repository.referrers(digest, signal)).rejects.toMatchObject({ code: 'bad-response' });
});

test('hashes the manifest of a tag whose digest the registry does not state', async () => {
  const repository = await repositoryOf({ 'manifests/latest': { body: manifest } });
  expect(await repository.resolve('latest', signal)).toBe(digest);
  expect(await repository.resolve('absent', signal)).toBeUndefined();
});

test('refuses a manifest or a blob that is not the one asked for', async () => {
  const repository = await repositoryOf({ [`manifests/${digest}`]: { body: '{}' }, [`blobs/${digest}`]: { body: '' } });
  await expect(repository.manifest(digest, signal)).rejects.toMatchObject({ code: 'digest-mismatch' });
  await expect(repository.blob(digest, 100, signal)).rejects.toMatchObject({ code: 'digest-mismatch' });
});
