import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { Linter } from 'eslint';
import { noImportCycles } from './no-import-cycles.js';

const scratch = mkdtempSync(join(tmpdir(), 'cycles-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Writes the files, and lints the first. */
function lint(files) {
  const cwd = mkdtempSync(join(scratch, 'project-'));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const [[name, text]] = Object.entries(files);
  const config = {
    files: ['**/*.ts'],
    plugins: { local: { rules: { noImportCycles } } },
    rules: { 'local/noImportCycles': 2 },
  };
  return new Linter({ cwd }).verify(text, config, join(cwd, name)).map(({ message }) => message);
}

test.each([
  ['a.ts → b.ts → a.ts', { 'a.ts': "import './b.ts';", 'b.ts': "import type { A } from './a.ts';" }],
  [
    'a.ts → b.ts → c.ts → a.ts',
    { 'a.ts': "export * from './b.ts';", 'b.ts': "await import('./c.ts');", 'c.ts': "import './a.ts';" },
  ],
  ['a → b → a', { 'a/x.ts': "import '../b/deep/y.ts';", 'b/z.ts': "import '../a/other.ts';" }],
  ['a.ts → b → a.ts', { 'a.ts': "import './b/x.ts';", 'b/y.ts': "import '../a.ts';" }],
])('reports %s', (cycle, files) => {
  expect(lint(files)).toEqual([expect.stringContaining(`the cycle ${cycle}.`)]);
});

test.each([
  ['layers', { 'a/x.ts': "import '../b/y.ts'; import '../c.ts';", 'b/y.ts': "import '../c.ts';", 'c.ts': '' }],
  ['a test that imports from above', { 'a/x.ts': "import '../b/y.ts';", 'b/y.test.ts': "import '../a/x.ts';" }],
  ['an import of a missing file', { 'a.ts': "import './gone.ts';" }],
])('accepts %s', (_, files) => {
  expect(lint(files)).toEqual([]);
});
