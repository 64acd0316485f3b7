import { isDeepStrictEqual } from 'node:util';
import {
  asFailure,
  defineController,
  fluxSourceKinds,
  HelmChart,
  HelmRepository,
  sourceSamples,
} from '@beachhead/core';
import { stateOf, usableArtifactOf } from '@beachhead/core';
import type { Artifact, Controller, Kind, Outcome, Pass, ServiceTemplate, StatusOf } from '@beachhead/core';
import {
  apiOf,
  chartStatusOf,
  checkTemplate,
  controllerNameIn,
  HMC,
  invalidBecause,
  type TemplateGroup,
} from '@beachhead/profiles';
import type { AnyTemplate, ChartFacts, Defaults } from '@beachhead/profiles';
import { Archives } from './archives.ts';

/** What the check of a template reads. */
export const TEMPLATE_INPUTS: readonly Kind[] = [HelmChart, HelmRepository, ...fluxSourceKinds];

const archives = new Archives();
const DOWNLOAD_RETRY = 10_000;

export function serviceTemplates(group: TemplateGroup): Controller {
  const { api = HMC, managedElsewhere } = group;
  return defineController<AnyTemplate>({
    for: api.template,
    name: controllerNameIn(api, api.template.kind),
    managedElsewhere,
    reads: TEMPLATE_INPUTS,
    backoff: { first: 250, longest: 30_000 },
    reconcile: (template, pass) => recheckTemplate(template, group, pass),
    onFailure: invalidBecause,
    measure: (cache) => sourceSamples(api.template, cache.list(api.template).filter(cache.selects)),
  });
}

/** Checks a template, and keeps what was found before if its archive cannot be read again just now. */
export async function recheckTemplate(
  template: AnyTemplate,
  defaults: Defaults,
  pass: Pass,
): Promise<Outcome<ServiceTemplate>> {
  let isKnown = false;
  const factsOf = (chart: HelmChart, artifact: Artifact): Promise<ChartFacts> => {
    isKnown = isValidWith(template, chartStatusOf(chart, artifact));
    return archives.open(chart, artifact, pass.signal);
  };
  try {
    return await checkTemplate(template, defaults, pass, { factsOf, artifactOf: usableArtifactOf });
  } catch (error) {
    // A restart empties the cache, and source-fetcher is often restarting too. The previous status is still true.
    const { remedy, message } = asFailure(error);
    if (remedy !== 'retry' || pass.signal.aborted || !isKnown) throw error;
    pass.log.warn('Keeping the status of a template whose archive cannot be read again', { error: message });
    const { ready } = stateOf(apiOf(template).template, template);
    return { ready: { message: ready?.message ?? '' }, again: DOWNLOAD_RETRY };
  }
}

function isValidWith({ metadata, status }: AnyTemplate, held: StatusOf<ServiceTemplate>): boolean {
  return (
    status?.valid === true &&
    status.observedGeneration === metadata.generation &&
    status.chartVersion === held.chartVersion &&
    isDeepStrictEqual(status.chartRef, held.chartRef)
  );
}
