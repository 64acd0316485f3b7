// Checks .github/workflows with actionlint, and the shell in them with shellcheck. Both are installed on first use.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { importTypeScript } from '../e2e/harness/provider/import-typescript.js';

const folder = join(import.meta.dirname, '..', '.github', 'workflows');
const { locateProgram } = await importTypeScript(
  new URL('../packages/local-fleet/src/programs/locate.ts', import.meta.url),
);

const actionlint = await locateProgram('actionlint', console.error);
// Only conda-forge can supply it, and linting must work without micromamba too.
const shellcheck = await locateProgram('shellcheck', console.error).catch((error) => {
  console.error(`The workflows' shell is not checked: ${error.message}`);
  return '';
});
const workflows = readdirSync(folder).map((name) => join(folder, name));
process.exitCode = spawnSync(actionlint, [`-shellcheck=${shellcheck}`, ...workflows], { stdio: 'inherit' }).status ?? 1;
