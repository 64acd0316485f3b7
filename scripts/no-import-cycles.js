// An ESLint rule: the files and folders of each folder form layers. A folder counts as one module, which imports what
// any file below it imports. Type imports count, and tests do not.
// dependency-cruiser's folder rule misses a cycle that passes through a subfolder.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import ts from 'typescript';

const isSource = (path) => /(?<!\.test)\.tsx?$/.test(path) && !path.includes('node_modules');

/** The two entries of one folder that an import leads from and to. */
function edgeOf(importer, specifier) {
  const [from, to] = [importer, resolve(dirname(importer), specifier)].map((path) => path.split(sep));
  const depth = from.findIndex((part, index) => part !== to[index]) + 1;
  return [from, to].map((parts) => parts.slice(0, depth).join(sep));
}

function sourcesAt(entry) {
  const isFolder = statSync(entry, { throwIfNoEntry: false })?.isDirectory();
  const paths = isFolder ? readdirSync(entry, { recursive: true }).map((name) => join(entry, name)) : [entry];
  return paths.filter((path) => isSource(path) && statSync(path, { throwIfNoEntry: false }));
}

const imported = new Map();

function siblingsImportedBy(entry) {
  if (!imported.has(entry)) {
    const edges = sourcesAt(entry).flatMap((file) =>
      ts
        .preProcessFile(readFileSync(file, 'utf8'))
        .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
        .map(({ fileName }) => edgeOf(file, fileName)),
    );
    imported.set(entry, new Set(edges.filter(([from]) => from === entry).map(([, to]) => to)));
  }
  return imported.get(entry);
}

/** The shortest chain of imports from one entry to another, if there is one. */
function chainBetween(start, end) {
  const chains = new Map([[start, [start]]]);
  for (const [entry, chain] of chains) {
    for (const next of siblingsImportedBy(entry)) if (!chains.has(next)) chains.set(next, [...chain, next]);
  }
  return chains.get(end);
}

export const noImportCycles = {
  meta: {
    type: 'problem',
    messages: { cycle: 'This import closes the cycle {{cycle}}. Move what they share below them, or merge them.' },
  },
  create: (context) => ({
    'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration'({ source }) {
      if (!source?.value?.startsWith('.')) return;
      const [from, to] = edgeOf(context.filename, source.value);
      const chain = chainBetween(to, from);
      if (!chain) return;
      const cycle = [from, ...chain].map((entry) => basename(entry)).join(' → ');
      context.report({ node: source, messageId: 'cycle', data: { cycle } });
    },
  }),
};
