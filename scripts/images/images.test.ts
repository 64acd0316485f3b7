import { afterAll, expect, test } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { nextSteps, stepsFor } from './commands.js';
import { appsIn, requestOf } from './request.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const APPS = appsIn(ROOT);
const TARGET = '--registry r.example/team --tag 1.0';
const IMAGE = 'r.example/team/beachhead-agent:1.0';
const FILE = '--file /src/deploy/Dockerfile --target agent';
const BOTH = '--platform linux/amd64,linux/arm64';

const words = (text) => text.split(' ').filter(Boolean);
const ask = (flags) => requestOf(words(`${TARGET} ${flags}`), APPS.all);

test('knows the apps that the Dockerfile puts in an image', () => {
  const bundles = readFileSync(join(ROOT, 'deploy/Dockerfile'), 'utf8').matchAll(/dist\/beachhead-([\w-]+)\.js/g);
  expect(APPS.all).toEqual([...bundles].map(([, app]) => app).sort());
});

test.each([
  ['docker', '', [`buildx build --load --tag ${IMAGE} ${FILE} /src`]],
  ['docker', `--push ${BOTH}`, [`buildx build --push --tag ${IMAGE} ${FILE} ${BOTH} /src`]],
  [
    'docker',
    '--builder-arg=--no-cache --build-context helm=h --build-arg A=1 --build-arg B=2',
    [
      `buildx build --load --tag ${IMAGE} ${FILE} --build-arg A=1 --build-arg B=2 --build-context helm=h --no-cache /src`,
    ],
  ],
  ['podman', '--platform linux/arm64', [`build --layers --tag ${IMAGE} ${FILE} --platform linux/arm64 /src`]],
  [
    'podman',
    '--push --push-arg=--tls-verify=false',
    [`build --layers --tag ${IMAGE} ${FILE} /src`, `push --tls-verify=false ${IMAGE} docker://${IMAGE}`],
  ],
  [
    'buildah',
    '--push --platform linux/amd64 --platform linux/arm64',
    [
      `manifest rm ${IMAGE}`,
      `rmi ${IMAGE}`,
      `build --layers --manifest ${IMAGE} ${FILE} ${BOTH} /src`,
      `manifest push --all ${IMAGE} docker://${IMAGE}`,
    ],
  ],
])('has %s build with "%s"', (builder, flags, commands) => {
  expect(stepsFor(builder, 'agent', ask(flags), '/src').map(({ args }) => args)).toEqual(commands.map(words));
});

test.each(['localhost', 'localhost:5000/a', '[::1]:5000/a/b_c', 'R.example/a-b.c'])(
  'takes %s/ as a registry',
  (text) => {
    expect(ask(`--registry ${text}/`).registry).toBe(text);
  },
);

test.each([
  ['--tag=', '--tag is missing'],
  ['--registry=', '--registry is missing'],
  ['--registry https://r.example', 'with no scheme'],
  ['--registry team', '--registry "team" is not valid'],
  ['--registry r.example/Team', 'a lower-case path'],
  ['--registry me:hunter2@r.example', /^--registry must hold no login\. [^@]*$/],
  ['--tag 1.0+build', '--tag "1.0+build" is not valid'],
  ['fetcher', 'there is no app "fetcher". Choose from agent, '],
  ['--platform arm64', '--platform "arm64" is not valid'],
  ['--builder kaniko', 'Choose from docker, podman, buildah'],
  ['--push-arg=--quiet', '--push-arg goes with --push'],
  ['--push --push-arg=--quiet', 'docker pushes as part of the build'],
  ['--psuh', `Unknown option '--psuh'. See "npm run images -- --help".`],
])('refuses %s', (flags, message) => {
  expect(() => stepsFor('docker', 'agent', ask(flags), '/src')).toThrow(message);
});

const PATTERN = "--image 'r.example/team/beachhead-{app}:1.0'";
const JOIN = `cluster join NAME --image ${IMAGE}`;

test.each([
  ['', [`install ${PATTERN}`, `install chart-operator ${PATTERN}`, `install chart-registry ${PATTERN}`, JOIN]],
  ['source-fetcher chart-registry', [`install source-fetcher chart-registry ${PATTERN}`]],
  ['agent', [JOIN]],
])('says how to use the images of "%s"', (apps, commands) => {
  const lines = nextSteps(ask(`--push ${apps}`), APPS.hub).filter((line) => line.startsWith(' '));
  expect(lines).toEqual(commands.map((command) => `  beachhead ${command}`));
});

// A checkout that has no node_modules.
const checkout = realpathSync(mkdtempSync(join(tmpdir(), 'beachhead-images-')));
for (const part of ['deploy', 'scripts', 'package.json'])
  cpSync(join(ROOT, part), join(checkout, part), { recursive: true });
afterAll(() => rmSync(checkout, { recursive: true }));

/** Runs the program with nothing on PATH but these builders. Each records its calls, then runs its line of shell. */
function images(builders, args) {
  const folder = mkdtempSync(join(checkout, 'path-'));
  const log = join(folder, 'calls');
  writeFileSync(log, '');
  for (const [name, behaviour] of Object.entries(builders)) {
    const script = `#!/bin/sh\n{ printf '%s\\t' "$PWD" ${name} "$@"; echo; } >>'${log}'\n${behaviour}\n`;
    writeFileSync(join(folder, name), script, { mode: 0o755 });
  }
  const result = spawnSync(process.execPath, [join(checkout, 'scripts/images.js'), ...words(TARGET), ...args], {
    env: { PATH: folder, INIT_CWD: folder },
    encoding: 'utf8',
  });
  const calls = readFileSync(log, 'utf8')
    .split('\t\n')
    .filter(Boolean)
    .map((line) => line.split('\t'));
  const builds = calls.filter((call) => call.includes('--target'));
  return { ...result, folder, builds, commands: calls.map((call) => call.slice(1, 3).join(' ')) };
}

test("builds every app from the user's folder, with arguments as they were given, and ends with the next step", () => {
  const argument = 'PROXY=http://me:hunter2@p $(id); *';
  const { status, stdout, stderr, builds, folder } = images({ docker: '' }, ['--push', '--build-arg', argument]);
  expect(status).toBe(0);
  expect(builds.map((call) => call[call.indexOf('--target') + 1])).toEqual(APPS.all);
  expect(builds.map((call) => [call[0], ...call.slice(-2)])).toEqual(APPS.all.map(() => [folder, argument, checkout]));
  expect(stdout).toContain(`beachhead install ${PATTERN}\n`);
  expect(stdout + stderr).not.toContain('hunter2');
});

test.each([
  ['docker before the others', { docker: '', podman: '', buildah: '' }, [], 'docker'],
  ['the one that is asked for', { docker: '', buildah: '' }, ['--builder', 'buildah'], 'buildah'],
  ['no docker that lacks buildx', { docker: 'exit 1', buildah: '' }, [], 'buildah'],
  ['no docker that lacks an engine', { docker: '[ "$1" != info ]', podman: '' }, [], 'podman'],
  ['Podman under its own name', { docker: 'echo buildah 1.33.7', podman: '' }, [], 'podman'],
])('chooses %s', (_, builders, args, chosen) => {
  expect(images(builders, ['agent', ...args]).builds.map(([, name]) => name)).toEqual([chosen]);
});

test('says what is wrong with each builder when none works', () => {
  expect(images({ docker: 'exit 1' }, [])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('docker lacks the buildx plugin; podman is not on PATH; buildah is not on PATH'),
  });
});

test('goes on when there is no old list to remove, and stops at a build that fails', () => {
  const { status, stdout, stderr, commands } = images({ buildah: '[ "$1" = --version ]' }, words(`--push ${BOTH}`));
  expect(commands).toEqual(['buildah --version', 'buildah manifest', 'buildah rmi', 'buildah build']);
  expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
  expect(stderr).toContain(`error: buildah exited with 1, and ${IMAGE} was not built.`);
});
