// Builds the apps' images, and may push them. It needs nothing but Node, so it runs before `npm install`.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { chooseBuilder } from './images/builders.js';
import { imageOf, nextSteps, stepsFor } from './images/commands.js';
import { appsIn, requestOf, usageOf } from './images/request.js';

const root = join(import.meta.dirname, '..');

function main(args) {
  const apps = appsIn(root);
  const request = requestOf(args, apps.all);
  if (request.help) return console.log(usageOf(apps.all));
  const builder = chooseBuilder(request.builder);
  // npm runs scripts in the package's folder, but a relative path in an argument starts where the user is.
  const cwd = process.env.INIT_CWD ?? process.cwd();
  for (const app of request.apps) {
    const steps = stepsFor(builder, app, request, root);
    // The arguments are not shown, since one may hold a proxy's password.
    console.error(`\nBuilding ${imageOf(app, request)} with ${builder}`);
    for (const { args, failure } of steps) {
      const { status, signal, error } = spawnSync(builder, args, { cwd, stdio: failure ? 'inherit' : 'ignore' });
      if (status === 0 || (!failure && !signal)) continue;
      const cause = error?.message ?? (signal ? `was ended by ${signal}` : `exited with ${status}`);
      throw new Error(`${builder} ${cause}${failure ? `, and ${failure}` : '.'}`);
    }
  }
  console.log(`\n${nextSteps(request, apps.hub).join('\n')}`);
}

try {
  main(process.argv.slice(2));
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
