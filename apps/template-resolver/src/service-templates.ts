import { isDeepStrictEqual } from 'node:util';
import {
  asFailure,
  defineController,
  fluxSourceKinds,
  HelmChart,
  HelmRepository,
  sourceSamples,
} from '@beachhead/core';
import { readyArtifactOf, stateOf } from '@beachhead/core';
import type { Controller, Failure, Kind, Outcome, Pass, ServiceTemplate, StatusOf } from '@beachhead/core';
import { apiOf, controllerNameIn, HMC, templateFailureOf, usesHelmChart } from '@beachhead/profiles';
import type { AnyTemplate, Defaults } from '@beachhead/profiles';
import { Archives } from './archives.ts';
import { describeTemplate } from './describe-template.ts';
import { dropFormerSources } from './own-sources.ts';
import { resolveChart } from './resolve-chart.ts';
import { checkSource } from './resolve-source.ts';
import type { TemplateGroup } from './template-group.ts';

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
    reconcile: (template, pass) => checkTemplate(template, group, pass),
    onFailure: invalidBecause,
    measure: (cache) => sourceSamples(api.template, cache.list(api.template).filter(cache.selects)),
  });
}

export async function checkTemplate(
  template: AnyTemplate,
  defaults: Defaults,
  pass: Pass,
): Promise<Outcome<ServiceTemplate>> {
  const failure = templateFailureOf(template);
  if (failure) throw failure;
  if (!usesHelmChart(template)) return checkSource(template, defaults, pass);
  const chart = await resolveChart(template, defaults, pass);
  await dropFormerSources(template, chart, pass.hub);
  const artifact = readyArtifactOf(chart);
  const { name, namespace } = chart.metadata;
  const held = { chartRef: { kind: 'HelmChart', name, namespace }, chartVersion: artifact.revision } as const;
  try {
    const facts = await archives.open(chart, artifact, pass.signal);
    return {
      status: {
        ...describeTemplate(template, facts),
        valid: true,
        validationError: undefined,
        sourceStatus: undefined,
        ...held,
      },
      ready: { message: `chart ${facts.metadata.name} ${artifact.revision} is ready` },
    };
  } catch (error) {
    // A restart forgets every archive, and source-fetcher is often restarting too. What was found before still holds.
    const { remedy, message } = asFailure(error);
    if (remedy !== 'retry' || pass.signal.aborted || !isValidWith(template, held)) throw error;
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

/** Upstream's CRD prunes conditions, so these fields alone must tell a failure from work under way. */
export function invalidBecause(failure: Failure): Outcome<ServiceTemplate> {
  return {
    status: {
      valid: false,
      validationError: failure.progressing ? undefined : failure.message,
      chartRef: undefined,
      sourceStatus: undefined,
      chartVersion: undefined,
      description: undefined,
      config: undefined,
      k8sConstraint: undefined,
      providers: undefined,
    },
    failure,
  };
}
