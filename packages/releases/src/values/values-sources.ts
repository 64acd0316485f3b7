import { asFailure, keyOf, stall, titleOf, type KubeObject, type ValuesSource } from '@beachhead/core';
import { isTemplate, overridesOn, stepsOfTargetPath, type ChartIntent } from '@beachhead/profiles';
import { holdsTemplates, loadSource, textsOf } from '../inputs/hub-sources.ts';
import { templateOf, type TemplateScope } from '../inputs/template-scope.ts';
import { valuesIn, type Layer, type ListedLayer } from './values-layer.ts';

// A text is read once, not once for each cluster.
const inlineLayers = new WeakMap<object, Promise<Layer>>();
const sourceLayers = new WeakMap<KubeObject, Map<string, Promise<Layer[]>>>();

/**
 * An entry's layers, weakest first: its own values, its plain sources, then those that are marked as templates; and
 * then the same of each override. The first fault is thrown, unless the caller is `tolerant`.
 */
export async function layersOf(
  scope: TemplateScope,
  chart: ChartIntent,
  { tolerant = false } = {},
): Promise<ListedLayer[]> {
  const { entry, settings } = chart;
  const groups = [
    { owner: chart, prefix: '', values: entry.values, valuesFrom: settings?.valuesFrom ?? entry.valuesFrom },
    ...overridesOn(settings, scope.cluster.metadata.labels).map(([index, override]) => {
      return { ...override, owner: override, prefix: `overrides[${index}].` };
    }),
  ];
  const standIn = (origin: string, error: unknown): Layer & Pick<ListedLayer, 'fault'> => {
    if (!tolerant) throw error;
    return { origin, values: {}, fault: asFailure(error) };
  };
  const layers: ListedLayer[] = [];
  for (const { owner, prefix, values = '', valuesFrom = [] } of groups) {
    const [own, text] = [`${prefix}values`, typeof values === 'string' ? values : JSON.stringify(values)];
    const inline = inlineLayers.get(owner) ?? inlineLayerOf(own, text, owner === chart ? chart : undefined);
    inlineLayers.set(owner, inline);
    layers.push({ ...(await inline.catch((error: unknown) => standIn(own, error))), field: own, kind: 'Values' });

    const [plain, late]: [ListedLayer[], ListedLayer[]] = [[], []];
    for (const [index, reference] of valuesFrom.entries()) {
      const place = { field: `${prefix}valuesFrom[${index}]`, kind: reference.kind };
      try {
        const { source } = await loadSource(scope, reference, place.field);
        if (!source) continue;
        const found = await knownLayersIn(source, reference, place.field);
        (holdsTemplates(source) ? late : plain).push(...found.map((layer) => ({ ...layer, ...place })));
      } catch (error) {
        // An unreadable source may be marked as a template, so it is listed with the templated ones.
        late.push({ ...standIn(`${reference.kind} ${keyOf(reference)}`, error), ...place });
      }
    }
    layers.push(...plain, ...late);
  }
  return layers;
}

async function inlineLayerOf(origin: string, text: string, parsed: ChartIntent | undefined): Promise<Layer> {
  if (isTemplate(text)) return templateOf(origin, text);
  return { origin, values: parsed ? (parsed.request?.values ?? {}) : await valuesIn(origin, text) };
}

function knownLayersIn(source: KubeObject, reference: ValuesSource, field: string): Promise<Layer[]> {
  const known = sourceLayers.get(source) ?? new Map<string, Promise<Layer[]>>();
  const id = reference.valuesKey || reference.targetPath ? JSON.stringify([reference, field]) : '';
  const found = known.get(id) ?? layersIn(source, reference, field);
  sourceLayers.set(source, known.set(id, found));
  return found;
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
      return { origin, values: target ? { text } : await valuesIn(origin, text), secret, target };
    }),
  );
}
