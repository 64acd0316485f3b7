import { build } from 'esbuild';
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';

// The harness asks jest only which test is running, and here none is.
const withoutJest = {
  name: 'without-jest',
  setup(bundler) {
    bundler.onLoad({ filter: /@jest[\\/]globals/ }, () => ({
      contents: 'export const expect = { getState: () => ({}) };',
    }));
  },
};

/** Neither Node 20 nor jest's global set-up can import TypeScript modules. */
export async function importTypeScript(url) {
  // Two folders deep, like the harness, which finds the checkout from its own place.
  const bundle = new URL(`../../../node_modules/.cache/e2e-${randomUUID()}.mjs`, import.meta.url);
  await build({
    entryPoints: [fileURLToPath(url)],
    outfile: fileURLToPath(bundle),
    bundle: true,
    // It reads files that lie beside it.
    external: ['playwright-core'],
    platform: 'node',
    format: 'esm',
    plugins: [withoutJest],
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  return import(bundle.href).finally(() => rm(bundle));
}
