import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { BUILDERS } from './builders.js';

const SYNOPSIS = 'npm run images -- --registry HOST/PATH --tag TAG [--push] [app…]';

const repeated = { type: 'string', multiple: true };
const OPTIONS = {
  registry: { type: 'string' },
  tag: { type: 'string' },
  push: { type: 'boolean' },
  platform: repeated,
  builder: { type: 'string' },
  'build-arg': repeated,
  'build-context': repeated,
  'builder-arg': repeated,
  'push-arg': repeated,
  help: { type: 'boolean', short: 'h' },
};

const HOST = /^([a-z0-9]([a-z0-9.-]*[a-z0-9])?|\[[\da-f:]+\])(:\d{1,5})?$/i;
const PATH_PART = /^[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*$/;

export function usageOf(apps) {
  return `Usage: ${SYNOPSIS}

Builds HOST/PATH/beachhead-APP:TAG for each app that is named, else for all of them:
${apps.join(', ')}

  --push                      push each image; log in with the builder first
  --platform OS/ARCH,…        such as linux/amd64,linux/arm64; else this machine's
  --builder NAME              one of ${BUILDERS.join(', ')}; else the first that works
  --build-arg NAME=VALUE      such as NODE_IMAGE=mirror.example/node:22-bookworm-slim
  --build-context NAME=FOLDER use a folder in place of that stage of deploy/Dockerfile
  --builder-arg=ARG           any other argument for the build, such as --builder-arg=--no-cache
  --push-arg=ARG              an argument for Podman's or buildah's push, such as --push-arg=--tls-verify=false

The last four may be repeated.`;
}

/** Every app, and those that a bare `beachhead install` installs. */
export function appsIn(root) {
  const deploy = join(root, 'deploy');
  const all = readdirSync(deploy).filter((app) => existsSync(join(deploy, app, 'deployment.yaml')));
  const listed = readFileSync(join(deploy, 'all', 'kustomization.yaml'), 'utf8').matchAll(/^ *- \.\.\/(\S+)/gm);
  return { all: all.sort(), hub: [...listed].map(([, app]) => app) };
}

export function requestOf(args, known) {
  const { values, positionals } = parse(args);
  const { registry, tag, builder, push = false, 'push-arg': pushArgs = [] } = values;
  if (values.help) return { help: true };
  // Without the first "--", npm takes the flags for its own.
  if (!registry || !tag)
    throw new Error(`--${registry ? 'tag' : 'registry'} is missing. Run "${SYNOPSIS}", with the lone "--".`);
  if (!/^\w[\w.-]{0,127}$/.test(tag)) {
    throw new Error(`--tag "${tag}" is not valid. Use up to 128 letters, digits, "_", "." and "-", such as 0.1.0.`);
  }
  const unknown = positionals.find((app) => !known.includes(app));
  if (unknown !== undefined) throw new Error(`there is no app "${unknown}". Choose from ${known.join(', ')}.`);
  if (builder !== undefined && !BUILDERS.includes(builder)) {
    throw new Error(`--builder "${builder}" is not supported. Choose from ${BUILDERS.join(', ')}.`);
  }
  if (pushArgs.length > 0 && !push) throw new Error('--push-arg goes with --push. Add it.');
  const passed = (name) => (values[name] ?? []).flatMap((value) => [`--${name}`, value]);
  return {
    registry: registryOf(registry),
    tag,
    push,
    builder,
    apps: positionals.length > 0 ? [...new Set(positionals)] : known,
    platforms: platformsOf(values.platform ?? []),
    buildArgs: [...passed('build-arg'), ...passed('build-context'), ...(values['builder-arg'] ?? [])],
    pushArgs,
  };
}

function parse(args) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (cause) {
    // Node's own advice for an unknown option is about positional arguments.
    const fault = cause.message.replace(/ To specify a positional.*/s, '').replaceAll('\n', ' ');
    throw new Error(`${fault.replace(/\.?$/, '.')} See "npm run images -- --help".`, { cause });
  }
}

function registryOf(text) {
  if (text.includes('@'))
    throw new Error('--registry must hold no login. Log in with the builder, and give HOST/PATH.');
  const [host, ...path] = text.replace(/\/$/, '').split('/');
  // The builders take a first part without these marks for a path, each on a default registry of its own.
  const isHost = HOST.test(host) && (/[.:]/.test(host) || host === 'localhost');
  if (isHost && path.every((part) => PATH_PART.test(part))) return [host, ...path].join('/');
  throw new Error(
    `--registry "${text}" is not valid. Write a host and a lower-case path with no scheme, such as registry.example/team.`,
  );
}

function platformsOf(lists) {
  const platforms = [...new Set(lists.flatMap((list) => list.split(',')))];
  const wrong = platforms.find((platform) => !/^linux\/[a-z0-9]+(\/v\d+)?$/.test(platform));
  if (wrong === undefined) return platforms;
  throw new Error(`--platform "${wrong}" is not valid. Write Linux platforms, such as linux/amd64,linux/arm64.`);
}
