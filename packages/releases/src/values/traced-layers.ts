import type { Values } from '@beachhead/charts';
import { asFailure, type Failure } from '@beachhead/core';
import type { ChartIntent } from '@beachhead/profiles';
import type { BoundTemplates, TemplateScope } from '../inputs/template-scope.ts';
import { tokensOf } from '../templates/template-tokens.ts';
import { layerValuesOf, valuesByLayer } from './values-input.ts';
import type { ListedLayer } from './values-layer.ts';
import { layersOf } from './values-sources.ts';

/** One layer of a release's values, as it comes out on one cluster. It holds secrets as they are. */
export interface TracedLayer extends Pick<ListedLayer, 'origin' | 'field' | 'kind' | 'target' | 'fault'> {
  /** Empty, if it has a fault. */
  values: Values;
  /** Its text, if it is a template. */
  template?: string;
  /** The first function in the template whose result differs at each render, such as `randAlpha` or `now`. */
  randomCall?: string;
  /** The contents of the Secrets that its template could read. Undefined if there are none. */
  secrets?: string[];
}

const RANDOM = /^(rand\w+|gen[A-Z]\w+|uuidv4|now|ago|shuffle|bcrypt|htpasswd|encryptAES)$/;

/** The layers that `valuesInputOf` merges, weakest first. A fault in one layer does not hide the others. */
export async function tracedLayersOf(scope: TemplateScope, chart: ChartIntent): Promise<TracedLayer[]> {
  const layers = await layersOf(scope, chart, { tolerant: true });
  const templates = layers.filter((layer) => 'text' in layer);
  // The deployer gives all templates the same data. If some of it cannot be loaded, each gets only what it reads.
  const shared = templates.length > 0 ? await scope.bind(templates).catch(() => undefined) : undefined;
  const outcomes = await Promise.all(
    layers.map(async (layer): Promise<{ content?: Values; fault?: Failure; secrets?: string[] }> => {
      if ('values' in layer) return { content: layer.values, fault: layer.fault };
      let binding: BoundTemplates | undefined;
      try {
        binding = shared ?? (await scope.bind([layer]));
        return { content: await layerValuesOf(layer, binding.render), secrets: binding.secrets };
      } catch (error) {
        return { fault: asFailure(error), secrets: binding?.secrets };
      }
    }),
  );
  const byLayer = valuesByLayer(
    layers,
    outcomes.map(({ content }) => content),
  );
  return layers.map((layer, index) => {
    const { origin, field, kind, target } = layer;
    const { fault, secrets } = outcomes[index] ?? {};
    const template = 'text' in layer ? layer.text : undefined;
    const randomCall = tokensOf(template ?? '').find((token) => token.kind === 'word' && RANDOM.test(token.text))?.text;
    return { origin, field, kind, target, values: byLayer[index] ?? {}, template, randomCall, secrets, fault };
  });
}
