// Writes crds/ and the generated pages of docs/reference/. With --check it writes nothing, and fails if they are stale.
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { commandReference } from './generate/command-reference.js';
import { crdReference } from './generate/crd-reference.js';
import { metricReference } from './generate/metric-reference.js';
import { reasonReference } from './generate/reason-reference.js';
import { loadSources, readSourceFiles } from './generate/sources.js';

const root = join(import.meta.dirname, '..');
const check = process.argv.includes('--check');
const { crdOf, definedKinds, stringify, programs } = await loadSources(root);
const sourceFiles = await readSourceFiles(root);

const header = '# Generated from packages/core/src/kinds by `npm run generate`. Do not edit.\n';
const style = { aliasDuplicateObjects: false, lineWidth: 120, version: '1.1' };
const folders = {
  crds: new Map(
    definedKinds.map((kind) => [`${kind.group}_${kind.plural}.yaml`, header + stringify(crdOf(kind), style)]),
  ),
  'docs/reference': new Map([
    ['crds.md', crdReference(definedKinds)],
    ['commands.md', commandReference(programs)],
    ['metrics.md', metricReference(root, sourceFiles)],
    ['reasons.md', reasonReference(root, sourceFiles)],
  ]),
};
// kustomize knows this name too, and `kubectl apply -f crds/` skips it.
const kustomization = { apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization' };
folders.crds.set('Kustomization', header + stringify({ ...kustomization, resources: [...folders.crds.keys()] }));

for (const [folder, files] of Object.entries(folders)) {
  await mkdir(join(root, folder), { recursive: true });
  // The CRD of a kind that is gone is deleted. The reference has hand-written pages too.
  const present = folder === 'crds' ? await readdir(join(root, folder)) : [];
  for (const name of new Set([...files.keys(), ...present])) {
    const path = join(root, folder, name);
    if (files.get(name) === (await readFile(path, 'utf8').catch(() => null))) continue;
    if (check) {
      console.error(`${folder}/${name} is stale. Run "npm run generate".`);
      process.exitCode = 1;
    } else {
      await (files.has(name) ? writeFile(path, files.get(name)) : rm(path));
    }
  }
}
