import { BundleError, writeBundle, type ChartToBundle } from '@beachhead/charts';
import { codeOf } from '@beachhead/core';
import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import PQueue from 'p-queue';
import type { FileOptions } from '../manifests/file-options.ts';
import { openScratchPool } from '../manifests/scratch-pool.ts';
import type { HubSettings } from '../plan/overlay/fetched-charts.ts';
import { readProposal } from '../plan/overlay/proposal.ts';
import { warn } from '../status/layout.ts';
import { readCaFile } from './logins/ca-file.ts';
import { ChartDownloads } from './chart-downloads.ts';
import { neededCharts, userOf, type NeededChart, type Needs } from './needed-charts.ts';
import { offlineHub } from './offline-hub.ts';
import { countText, tell } from './progress.ts';
import { objectImages, renderedImages, type Capabilities } from './images/rendered-images.ts';
import { ReleaseVariants } from './release-variants.ts';
import { UserLogins } from './logins/user-logins.ts';

export interface CreateOptions extends FileOptions, HubSettings, Capabilities {
  output: string;
  namespace: string;
  caFile?: string;
  skipUnpackaged?: boolean;
}

/** Writes nothing unless every chart that the files need is at hand. */
export async function createBundle(options: CreateOptions): Promise<void> {
  await checkTarget(options.output);
  const hub = await offlineHub(await readProposal(options.filename, options.recursive), options.namespace);
  const { signal } = new AbortController();
  const logins = new UserLogins((message) => warn([message]));
  const downloads = new ChartDownloads(logins, await readCaFile(options.caFile), signal);
  const { pool, directory } = await openScratchPool('bundle', options);

  const variants = new ReleaseVariants(hub, pool, options.namespace);
  const needs = await neededCharts({ hub, variants, downloads, directory, signal }, options);
  checkNeeds(needs, options);

  const withImages = async (need: NeededChart): Promise<ChartToBundle> => {
    const { name, version, origin, archive } = need.chart;
    const values = need.release
      ? await variants.valuesOf(need.release)
      : { sets: [{ values: need.local?.spec.values ?? {} }], caveats: [] };
    const { images, caveats } = await renderedImages({ ...options, pool, signal }, need, values);
    const use = userOf(need) ? `as ${userOf(need)}` : 'with its default values';
    tell(`Rendered ${name} ${version} ${use}: ${countText(new Set(images).size, 'image')}`);
    warn(
      caveats.map(
        ({ text, cause }) => `images of ${name} ${version} may be missing: ${text}${cause ? `: ${cause}` : '.'}`,
      ),
    );
    return { name, version, archive, origins: [origin], images, caveats: caveats.map(({ text }) => text) };
  };
  const queue = new PQueue({ concurrency: availableParallelism() });
  const charts = await queue.addAll(needs.charts.map((need) => () => withImages(need)));

  const objects = { images: [] as string[], caveats: [] as string[] };
  for (const release of needs.objects) {
    const { images, caveats } = await objectImages({ pool, signal }, await variants.valuesOf(release));
    tell(`Read ${release.title}: ${countText(new Set(images).size, 'image')}`);
    warn(caveats.map(({ text, cause }) => `images may be missing: ${text}${cause ? `: ${cause}` : '.'}`));
    objects.images.push(...images);
    objects.caveats.push(...caveats.map(({ text }) => text));
  }
  await writeBundle(options.output, charts, objects);
}

function checkNeeds(
  { charts, problems, unpackaged, unused }: Needs,
  { skipUnpackaged, filename }: CreateOptions,
): void {
  warn(unused.map((title) => `no template or HelmChart in the files takes a chart from ${title}.`));
  if (skipUnpackaged) warn(unpackaged.map((chart) => `${chart}, and is left out.`));
  const fix =
    'which a bundle cannot hold. Publish it with "helm package" and "helm push" and name a HelmRepository, or add ' +
    '--skip-unpackaged if the site has that source itself.';
  const all = new Set([...problems, ...(skipUnpackaged ? [] : unpackaged.map((chart) => `${chart}, ${fix}`))]);
  if (all.size > 0) throw new BundleError('no bundle was written, since it would lack charts:', [...all]);
  if (charts.length === 0) {
    const kinds = 'ServiceTemplates, HelmCharts, HelmChartProxies or profiles';
    throw new Error(`nothing in ${filename.join(', ')} names a chart to bundle. Add the files with your ${kinds}.`);
  }
}

/** Before the downloads, which may take minutes. */
async function checkTarget(path: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (path === '-' || existing?.isFile() === false)
    throw new Error(`${path} is not a file. Give -o the bundle's file name.`);
  await access(dirname(path), constants.W_OK).catch((error: unknown) => {
    const cause = codeOf(error) === 'ENOENT' ? 'does not exist' : 'cannot be written to';
    throw new Error(`the folder ${dirname(path)} ${cause}. Correct -o.`, { cause: error });
  });
}
