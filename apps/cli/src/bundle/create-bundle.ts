import { BundleError, writeBundle, type ChartToBundle } from '@beachhead/charts';
import { codeOf } from '@beachhead/core';
import { withScratchPool, type HubOverlay, type HubSettings, type Scratch } from '@beachhead/fleet';
import { TemplateRenderer } from '@beachhead/releases';
import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import PQueue from 'p-queue';
import { interruptible } from '../interruption.ts';
import type { FileOptions } from '../manifests/manifest-files.ts';
import { readProposal } from '../plan/read-proposal.ts';
import { warn } from '../status/layout.ts';
import { ChartDownloads } from './chart-downloads.ts';
import { neededCharts, userOf, type NeededChart } from './needed-charts.ts';
import { offlineHub } from './offline-hub.ts';
import { countText, tell } from './progress.ts';
import { ReleaseVariants } from './release-variants.ts';
import { objectImages, renderedImages, type Capabilities } from './rendered-images.ts';
import { NeededSources } from './sources/needed-sources.ts';
import { readCaFile, UserLogins } from './user-logins.ts';

export interface CreateOptions extends FileOptions, HubSettings, Capabilities {
  output: string;
  namespace: string;
  caFile?: string;
  skipUnpackaged?: boolean;
}

/** Writes nothing unless every chart and source that the files need has been downloaded. */
export async function createBundle(options: CreateOptions): Promise<void> {
  await checkTarget(options.output);
  const hub = await offlineHub(await readProposal(options.filename, options.recursive), options.namespace);
  await interruptible((signal) =>
    withScratchPool('bundle', options, signal, (scratch) => bundleFrom(hub, options, scratch)),
  );
}

async function bundleFrom(
  hub: HubOverlay,
  options: CreateOptions,
  { pool, directory, signal }: Scratch,
): Promise<void> {
  await pool.checkVersion(signal);
  const logins = new UserLogins((message) => warn([message]));
  const ca = await readCaFile(options.caFile);
  const access = { hub, downloads: new ChartDownloads(logins, ca, signal), logins, ca, signal };

  const sources = new NeededSources(access, options.skipUnpackaged);
  const variants = new ReleaseVariants(hub, sources, new TemplateRenderer(pool, signal), options.namespace);
  const needs = await neededCharts({ ...access, variants, sources, directory }, options);
  warn(needs.warnings);
  if (needs.problems.length > 0) {
    throw new BundleError('no bundle was written, since it would lack charts:', [...new Set(needs.problems)]);
  }
  if (needs.charts.length + sources.downloaded.length === 0) {
    const kinds = 'ServiceTemplates, HelmCharts, HelmChartProxies or profiles';
    const files = options.filename.join(', ');
    throw new Error(`nothing in ${files} names a chart to bundle. Add the files with your ${kinds}.`);
  }

  const charts: ChartToBundle[] = needs.dependencies.map((one) => ({ ...one, origins: [one.origin] }));
  const bundled = sources.downloaded.map((source) => source.bundled);
  const addWithImages = async (need: NeededChart): Promise<void> => {
    const { name, version, from, checks } = need.chart;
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
    const lists = { images, caveats: caveats.map(({ text }) => text) };
    if ('bundled' in from) bundled.push({ ...from.bundled, ...lists });
    else charts.push({ ...from, origins: [from.origin], checks, ...lists });
  };
  const queue = new PQueue({ concurrency: availableParallelism() });
  await queue.addAll(needs.charts.map((need) => () => addWithImages(need)));

  const objects = { images: [] as string[], caveats: [] as string[] };
  for (const { title, values } of needs.objects) {
    const { images, caveats } = await objectImages({ pool, signal }, values);
    tell(`Read ${title}: ${countText(new Set(images).size, 'image')}`);
    warn(caveats.map(({ text, cause }) => `images may be missing: ${text}${cause ? `: ${cause}` : '.'}`));
    objects.images.push(...images);
    objects.caveats.push(...caveats.map(({ text }) => text));
  }
  await writeBundle(options.output, charts, objects, bundled);
}

/** Checks the output path before the downloads, which may take minutes. */
async function checkTarget(path: string): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (path === '-' || existing?.isFile() === false)
    throw new Error(`${path} is not a file. Give -o the bundle's file name.`);
  await access(dirname(path), constants.W_OK).catch((error: unknown) => {
    const cause = codeOf(error) === 'ENOENT' ? 'does not exist' : 'cannot be written to';
    throw new Error(`the folder ${dirname(path)} ${cause}. Correct -o.`, { cause: error });
  });
}
