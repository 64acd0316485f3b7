// Bundles the app in the current directory into one self-contained file under dist/.
import { parse } from 'acorn';
import { build } from 'esbuild';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { basename, extname, join, relative } from 'node:path';
import { gzipSync } from 'node:zlib';

const root = join(import.meta.dirname, '..');
const app = basename(process.cwd());
const outfile = join(root, 'dist', app === 'cli' ? 'beachhead.js' : `beachhead-${app}.js`);
const { version } = JSON.parse(await readFile(join(root, 'package.json'), 'utf8'));

const common = { write: false, bundle: true, platform: 'node', target: 'node20.19', minifyWhitespace: true };

// From source, this module reads Lua's WebAssembly out of node_modules. A bundle has to carry it.
const embeddedLua = {
  name: 'embedded-lua',
  setup(bundler) {
    bundler.onLoad({ filter: /[/\\]lua-binary\.ts$/ }, () => ({
      contents: "export { default as luaBinary } from 'wasmoon/dist/glue.wasm';",
    }));
  },
};

// V8 scans and keeps all the source of a file. So `import('./x.lazy.ts')` gets a compressed bundle of its own, which
// is unpacked on first use. It shares no module with the app, and so should import only types from it.
const lazyModules = {
  name: 'lazy-modules',
  setup(bundler) {
    // Under its own path, the packed module would count as ESM, whose exports must be known beforehand.
    bundler.onResolve({ filter: /\.lazy\.ts$/ }, ({ path, resolveDir }) => ({
      path: relative(root, join(resolveDir, path)),
      namespace: 'lazy',
    }));
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, async ({ path }) => {
      const { outputFiles } = await build({
        ...common,
        entryPoints: [join(root, path)],
        format: 'cjs',
        supported: { 'dynamic-import': false },
        loader: { '.wasm': 'binary' },
        plugins: [embeddedLua],
      });
      const packed = gzipSync(outputFiles[0].contents).toString('base64');
      const contents = `
        const source = require('node:zlib').gunzipSync(Buffer.from('${packed}', 'base64')).toString();
        const options = { filename: ${JSON.stringify(basename(path))} };
        require('node:vm').compileFunction(source, ['module', 'exports', 'require'], options)(module, exports, require);`;
      return { contents, loader: 'js' };
    });
  },
};

// An app with a page carries the browser's script and style sheet as text.
async function pageBuild() {
  const entry = 'src/page/main.tsx';
  if (!existsSync(entry)) return {};
  const { outputFiles } = await build({
    entryPoints: [entry],
    outdir: 'page',
    write: false,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2022',
    jsx: 'automatic',
  });
  const files = outputFiles.map(({ path, text }) => [extname(path).slice(1), text]);
  return { PAGE_BUILD: JSON.stringify(Object.fromEntries(files)) };
}

// Node 20 gives each result of `{ ...a, b }` a hidden class of its own, which makes it ten times as slow, fills the old
// space and defeats the inline caches of all code that reads it. `{ ...null, ...a, b }` means the same, and does not.
function withSharedShapes(source) {
  const cuts = [];
  const pending = [parse(source, { ecmaVersion: 'latest', sourceType: 'module' })];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const [first, second] = node.type === 'ObjectExpression' ? node.properties : [];
    if (second && first.type === 'SpreadElement') cuts.push(first.start);
    for (const child of Object.values(node)) if (child && typeof child === 'object') pending.push(child);
  }
  cuts.sort((a, b) => a - b);
  return [0, ...cuts].map((start, at) => source.slice(start, cuts[at])).join('...null,');
}

const { outputFiles } = await build({
  ...common,
  entryPoints: ['src/main.ts'],
  outfile,
  format: 'esm',
  lineLimit: 200,
  define: { 'process.env.BEACHHEAD_VERSION': JSON.stringify(version), ...(await pageBuild()) },
  plugins: [lazyModules],
  banner: {
    js: [
      '#!/usr/bin/env node',
      "import { createRequire as createBundleRequire } from 'node:module';",
      'const require = createBundleRequire(import.meta.url);',
    ].join('\n'),
  },
});

// Renamed into place, so that a process which starts meanwhile never reads half a file.
const partial = `${outfile}.${process.pid}`;
await mkdir(join(root, 'dist'), { recursive: true });
await writeFile(partial, withSharedShapes(outputFiles[0].text));
await chmod(partial, 0o755);
await rename(partial, outfile);
