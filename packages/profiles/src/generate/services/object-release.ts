import { parseValues } from '@beachhead/charts';
import { stall, titleOf, type KustomizationRef } from '@beachhead/core';
import { objectEntryFor } from '../../order/intent/profile-entries.ts';
import type { AnyTemplate } from '../service-apis.ts';
import { sourceOfTemplate } from '../templates/template-source.ts';
import { optionsOf } from './chart-entry-for.ts';
import { resolvedIn } from './chart-source.ts';
import type { Release } from './releases.ts';
import { picksKeys, settingsFor } from './service-layers.ts';
import type { Service } from './service.ts';

/** The entry for a service whose template is `resources` or `kustomize`. Stalls on what only a chart could use. */
export function objectReleaseFor(service: Service, template: AnyTemplate): Release {
  resolvedIn(template, 'sourceStatus');
  const { feature, ref: source } = sourceOfTemplate(template);
  const { field, values, valuesFrom, overrides = [], placed, releaseNamespace } = service;
  const unusable = (name: string, fix: string): Error =>
    stall('InvalidService', `${field}.${name} has no meaning for ${titleOf(template)}, which is no chart. ${fix}`);

  if (service.uninstall) throw unusable('helmAction', 'Remove the service to remove its objects.');
  const options = optionsOf(service);
  if (options.skipCRDs) throw unusable('options.skipCRDs', 'Remove it, or delete the CRDs with a patch.');
  for (const [index, layer] of [service, ...overrides].entries()) {
    const parent = index === 0 ? '' : `overrides[${index - 1}].`;
    const given = layer.values ? 'values' : layer.valuesFrom?.length && 'valuesFrom';
    if (given && feature === 'Resources') throw unusable(parent + given, 'Remove it, or use patches.');
    if (picksKeys(layer.valuesFrom)) {
      throw unusable(`${parent}valuesFrom with valuesKey or targetPath`, 'Give each variable a key of its own name.');
    }
    variablesIn(layer.values as string | undefined, `${field}.${parent}values`);
  }

  const ref: KustomizationRef = {
    ...source,
    ...(feature === 'Kustomize' && placed && { targetNamespace: releaseNamespace }),
    ...(values && { values: variablesIn(values, field) }),
    ...(valuesFrom?.length && { valuesFrom }),
    ...(options.installOptions?.createNamespace === false && { skipNamespaceCreation: true }),
  };
  const settings = { ...settingsFor(service), options };
  return { entry: objectEntryFor(service, ref, settings), objects: { feature, ref }, settings };
}

/** A service's values as a kustomization's variables, each of which may be a template. */
export function variablesIn(values: string | undefined, field: string): Record<string, string> {
  const fault = stall(
    'InvalidValues',
    `${field} must map each variable of the kustomization to text. Write it so, with quotes around any template.`,
  );
  let entries: [string, unknown][];
  try {
    entries = Object.entries(parseValues(values ?? ''));
  } catch {
    throw fault;
  }
  if (entries.some(([, value]) => typeof value === 'object')) throw fault;
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}
