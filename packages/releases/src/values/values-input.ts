import { mergeValues, type Values } from '@beachhead/charts';
import { isRecord, jsonPointerTo, sameJson } from '@beachhead/core';
import { hasProxyTemplates, withValueAt, type ChartIntent } from '@beachhead/profiles';
import type { BoundTemplates, TemplateScope } from '../inputs/template-scope.ts';
import type { ReleaseValues } from '../release-source.ts';
import { checkLayers, digestOfLayers, valuesIn, type Layer } from './values-layer.ts';
import { layersOf } from './values-sources.ts';

/** One entry's values on one cluster, as far as they are known without a process. */
export interface ValuesInput {
  /** Present if a layer is a template. */
  digest?: string;
  /** With the templates counted as empty. */
  known(): ReleaseValues;
  render(): Promise<ReleaseValues>;
}

/** Characters for the pointers of one release, which travel in an agent's order. */
const LONGEST_LIST = 1024;
const DEEPEST = 16;

export async function valuesInputOf(scope: TemplateScope, chart: ChartIntent): Promise<ValuesInput> {
  const layers = await layersOf(scope, chart);
  const plain = layers.map((layer) => ('values' in layer ? layer.values : undefined));
  const templates = layers.filter((layer) => 'text' in layer);
  if (templates.length === 0) {
    checkLayers(layers);
    const known = (): ReleaseValues => merged(layers, plain);
    return { known, render: () => Promise.resolve(known()) };
  }

  const { data, secrets, render } = await scope.bind(templates);
  const marked = secrets ? layers.map((layer) => ('text' in layer ? { ...layer, secret: true } : layer)) : layers;
  return {
    digest: digestOfLayers(layers, data) + (hasProxyTemplates(scope.profile) ? '-lenient' : ''),
    // Until it is rendered, a secret template may turn out to give any value.
    known: () =>
      marked.some((layer) => layer.secret && 'text' in layer)
        ? { values: {}, secretPaths: [''] }
        : merged(layers, plain),
    render: async () => merged(marked, await Promise.all(layers.map((layer) => layerValuesOf(layer, render)))),
  };
}

export async function layerValuesOf(layer: Layer, render: BoundTemplates['render']): Promise<Values> {
  if ('values' in layer) return layer.values;
  const text = await render(layer);
  return layer.target ? { text } : valuesIn(`the output of the template in ${layer.origin}`, text);
}

/** What each layer lays over those before it. */
export function valuesByLayer(layers: readonly Layer[], contents: readonly (Values | undefined)[]): Values[] {
  const byLayer: Values[] = [];
  for (const [index, { target }] of layers.entries()) {
    const content = contents[index];
    byLayer.push(
      content && target ? withValueAt(target, String(content.text), mergeValues(...byLayer)) : (content ?? {}),
    );
  }
  return byLayer;
}

function merged(layers: readonly Layer[], contents: readonly (Values | undefined)[]): ReleaseValues {
  const byLayer = valuesByLayer(layers, contents);
  const values = mergeValues(...byLayer);
  const secretPaths = secretPathsOf(
    byLayer.filter((_, index) => layers[index]?.secret),
    values,
  );
  return secretPaths ? { values, secretPaths } : { values };
}

/**
 * JSON pointers to what the `secrets` gave to the `merged` values, or undefined if they gave nothing. A list counts as
 * one value. Pointers that are too many are cut back to their parents, so they may cover more, and never less.
 */
export function secretPathsOf(secrets: readonly Values[], merged: Values): string[] | undefined {
  const paths = secrets.flatMap((secret) => pathsTo(secret, merged, []));
  if (paths.length === 0) return undefined;
  for (let depth = Math.max(...new Set(paths.map(({ length }) => length))); depth > 0; depth--) {
    const pointers = [...new Set(paths.map((path) => jsonPointerTo(path.slice(0, depth))))];
    if (JSON.stringify(pointers).length <= LONGEST_LIST) return pointers.sort();
  }
  return [''];
}

function pathsTo(secret: unknown, merged: unknown, path: string[]): string[][] {
  if (Array.isArray(secret) && Array.isArray(merged) && !sameJson(secret, merged)) {
    // A `targetPath` may have set one item, and left the others.
    return secret.some((item, index) => pathsTo(item, merged[index], path).length > 0) ? [path] : [];
  }
  if (!isRecord(secret)) return secret !== null && sameJson(secret, merged) ? [path] : [];
  if (!isRecord(merged)) return [];
  if (path.length === DEEPEST) return [path];
  return Object.entries(secret).flatMap(([key, value]) => pathsTo(value, merged[key], [...path, key]));
}
