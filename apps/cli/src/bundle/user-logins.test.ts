import { loginFor } from '@beachhead/charts';
import { afterAll, expect, test } from '@jest/globals';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { UserLogins } from './user-logins.ts';

const directory = mkdtempSync(join(tmpdir(), 'logins-'));
afterAll(() => rmSync(directory, { recursive: true }));

const [HELM, DOCKER] = ['xdg/helm/registry/config.json', '.docker/config.json'];
const auths = (host, pair) => JSON.stringify({ auths: { [host]: { auth: Buffer.from(pair).toString('base64') } } });
const helper = (script) => ({ 'docker-credential-vault': `#!/bin/sh\nread server\n${script}` });

function loginsWith(files: Record<string, string>) {
  const home = mkdtempSync(join(directory, 'home-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text.replace('$HOME', home), { mode: 0o700 });
  }
  const warnings: string[] = [];
  const env = { HOME: home, PATH: home, XDG_CONFIG_HOME: join(home, 'xdg') };
  return { logins: new UserLogins((message) => warnings.push(message), env), warnings };
}

async function accessWith(files: Record<string, string>, url: string) {
  const { logins, warnings } = loginsWith(files);
  return { ...(await logins.accessTo(url)), warnings };
}

test("takes helm's login for a registry before docker's, and none for another host", async () => {
  const files = { [HELM]: auths('a.test', 'helm:1'), [DOCKER]: auths('https://a.test/v1/', 'docker:2') };
  expect((await accessWith(files, 'oci://a.test/charts')).credentials).toEqual({ username: 'helm', password: '1' });
  expect(await accessWith(files, 'oci://a.test:5000/charts')).toEqual({ warnings: [] });
  files[HELM] = auths('b.test', 'helm:1');
  expect((await accessWith(files, 'oci://a.test/charts')).credentials).toEqual({ username: 'docker', password: '2' });
});

test.each([
  [{ credsStore: 'vault' }, 'oci://a.test/x', 'me', { username: 'me', password: 'a.test' }],
  [{ credsStore: 'other', credHelpers: { 'a.test': 'vault' } }, 'oci://a.test', '<token>', { identityToken: 'a.test' }],
  [{ credsStore: 'vault' }, 'oci://registry-1.docker.io/x', 'me', { password: 'https://index.docker.io/v1/' }],
])('asks the credential helper of %j about %s', async (config, url, user, credentials) => {
  const answer = helper(`echo '{"Username": "${user}", "Secret": "'$server'"}'`);
  expect(await accessWith({ [DOCKER]: JSON.stringify(config), ...answer }, url)).toMatchObject({ credentials });
});

test.each([
  ['a helper without the login', helper('echo credentials not found in native keychain; exit 1'), []],
  ['a helper that fails', helper('echo hunter2'), ['docker-credential-vault failed, so it gave no login for a.test.']],
  ['a helper that is missing', {}, [expect.stringContaining('is not in PATH')]],
  [
    'a broken file',
    { [DOCKER]: '{"auth": hunter2' },
    [expect.stringMatching(/json cannot be parsed, so its logins are not used.$/)],
  ],
])('goes on without a login after %s, and quotes no secret', async (_, files, warnings) => {
  expect(await accessWith({ [DOCKER]: '{"credsStore": "vault"}', ...files }, 'oci://a.test')).toEqual({ warnings });
});

test('uses an entry of repositories.yaml for its own URL only', async () => {
  const entry = '{url: "https://a.test/stable/", username: me, password: "1", caFile: $HOME/ca}';
  const files = { 'xdg/helm/repositories.yaml': `repositories: [${entry}]`, ca: 'PEM' };
  expect(await accessWith(files, 'https://a.test/stable')).toMatchObject({
    credentials: { username: 'me' },
    ca: 'PEM',
  });
  for (const url of ['https://a.test/other', 'http://a.test/stable']) {
    expect(await accessWith(files, url)).toEqual({ passCredentials: false, warnings: [] });
  }
});

test("prefers a path's login, in the file or in a helper, to the host's, for each chart of a push", async () => {
  const config = { credsStore: 'vault', auths: { 'a.test/x/red': { auth: btoa('me:file') }, 'a.test/x/blue': {} } };
  const answer = helper(`echo '{"Username": "me", "Secret": "'$server'"}'`);
  const { logins } = loginsWith({ [DOCKER]: JSON.stringify(config), ...answer });
  const names = ['red', 'blue', 'green'];
  const credentials = await logins.credentialsBelow('oci://a.test/x/', names);
  const passwords = names.map((name) => loginFor(new URL(`oci://a.test/x/${name}`), credentials)?.password);
  expect(passwords).toEqual(['file', 'a.test/x/blue', 'a.test']);
});

test("passes over a file that has only another path's login", async () => {
  const files = { [HELM]: auths('a.test/red', 'helm:1'), [DOCKER]: auths('a.test/blue', 'docker:2') };
  expect((await accessWith(files, 'oci://a.test/blue/web:1.0.0')).credentials).toMatchObject({ username: 'docker' });
  expect(await loginsWith(files).logins.credentialsBelow('oci://a.test/green', ['web'])).toBeUndefined();
});
