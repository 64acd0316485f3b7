import { stall, titleOf, type KubeObject, type ValuesSource } from '@beachhead/core';
import { isTemplate, overridesOn, stepsOfTargetPath, type ChartIntent } from '@beachhead/profiles';
import { holdsTemplates, loadSources, textsOf } from '../inputs/hub-sources.ts';
import { templateOf, type TemplateScope } from '../inputs/template-scope.ts';
import { valuesIn, type Layer } from './values-layer.ts';

// A text is read once, not once for each cluster.
const inlineLayers = new WeakMap<object, Promise<Layer>>();
const sourceLayers = new WeakMap<KubeObject, Map<string, Promise<Layer[]>>>();

/**
 * An entry's layers, weakest first: its own values, its plain sources, then those that are marked as templates; and
 * then the same of each override.
 */
export async function layersOf(scope: TemplateScope, chart: ChartIntent): Promise<Layer[]> {
  const { entry, settings } = chart;
  const groups = [
    { owner: chart, prefix: '', values: entry.values, valuesFrom: settings?.valuesFrom ?? entry.valuesFrom },
    ...overridesOn(settings, scope.cluster.metadata.labels).map(([index, override]) => {
      return { ...override, owner: override, prefix: `overrides[${index}].` };
    }),
  ];
  const layers: Layer[] = [];
  for (const { owner, prefix, values = '', valuesFrom } of groups) {
    const text = typeof values === 'string' ? values : JSON.stringify(values);
    const inline =
      inlineLayers.get(owner) ?? inlineLayerOf(`${prefix}values`, text, owner === chart ? chart : undefined);
    inlineLayers.set(owner, inline);
    layers.push(await inline);

    const sources = await loadSources<ValuesSource>(scope, valuesFrom, `${prefix}valuesFrom`);
    const ordered = sources.toSorted((a, b) => Number(holdsTemplates(a.source)) - Number(holdsTemplates(b.source)));
    for (const { source, reference, field } of ordered) {
      const known = sourceLayers.get(source) ?? new Map<string, Promise<Layer[]>>();
      const id = reference.valuesKey || reference.targetPath ? JSON.stringify([reference, field]) : '';
      const found = known.get(id) ?? layersIn(source, reference, field);
      sourceLayers.set(source, known.set(id, found));
      layers.push(...(await found));
    }
  }
  return layers;
}

async function inlineLayerOf(origin: string, text: string, parsed: ChartIntent | undefined): Promise<Layer> {
  if (isTemplate(text)) return templateOf(origin, text);
  return { values: parsed ? (parsed.request?.values ?? {}) : await valuesIn(origin, text) };
}

async function layersIn(source: KubeObject, { valuesKey, targetPath }: ValuesSource, field: string): Promise<Layer[]> {
  const only = valuesKey || (targetPath ? 'values.yaml' : undefined);
  const texts = textsOf(source).filter(({ key }) => only === undefined || key === only);
  if (only !== undefined && texts.length === 0) {
    throw stall(
      'InvalidValuesSource',
      `${titleOf(source)} has no key "${only}". Add it, or correct ${field}.valuesKey.`,
    );
  }
  const target = targetPath ? stepsOfTargetPath(targetPath, field) : undefined;
  return Promise.all(
    texts.map(async ({ origin, text, secret }): Promise<Layer> => {
      if (holdsTemplates(source) && isTemplate(text)) return { ...templateOf(origin, text, secret), target };
      return { values: target ? { text } : await valuesIn(origin, text), secret, target };
    }),
  );
}
