import { coalesce, enabledTreeOf, mergeValues, type ChartTree, type Values } from '@beachhead/charts';
import { isRecord } from '@beachhead/core';
import type { TracedLayer } from '@beachhead/releases';
import { MASK } from '../text/secret-keys.ts';
import { isSecretLayer, ValuesMask } from './values-mask.ts';

/** One of the things that a release's values are merged from. */
export interface ValuesLayer {
  /** Such as `chart defaults`, `values`, `overrides[0].values` or `key "a" of Secret default/keys`. */
  name: string;
  /**
   * `Profile` and `Release` mark layers that could not be read: the profile's overrides, or the last revision's values.
   */
  kind: 'Chart' | 'Values' | 'ConfigMap' | 'Secret' | 'Profile' | 'Release';
  /** It is a Go template. */
  template?: true;
  /** It is in a Secret, or is a template that can read one. */
  secret?: true;
  /** Why the layer, or a part of it, could not be read. */
  missing?: string;
}

/** A list counts as one value, since a layer replaces it whole. */
export interface EffectiveValue {
  /** As `helm --set` writes it. A key that only a Secret has is `***`. */
  path: string;
  /** A null takes the chart's default away. */
  value: unknown;
  /** The name of the layer that set it. */
  layer: string;
  /** All or some of it is replaced by `***`. */
  masked?: true;
  /** The cluster may have another value: a missing layer takes precedence, or its template is random. */
  uncertain?: true;
}

export interface TracedValues {
  /** Lowest precedence first. */
  layers: ValuesLayer[];
  /** In the order of their paths. */
  values: EffectiveValue[];
}

export const CHART_DEFAULTS = 'chart defaults';

/**
 * A value with the index of its layer, or -1 for the chart's. It survives merging, which treats a list as one value.
 */
type Tagged = [value: unknown, layer: number];

/** Lays the layers over the chart's defaults, and masks the result. A `chart` that is text says why it is missing. */
export function traceValues(chart: ChartTree | string, layers: readonly TracedLayer[]): TracedValues {
  const given = mergeValues(...layers.map(({ values }) => values));
  const tree = typeof chart === 'string' ? undefined : enabledTreeOf(chart, given);
  const mask = new ValuesMask(layers, typeof chart === 'string' ? {} : coalesce(chart, {}));
  const tagged = mergeValues(...layers.map(({ values }, index) => taggedWith(values, index)));
  const lastGap = layers.findLastIndex(({ fault }) => fault);

  const values = leavesOf(tree ? coalesce(taggedTree(tree), tagged) : tagged, []).flatMap(({ keys, leaf }) => {
    const [value, index] = leaf ?? [{}, layers.findLastIndex(({ values }) => valueAt(values, keys) !== undefined)];
    // Every subchart is given this map, whether or not anyone sets a global value.
    if (!leaf && index < 0 && keys.at(-1) === 'global') return [];
    const layer = layers[index];
    // A targetPath into a list repeats the rest of the list, which a Secret may have given.
    const repeats =
      layer?.target?.some((step) => typeof step === 'number') && layers.slice(0, index).some(isSecretLayer);
    const secret = layer && (isSecretLayer(layer) || repeats);
    const shown = secret ? MASK : mask.value(value, keys);
    return {
      path: keys.map((key) => mask.key(key).replace(/[.[\]\\]/g, '\\$&')).join('.'),
      value: shown,
      layer: layer ? layerNameOf(layer) : CHART_DEFAULTS,
      ...((secret || JSON.stringify(shown) !== JSON.stringify(value)) && { masked: true as const }),
      ...((index < lastGap || layer?.randomCall) && { uncertain: true as const }),
    };
  });
  const missing = typeof chart === 'string' ? mask.text(chart) : importsIn(tree);
  return {
    layers: [
      { name: CHART_DEFAULTS, kind: 'Chart', missing },
      ...layers.filter(isWorthListing).map((layer) => ({
        ...{ name: layerNameOf(layer), kind: layer.kind, missing: mask.fault(layer) },
        ...(layer.template !== undefined && { template: true as const }),
        ...(isSecretLayer(layer) && { secret: true as const }),
      })),
    ],
    values: values.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path)),
  };
}

export function layerNameOf({ origin, field, kind }: TracedLayer): string {
  return kind !== 'Values' && field.includes('.') ? `${field.slice(0, field.indexOf('.'))}: ${origin}` : origin;
}

function isWorthListing({ kind, values, template, fault }: TracedLayer): boolean {
  return kind !== 'Values' || Object.keys(values).length > 0 || (template ?? fault) !== undefined;
}

function importsIn(tree: ChartTree | undefined): string | undefined {
  const importing = tree?.subcharts.find((subchart) => subchart.dependency['import-values'] ?? importsIn(subchart));
  return importing && `what the chart copies from its subchart ${importing.key} with import-values is not shown.`;
}

function taggedWith(values: Values, layer: number): Values {
  const tag = (value: unknown): unknown =>
    isRecord(value) ? taggedWith(value, layer) : ([value, layer] satisfies Tagged);
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, tag(value)]));
}

function taggedTree<T extends ChartTree>(tree: T): T {
  return { ...tree, defaults: taggedWith(tree.defaults, -1), subcharts: tree.subcharts.map(taggedTree) };
}

/** An empty map has no tag. */
function leavesOf(values: Values, above: readonly string[]): { keys: string[]; leaf?: Tagged }[] {
  return Object.entries(values).flatMap(([key, value]) => {
    const keys = [...above, key];
    if (!isRecord(value)) return { keys, leaf: value as Tagged };
    return Object.keys(value).length > 0 ? leavesOf(value, keys) : { keys };
  });
}

function valueAt(values: Values, keys: readonly string[]): unknown {
  return keys.reduce<unknown>(
    (value, key) => (isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    values,
  );
}
