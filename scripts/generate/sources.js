import { build } from 'esbuild';
import { existsSync } from 'node:fs';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

/** The kinds, and the command line of every app. They are bundled first, since Node 20 cannot import TypeScript. */
export async function loadSources(root) {
  // The dashboard is no controller, and the CLI's command of that name has its flags.
  const apps = (await readdir(join(root, 'apps'))).filter((app) => app !== 'dashboard');
  const mains = apps.sort().map((app) => join(root, 'apps', app, 'src/main.ts'));
  const starts = mains.filter(existsSync).map((main) => `() => import(${JSON.stringify(main)})`);
  const scratch = await mkdtemp(join(tmpdir(), 'beachhead-generate-'));
  const outfile = join(scratch, 'sources.mjs');
  try {
    await build({
      stdin: {
        contents: `export { crdOf, definedKinds } from './src/index.ts'; export { stringify } from 'yaml';
          export { Command } from 'commander'; export const starts = [${starts.join()}];`,
        resolveDir: join(root, 'packages/core'),
      },
      outfile,
      bundle: true,
      platform: 'node',
      format: 'esm',
      define: { 'import.meta.dirname': JSON.stringify(join(root, 'dist')) },
      banner: { js: "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);" },
      plugins: [withoutKubernetesClient],
    });
    const sources = await import(pathToFileURL(outfile));
    const programs = [];
    for (const start of sources.starts) programs.push(await commandOf(start, sources.Command));
    return { ...sources, programs };
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/** The text of every file that the controllers and the CLI are built from, by its path from the root, in order. */
export async function readSourceFiles(root) {
  const files = new Map();
  for (const folder of ['apps', 'packages']) {
    for (const project of (await readdir(join(root, folder))).sort()) {
      if (['dashboard', 'local-fleet'].includes(project)) continue;
      const source = join(folder, project, 'src');
      for (const name of (await readdir(join(root, source), { recursive: true })).sort()) {
        if (!name.endsWith('.ts') || /\.test\.ts$|fixtures|deprecated/.test(name)) continue;
        files.set(join(source, name), await readFile(join(root, source, name), 'utf8'));
      }
    }
  }
  return files;
}

// It would take most of the time, and nothing here reaches a cluster.
const withoutKubernetesClient = {
  name: 'without-kubernetes-client',
  setup(bundler) {
    bundler.onResolve({ filter: /^@kubernetes\/client-node/ }, ({ path }) => ({ path, namespace: 'empty' }));
    bundler.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: 'module.exports = {};' }));
  },
};

/** Runs an app up to the moment at which it would read its arguments, so that the reference is what `--help` knows. */
function commandOf(start, Command) {
  return new Promise((resolve, reject) => {
    Command.prototype.parse = function () {
      resolve(this);
      throw new Error('stopped before parsing');
    };
    Command.prototype.parseAsync = function () {
      resolve(this);
      return new Promise(() => undefined);
    };
    start().then(() => reject(new Error('an app ended without parsing its arguments')), reject);
  });
}
