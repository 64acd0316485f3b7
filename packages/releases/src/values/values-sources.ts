import { ConfigMap, keyOf, messageOf, retry, Secret, secretData, stall, type ChartEntry } from '@beachhead/core';
import { isTemplate, type ChartIntent } from '@beachhead/profiles';
import type { HubReader } from './hub-reader.ts';
import { templateLayer, valuesIn, type Layer } from './values-layer.ts';

const SECRET_TYPE = 'addons.projectsveltos.io/cluster-profile';
const TEMPLATE_ANNOTATION = 'projectsveltos.io/template';

type Reference = NonNullable<ChartEntry['valuesFrom']>[number];
type Source = ConfigMap | Secret;

/** `secret` is set on a layer that a Secret holds. */
export type SourceLayer = Layer & { secret?: boolean };

export interface Reach {
  clusterNamespace: string;
  /** The only namespace that the profile may read, if it is confined. */
  confinement: string | undefined;
}

// A text is read once, not once for each cluster.
const inlineLayers = new WeakMap<ChartIntent, SourceLayer>();
const sourceLayers = new WeakMap<Source, Promise<SourceLayer[]>>();

/** An entry's layers, weakest first: its own values, its plain sources, then those that are marked as templates. `lacking` is the first optional source that does not exist. */
export async function layersOf(
  hub: HubReader,
  chart: ChartIntent,
  reach: Reach,
): Promise<{ layers: SourceLayer[]; lacking?: string }> {
  let lacking: string | undefined;
  const plain: SourceLayer[] = [];
  const templated: SourceLayer[] = [];
  for (const [index, reference] of (chart.entry.valuesFrom ?? []).entries()) {
    const source = await sourceOf(hub, reference, `valuesFrom[${index}]`, reach);
    if (!source) {
      lacking ??= `${reference.kind} ${keyOf({ namespace: reference.namespace || reach.clusterNamespace, name: reference.name })}`;
      continue;
    }
    const layers = sourceLayers.get(source) ?? layersIn(source, reference.kind);
    sourceLayers.set(source, layers);
    (holdsTemplates(source) ? templated : plain).push(...(await layers));
  }
  return { layers: [inlineLayerOf(chart), ...plain, ...templated], lacking };
}

function inlineLayerOf(chart: ChartIntent): Layer {
  const { values = '' } = chart.entry;
  if (!isTemplate(values)) return { values: chart.request?.values ?? {} };
  const layer = inlineLayers.get(chart) ?? templateLayer('values', values, false);
  inlineLayers.set(chart, layer);
  return layer;
}

async function sourceOf(
  hub: HubReader,
  reference: Reference,
  field: string,
  reach: Reach,
): Promise<Source | undefined> {
  const { clusterNamespace, confinement } = reach;
  const name = { namespace: reference.namespace || clusterNamespace, name: reference.name };
  const subject = `${field} names ${reference.kind} ${keyOf(name)}`;
  if ((confinement ?? name.namespace) !== name.namespace) {
    throw stall('InvalidValuesSource', `${subject}, but only namespace ${confinement} is within reach. Move it there.`);
  }
  const loading = reference.kind === 'Secret' ? hub.load(Secret, name) : hub.load(ConfigMap, name);
  const source = await loading.catch((error: unknown) => {
    throw retry('ValuesSourceUnavailable', `${subject}, which cannot be read: ${messageOf(error)}`);
  });
  if (!source && !reference.optional) {
    throw stall('ValuesSourceNotFound', `${subject}, which does not exist. Create it, or set optional: true.`);
  }
  if (source && reference.kind === 'Secret' && (source as Secret).type !== SECRET_TYPE) {
    throw stall(
      'InvalidValuesSource',
      `${subject}, which is not marked for this use. Create it anew with type: ${SECRET_TYPE}.`,
    );
  }
  return source;
}

function layersIn(source: Source, kind: Reference['kind']): Promise<SourceLayer[]> {
  const secret = kind === 'Secret';
  const { data, binaryData } = source as ConfigMap;
  const texts = secret ? secretData(source) : { ...data, ...secretData({ ...source, data: binaryData }) };
  const sorted = Object.entries(texts).sort(([a], [b]) => (a < b ? -1 : 1));
  return Promise.all(
    sorted.map(async ([key, text]): Promise<SourceLayer> => {
      const origin = `key "${key}" of ${kind} ${keyOf(source.metadata)}`;
      if (holdsTemplates(source) && isTemplate(text)) return templateLayer(origin, text, secret);
      return { values: await valuesIn(origin, text), secret };
    }),
  );
}

function holdsTemplates({ metadata }: Source): boolean {
  return metadata.annotations?.[TEMPLATE_ANNOTATION] !== undefined;
}
