import { mergeValues } from '@beachhead/charts';
import type { AnyObject } from '@beachhead/core';
import { findLive, isCrd, kindsDefinedBy, type Access } from '@beachhead/objects';
import { requestDigestOf, type ReleaseExtras, type ReleaseRequest } from '@beachhead/profiles';
import { readFile } from 'node:fs/promises';
import type { Helm } from '../helm/helm-pool.ts';
import { secretsIn } from '../helm/masking.ts';
import { deployedIn, nextOriginOf } from '../record/release-history.ts';
import type { Stamp } from '../record/release-labels.ts';
import type { ReleaseRecords } from '../record/release-records.ts';
import { objectsIn, type Payload } from '../record/revision.ts';
import type { ChartArchive, ReleaseValues } from '../release-source.ts';
import { checkSchema, crdsOf, unreadable } from './chart-contents.ts';
import { payloadOfObjects, plainObjectsOf, postRenderShared, versionOfObjects } from './render-objects.ts';
import { renderShared } from './shared-render.ts';
import { sharedWork, type Sharer } from './shared-work.ts';

/** What it takes to render for one release of one cluster. */
export interface RenderContext extends Access, Sharer {
  records: ReleaseRecords;
  helm: Helm;
  kubeVersion?: string;
}

/** The next revision of a release, of which nothing has been written yet. */
export interface NextRevision {
  payload: Payload;
  /** The objects of the chart's crds/ folders. */
  crds: AnyObject[];
  /** The texts to mask in messages. */
  secrets: string[];
  /** None of its values came from a Secret. */
  plain: boolean;
  /** The values were not validated against the parts of the schema that lie outside the chart. */
  externalSchema: boolean;
  /** The indexes of the patches that found no object. */
  unmatched: number[];
}

export type RevisionRequest = ReleaseRequest & ReleaseValues;

/** The record of the revision that runs, if there is to be an upgrade. */
type Stored = { payload: Payload; plain: boolean } | undefined;

/**
 * Renders what the release's next install or upgrade would be, as if the chart's CRDs were in. It writes nothing
 * itself. `settleCrds` is given those of crds/, and returns each as the cluster has it, or would once it was created.
 * By default it only reads them.
 */
export async function renderRevision(
  request: RevisionRequest,
  chart: ChartArchive,
  context: RenderContext,
  settleCrds: (crds: AnyObject[]) => Promise<AnyObject[]> = (crds) =>
    Promise.all(crds.map(async (crd) => (await findLive(context, crd))?.live ?? crd)),
): Promise<NextRevision> {
  const { records } = context;
  const current =
    nextOriginOf(records.history) === 'upgrade' ? (deployedIn(records.history) ?? records.latest) : undefined;
  const stored = current && { payload: await records.payloadOf(current), plain: current.marks.has('plain') };
  const { payload, ...facts } = request.extras?.manifest
    ? await ofObjects(request, request.extras, context)
    : await ofChart(request, { chart, stored }, context, settleCrds);
  const info = { ...payload.info, first_deployed: stored?.payload.info.first_deployed ?? payload.info.first_deployed };
  const method = request.options.force ? 'csa' : 'ssa';
  return { ...facts, payload: { ...payload, info, version: records.nextRevision, apply_method: method } };
}

async function ofObjects(
  request: ReleaseRequest,
  extras: ReleaseExtras,
  context: RenderContext,
): Promise<NextRevision> {
  const { objects, ...facts } = await plainObjectsOf(extras, context);
  return {
    ...facts,
    payload: await payloadOfObjects(request, extras, objects),
    crds: [],
    plain: true,
    externalSchema: false,
  };
}

async function ofChart(
  request: RevisionRequest,
  { chart, stored }: { chart: ChartArchive; stored: Stored },
  context: RenderContext,
  settleCrds: (crds: AnyObject[]) => Promise<AnyObject[]>,
): Promise<NextRevision> {
  const { releaseName, releaseNamespace, values, secretPaths = [], options, extras } = request;
  const latest = stored && context.records.latest;
  const reused =
    options.previousValues && stored ? { chart: stored.payload.chart, config: stored.payload.config } : undefined;
  const reusedIsPlain = !reused || stored?.plain === true;
  const secrets = [...secretsIn(values, secretPaths), ...secretsIn(reused?.config, reusedIsPlain ? [] : 'unknown')];

  const bytes = { digest: chart.digest, read: () => readFile(chart.path) };
  const effective = mergeValues(reused?.config ?? {}, values);
  const { skipSchemaValidation, skipCrds } = options;
  const asked = ['contents', chart.digest, effective, skipSchemaValidation, skipCrds, context.kubeVersion];
  const { schemas, crdText } = await sharedWork(context, asked, async () => ({
    schemas: skipSchemaValidation ? undefined : await checkSchema(bytes, effective),
    crdText: skipCrds ? '' : await crdsOf(bytes, effective, context),
  }));
  const crds = await objectsIn(crdText).catch((error: unknown) => {
    throw unreadable("the chart's crds/", error);
  });
  const settled = await settleCrds(crds.filter(isCrd));

  const { payload, lookups } = await renderShared(context, {
    ...{ releaseName, releaseNamespace, chart, values, secrets },
    previous: latest && { version: latest.revision, ...reused },
    previousValues: options.previousValues,
    promised: (options.upgradeCrds ? crds : settled).flatMap(kindsDefinedBy),
    checkSchema: schemas === 'local',
    subchartNotes: options.subchartNotes,
  });
  const hidden = [...secrets, ...lookups.secrets, ...(extras?.secrets ?? [])];
  const { unmatched = [], ...patched } = extras
    ? await postRenderShared({ manifest: payload.manifest, hooks: payload.hooks ?? [] }, extras, hidden, context)
    : {};
  return {
    payload: { ...payload, ...patched },
    crds,
    unmatched,
    secrets: hidden,
    plain: secretPaths.length === 0 && reusedIsPlain,
    externalSchema: schemas === 'external',
  };
}

/** The stamp of a revision that answers a request. Two with the same `input` would be the same revision. */
export function stampFor(request: RevisionRequest, archive: ChartArchive): Stamp {
  const { extras } = request;
  const chart = { ...request.chart, digest: extras?.manifest ? 'objects' : archive.digest };
  return {
    request: request.digest,
    input: requestDigestOf({ ...request, chart, valuesDigest: extras?.digest ?? request.valuesDigest }),
    chartVersion: extras?.manifest ? versionOfObjects(extras) : archive.version,
  };
}
