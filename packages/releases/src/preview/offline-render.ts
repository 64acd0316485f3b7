import type { AnyObject } from '@beachhead/core';
import { messageOf, retry } from '@beachhead/core';
import { readFile } from 'node:fs/promises';
import type { HelmPool } from '../helm/helm-pool.ts';
import { errorLineOf, flagsOf, RENDER_LIMITS, valuesInput } from '../helm/helm-process.ts';
import type { Mask } from '../helm/masking.ts';
import { postRender } from '../postrender/post-render.ts';
import { objectsIn } from '../record/revision.ts';
import type { ChartArchive } from '../release-source.ts';
import { checkSchema } from '../render/chart-contents.ts';
import type { RevisionRequest } from '../render/render-revision.ts';

interface OfflineContext {
  pool: HelmPool;
  signal: AbortSignal;
  kubeVersion?: string;
  /** What every message passes through. */
  mask: Mask;
}

/**
 * The objects, without hooks, that a request renders to without access to its cluster. Only values that break the
 * chart's schema stall it: any other failure may be for want of the cluster's API versions or of a `lookup`.
 */
export async function renderOffline(
  request: Pick<RevisionRequest, 'releaseName' | 'releaseNamespace' | 'options' | 'values' | 'extras'>,
  chart: ChartArchive,
  { pool, signal, kubeVersion, mask }: OfflineContext,
): Promise<AnyObject[]> {
  const { releaseName, releaseNamespace, options, values, extras } = request;
  if (!extras?.manifest && !options.skipSchemaValidation) {
    await checkSchema({ digest: chart.digest, read: () => readFile(chart.path) }, values);
  }
  const template = async (): Promise<string> => {
    const flags = flagsOf({
      namespace: releaseNamespace,
      values: '-',
      'no-hooks': true,
      'skip-schema-validation': true,
      'kube-version': kubeVersion,
    });
    const call = { args: [...flags, '--', releaseName, chart.path], stdin: valuesInput(values) };
    const exit = await pool.template({ ...call, timeout: RENDER_LIMITS.deadline }, signal);
    if (!exit.succeeded) throw new Error(errorLineOf(mask(exit.stderr)));
    return exit.stdout;
  };
  try {
    const manifest = extras?.manifest ? extras.manifest.text : await template();
    const patched =
      extras &&
      (await postRender({ manifest, hooks: extras.manifest ? undefined : [] }, extras, { pool, signal, mask }));
    return await objectsIn(patched?.manifest ?? manifest);
  } catch (error) {
    const cause = mask(messageOf(error)).replace(/\.$/, '');
    throw retry('PullMode', `the cluster is in pull mode, and the release does not render without it: ${cause}.`);
  }
}
