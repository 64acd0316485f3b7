import { mergeValues } from '@beachhead/charts';
import type { AnyObject } from '@beachhead/core';
import { type Access, isCrd, kindsDefinedBy } from '@beachhead/objects';
import type { ReleaseRequest } from '@beachhead/profiles';
import { readFile } from 'node:fs/promises';
import type { ChartArchive } from '../charts/release-source.ts';
import type { Helm, HelmPool } from '../helm/helm-pool.ts';
import { deployedIn, nextOriginOf } from '../record/release-history.ts';
import type { ReleaseRecords } from '../record/release-records.ts';
import { objectsIn, type Payload } from '../record/revision.ts';
import { checkSchema, crdsOf, unreadable } from './chart-contents.ts';
import { secretsIn } from './masking.ts';
import { renderRelease } from './render.ts';

/** What it takes to render for one release of one cluster. */
export interface RenderContext extends Access {
  records: ReleaseRecords;
  pool: HelmPool;
  helm: Helm;
  kubeVersion?: string;
}

/** The next revision of a release, of which nothing has been written yet. */
export interface NextRevision {
  payload: Payload;
  /** The objects of the chart's crds/ folders. */
  crds: AnyObject[];
  /** What no message may repeat. */
  secrets: string[];
  /** None of its values came from a Secret. */
  plain: boolean;
  /** The values were not held to the parts of the schema that lie outside the chart. */
  externalSchema: boolean;
}

/**
 * Renders what the release's next install or upgrade would be, as if the chart's CRDs were in. It writes nothing
 * itself. `settleCrds` is given those of crds/, and returns each as the cluster has it, or would once it was created.
 */
export async function renderRevision(
  request: Omit<ReleaseRequest, 'chart'>,
  chart: ChartArchive,
  context: RenderContext,
  settleCrds: (crds: AnyObject[]) => Promise<AnyObject[]>,
): Promise<NextRevision> {
  const { releaseName, releaseNamespace, values, secretPaths = [], options } = request;
  const { records } = context;
  const latest = nextOriginOf(records.history) === 'upgrade' ? records.latest : undefined;
  const current = latest && (deployedIn(records.history) ?? latest);
  const stored = current && (await records.payloadOf(current));
  const reused = options.previousValues && stored ? { chart: stored.chart, config: stored.config } : undefined;
  const reusedIsPlain = !reused || current?.marks.has('plain') === true;
  const secrets = [...secretsIn(values, secretPaths), ...secretsIn(reused?.config, reusedIsPlain ? [] : 'unknown')];

  const bytes = { digest: chart.digest, read: () => readFile(chart.path) };
  const effective = mergeValues(reused?.config ?? {}, values);
  const schemas = options.skipSchemaValidation ? undefined : await checkSchema(bytes, effective);
  const crds = options.skipCrds
    ? []
    : await objectsIn(await crdsOf(bytes, effective, context)).catch((error: unknown) => {
        throw unreadable("the chart's crds/", error);
      });
  const settled = await settleCrds(crds.filter(isCrd));

  const { payload, lookups } = await renderRelease(context.helm, context, {
    ...{ releaseName, releaseNamespace, chart, values, secrets },
    previous: latest && { version: latest.revision, ...reused },
    previousValues: options.previousValues,
    promised: (options.upgradeCrds ? crds : settled).flatMap(kindsDefinedBy),
    checkSchema: schemas === 'local',
    subchartNotes: options.subchartNotes,
  });
  const info = { ...payload.info, first_deployed: stored?.info.first_deployed ?? payload.info.first_deployed };
  return {
    payload: { ...payload, info, version: records.nextRevision, apply_method: options.force ? 'csa' : 'ssa' },
    crds,
    secrets: [...secrets, ...lookups.secrets],
    plain: secretPaths.length === 0 && reusedIsPlain,
    externalSchema: schemas === 'external',
  };
}
