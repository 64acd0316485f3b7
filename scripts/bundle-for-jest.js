// A jest transformer that turns the entry file of a library into the whole library.
import { buildSync } from 'esbuild';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

// An entry file may stay the same from one version of its library to the next.
const installed = readFileSync(new URL('../package-lock.json', import.meta.url));

export default {
  getCacheKey: (_, path) => createHash('sha256').update(installed).update(path).digest('hex').slice(0, 32),
  process(_, path) {
    const format = path.endsWith('.mjs') ? 'esm' : 'cjs';
    const options = { bundle: true, platform: 'node', format, minifyWhitespace: true, lineLimit: 200, write: false };
    return { code: buildSync({ entryPoints: [path], ...options }).outputFiles[0].text };
  },
};
