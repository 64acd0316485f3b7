// Writes a release's files, the npm package and install.yaml, and tries the package on the way. It publishes nothing.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { imageOf } from './images/commands.js';

const root = join(import.meta.dirname, '..');
const { name, version, bin } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

function run(program, args, stdout = 'pipe') {
  const result = spawnSync(program, args, {
    cwd: root,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
    stdio: ['ignore', stdout, 'inherit'],
  });
  if (result.status === 0) return result.stdout;
  throw new Error(`${program} ${args[0]} failed: ${result.error?.message ?? 'its output above says why'}.`);
}

function main([tag, registry, destination]) {
  if (!destination)
    throw new Error('an argument is missing. Run "node scripts/release-files.js vVERSION HOST/PATH FOLDER".');
  if (tag !== `v${version}`) {
    throw new Error(
      `the tag is ${tag}, but package.json has the version ${version}. Tag a commit that has the same in both.`,
    );
  }
  const folder = resolve(destination);
  mkdirSync(folder, { recursive: true });
  run('npm', ['pack', '--pack-destination', folder], 'inherit');

  // Away from the checkout, so that the package can use no file that it lacks.
  const prefix = mkdtempSync(join(tmpdir(), 'beachhead-release-'));
  try {
    run(
      'npm',
      ['install', '--global', '--offline', '--prefix', prefix, join(folder, `${name}-${version}.tgz`)],
      'inherit',
    );
    for (const program of Object.keys(bin)) {
      const reported = run(join(prefix, 'bin', program), ['--version']).trim();
      if (reported !== version)
        throw new Error(`${program} reports ${reported}, not ${version}. Run "npx nx reset", and try again.`);
    }
    const args = ['install', '--export', '--with-crds', '--image', imageOf('{app}', { registry, tag: version })];
    writeFileSync(join(folder, 'install.yaml'), run(join(prefix, 'bin', 'beachhead'), args));
  } finally {
    rmSync(prefix, { recursive: true });
  }
}

try {
  main(process.argv.slice(2));
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
