import type { ValuesReader } from '@beachhead/charts';
import { stall, type EntrySettings, type ServiceEntry, type ValuesSource } from '@beachhead/core';
import { patchesFailureOf } from '../../intent/refusals.ts';
import { stepsOfTargetPath } from '../../intent/target-path.ts';
import { overrideFaultOf } from '../../profile/entry-settings.ts';
import { valuesText } from './values-text.ts';

/** A service's values and patches, and how they differ from cluster to cluster. All values are text. */
export interface ServiceLayers extends Pick<
  EntrySettings,
  'valuesFrom' | 'patches' | 'overrides' | 'disable' | 'keep'
> {
  values?: string;
}

type Layer = Pick<ServiceEntry, 'values' | 'valuesFrom' | 'patches'>;

/** Stalls on a mistake in any of them, and names its field. */
export function serviceLayersOf(entry: ServiceEntry, field: string, reader: ValuesReader): ServiceLayers {
  const checked = ({ values, valuesFrom, patches }: Layer, parent: string): ServiceLayers => {
    const failure = patchesFailureOf(patches, parent);
    if (failure) throw failure;
    valuesFrom?.forEach(({ targetPath }, index) => {
      if (targetPath) stepsOfTargetPath(targetPath, `${parent}.valuesFrom[${index}]`);
    });
    return { values: valuesText(values, `${parent}.values`, reader), valuesFrom, ...(patches?.length && { patches }) };
  };
  const overrides = entry.overrides?.map((override, index) => {
    const parent = `${field}.overrides[${index}]`;
    const fault = overrideFaultOf(override, parent);
    if (fault) throw stall('InvalidService', fault);
    return { ...override, ...checked(override, parent) };
  });
  return { ...checked(entry, field), ...(overrides?.length && { overrides }), ...(entry.disable && { disable: true }) };
}

/** Whether the sources use fields that a profile's own `valuesFrom` lacks. */
export function picksKeys(sources: readonly ValuesSource[] = []): boolean {
  return sources.some(({ valuesKey, targetPath }) => valuesKey || targetPath);
}

/** The service's settings that a profile has no field for, if it uses any. */
export function settingsFor({
  valuesFrom,
  patches,
  overrides,
  disable,
  keep,
}: ServiceLayers): EntrySettings | undefined {
  const settings = { valuesFrom: picksKeys(valuesFrom) ? valuesFrom : undefined, patches, overrides, disable, keep };
  return Object.values(settings).some(Boolean) ? settings : undefined;
}
