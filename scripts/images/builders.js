import { spawnSync } from 'node:child_process';

/** In the order of preference. */
export const BUILDERS = ['docker', 'podman', 'buildah'];

/** The builder that was asked for, else the first that works. */
export function chooseBuilder(asked) {
  const faults = [];
  for (const builder of asked ? [asked] : BUILDERS) {
    const fault = faultOf(builder, asked !== undefined);
    if (!fault) return builder;
    faults.push(`${builder} ${fault}`);
  }
  const fix = asked ? 'Put that right, or leave out --builder.' : 'Install one of them, or put its fault right.';
  throw new Error(`found no builder that works: ${faults.join('; ')}. ${fix}`);
}

function faultOf(builder, asked) {
  const run = (...args) => spawnSync(builder, args, { encoding: 'utf8', timeout: 30_000 });
  const { error, status, stdout } = builder === 'docker' ? run('buildx', 'version') : run('--version');
  if (error?.code === 'ENOENT') return 'is not on PATH';
  if (builder !== 'docker') return status === 0 ? undefined : 'does not run';
  if (status !== 0) return 'lacks the buildx plugin';
  if (stdout.startsWith('buildah')) return 'is Podman under another name';
  // With a remote builder, Docker needs no engine.
  return asked || run('info').status === 0 ? undefined : 'cannot reach its engine';
}
