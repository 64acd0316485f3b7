import type { Files } from '@beachhead/charts';
import { exactJson, isRecord, messageOf } from '@beachhead/core';
import { documentsIn, itemsOf } from '@beachhead/objects';
import { posix } from 'node:path';

// Kustomize follows any path that a kustomization names: up the disk, to a URL or to a Git repository. So it is given
// only the files that were reached here, and each kustomization is written anew, with every path starting in "./".

/** A kustomization cannot be built. The message names the file, the cause and the fix. */
export class KustomizationError extends Error {}

const NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const REMOTE = /^([a-z][a-z0-9+.-]*::?\/?\/|git::|[\w.-]+@[\w.-]+:|(github|gitlab)\.com[:/]|bitbucket\.org[:/])/i;
const MOST_FILES = 5000;

type Fields = Record<string, unknown>;
type Rewrite = (value: unknown, field: string) => unknown;

/** The files needed to build `folder`, with `components` added to its list. They name nothing outside themselves. */
export function confine(
  tree: Files,
  folder: string,
  components: readonly string[],
): Record<string, Uint8Array | string> {
  const reached = new Map<string, Uint8Array | string>();
  visitFolder(tree, reached, folder, components);
  return Object.fromEntries(reached);
}

function visitFolder(
  tree: Files,
  reached: Map<string, Uint8Array | string>,
  folder: string,
  components: readonly string[] = [],
): void {
  const [file, second] = NAMES.map((name) => posix.join(folder, name)).filter((path) => tree.has(path));
  if (!file) {
    throw new KustomizationError(
      `folder "${folder}" has no kustomization.yaml. Correct the path, or deploy it as plain manifests.`,
    );
  }
  if (second) throw new KustomizationError(`${file} and ${second} are both there. Remove one.`);
  if (reached.has(file)) return;
  reached.set(file, '');
  const fault = (field: string, cause: string): Error => new KustomizationError(`${file}: ${field} ${cause}`);

  const resolve = (path: unknown, field: string): string => {
    if (typeof path !== 'string') throw fault(field, 'is no path. Write it as text.');
    if (REMOTE.test(path))
      throw fault(field, 'is remote, and only the source is read. Copy what it names into the source.');
    const target = posix.join(folder, path).replace(/\/$/, '');
    if (path.startsWith('/') || /^\.\.(\/|$)/.test(target))
      throw fault(field, 'leads out of the source. Move what it names into it.');
    return target;
  };
  const keep = (target: string, content: Uint8Array | string): string => {
    if (reached.size >= MOST_FILES) throw new KustomizationError(`it takes more than ${MOST_FILES} files. Split it.`);
    // A kustomization that is named as a plain file must not get past its check.
    if (NAMES.includes(posix.basename(target))) visitFolder(tree, reached, posix.dirname(target));
    else reached.set(target, content);
    return pathTo(target);
  };
  const pathTo = (target: string): string => `./${posix.relative(`/${folder}`, `/${target}`)}`;
  const contentAt = (target: string, field: string): Uint8Array => {
    const content = tree.get(target);
    if (content) return content;
    throw fault(field, `names "${target}", which is no file of the source. Correct the path, or add the file.`);
  };
  const asFile: Rewrite = (path, field) =>
    path === '' ? path : keep(resolve(path, field), contentAt(resolve(path, field), field));
  const asFileOrFolder: Rewrite = (path, field) => {
    const target = resolve(path, field);
    if (tree.has(target) || !NAMES.some((name) => tree.has(posix.join(target, name)))) return asFile(path, field);
    visitFolder(tree, reached, target);
    return pathTo(target);
  };
  // Text that kustomize cannot parse, it tries as a path.
  const isInline = (value: unknown): value is string => typeof value === 'string' && /\n|^\s*\{/.test(value);
  const spilled = (text: string): string => {
    const target = posix.join(folder, `.beachhead-${reached.size}.yaml`);
    if (tree.has(target)) throw new KustomizationError(`${target} has a name that Beachhead needs. Rename it.`);
    return keep(target, text);
  };
  const asPatch: Rewrite = (value, field) => (isInline(value) ? spilled(value) : asFile(value, field));
  const asKeyedFile: Rewrite = (value, field) => {
    const [, key = '', path = value] = (typeof value === 'string' && /^([^=]*=)(.*)$/s.exec(value)) || [];
    return key + String(asFile(path, field));
  };

  const withPath = fields({ path: asFile });
  const generator = { files: each(asKeyedFile), envs: each(asFile), env: asFile };
  const builtin = fields({
    ...generator,
    path: asFile,
    paths: each(asPatch),
    targetfilepath: asFile,
    replacements: each(withPath),
  });
  const asPlugin: Rewrite = (value, field) => {
    const target = isInline(value) ? undefined : resolve(value, field);
    const configs =
      target === undefined
        ? yamlValuesIn(`${file}: ${field}`, String(value))
        : yamlValuesIn(target, contentAt(target, field));
    const checked = configs.flatMap(itemsOf).map((config) => {
      if (isRecord(config) && config.apiVersion === 'builtin' && config.kind !== 'HelmChartInflationGenerator')
        return builtin(config, field);
      throw fault(field, 'is a plugin, and none is run. Use what is built into kustomize, or a chart.');
    });
    return spilled(checked.map((config) => `---\n${exactJson(config)}\n`).join(''));
  };
  const asHelm: Rewrite = (_, field) => {
    throw fault(field, 'would run helm. List the chart in the profile, or as a service, and patch it there.');
  };
  const kustomization = fields({
    ...{ resources: each(asFileOrFolder), bases: each(asFileOrFolder), components: each(asFileOrFolder) },
    ...{ crds: each(asFile), configurations: each(asFile), openapi: withPath },
    ...{ patches: each(withPath), patchesjson6902: each(withPath), patchesstrategicmerge: each(asPatch) },
    ...{
      replacements: each(withPath),
      configmapgenerator: each(fields(generator)),
      secretgenerator: each(fields(generator)),
    },
    ...{ generators: each(asPlugin), transformers: each(asPlugin), validators: each(asPlugin) },
    ...{ helmcharts: asHelm, helmglobals: asHelm, helmchartinflationgenerator: asHelm },
  });

  const [written] = yamlValuesIn(file, contentAt(file, 'it'));
  if (!isRecord(written)) throw new KustomizationError(`${file} is no map of fields. Give it a list of resources.`);
  const extended =
    components.length > 0 ? { ...written, components: [written.components ?? [], components].flat() } : written;
  reached.set(file, exactJson(kustomization(extended, '')));
}

function each(rewrite: Rewrite): Rewrite {
  return (list, field) => {
    if (Array.isArray(list)) return list.map((item, index) => rewrite(item, `${field}[${index}]`));
    return rewrite(list, field);
  };
}

/** By lower-case name, since Go matches a key to a field in any case. */
function fields(rewrites: Record<string, Rewrite>): Rewrite {
  return (map, parent): unknown => {
    if (!isRecord(map)) return map;
    const rewritten = Object.entries(map).map(([key, value]) => {
      const name = key.normalize('NFKC').toLowerCase();
      const rewrite = value !== null && Object.hasOwn(rewrites, name) ? rewrites[name] : undefined;
      return [key, rewrite ? rewrite(value, parent ? `${parent}.${key}` : key) : value];
    });
    return Object.fromEntries(rewritten) as Fields;
  };
}

/** The documents of a file that are not empty. The error has its line, and none of its text. */
export function yamlValuesIn(origin: string, content: Uint8Array | string): unknown[] {
  try {
    const text = typeof content === 'string' ? content : new TextDecoder('utf-8', { fatal: true }).decode(content);
    return documentsIn(text).flatMap(({ value }) => (value === null ? [] : [value]));
  } catch (error) {
    throw new KustomizationError(`${origin} cannot be read: ${messageOf(error)}. Correct the file.`);
  }
}
