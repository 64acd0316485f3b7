import { outlineOf, type Values } from '@beachhead/charts';
import { hashOf } from '@beachhead/core';
import { errorLineOf, type HelmPool, maskOf, secretsIn } from '@beachhead/releases';
import { imagesIn } from './images.ts';
import { userOf, type NeededChart } from '../needed-charts.ts';
import type { Caveat, ValueSets } from './release-values.ts';

/** What a chart learns of a cluster through `.Capabilities`. */
export interface Capabilities {
  kubeVersion?: string;
  apiVersions?: string[];
}

interface Renderer extends Capabilities {
  pool: HelmPool;
  signal: AbortSignal;
}

const TIMEOUT = 120_000;

/** The images of one use of a chart, hooks and tests included. A chart that does not render is a caveat, not an error. */
export async function renderedImages(
  renderer: Renderer,
  need: NeededChart,
  { sets, caveats: known }: ValueSets,
): Promise<{ images: string[]; caveats: Caveat[] }> {
  const images: string[] = [];
  const caveats = [...known];
  for (const values of new Map(sets.map((set) => [hashOf(set), set])).values()) {
    let rendering = await render(renderer, need, values);
    if ('cause' in rendering && userOf(need) && Object.keys(values).length > 0) {
      caveats.push({
        text: `it does not render with the values of ${userOf(need)}, so they were not applied`,
        ...rendering,
      });
      rendering = await render(renderer, need, {});
    }
    if ('cause' in rendering) caveats.push({ text: 'it does not render with its default values', ...rendering });
    else images.push(...rendering.images);
  }
  return { images, caveats };
}

async function render(
  { pool, signal, kubeVersion, apiVersions = [] }: Renderer,
  { chart, release, local }: NeededChart,
  values: Values,
): Promise<{ images: string[] } | { cause: string }> {
  const { name = 'release', namespace = 'default' } = local?.metadata ?? {};
  const { releaseName = name, releaseNamespace = namespace, request } = release?.intent ?? {};
  // Helm would follow a schema's $ref to any URL or local file.
  const unchecked = request?.options.skipSchemaValidation || (await outlineOf(chart.built)).schemas === 'external';
  const flags = [
    `--namespace=${releaseNamespace}`,
    '--values=-',
    // chart-operator runs none.
    ...(local ? ['--no-hooks'] : []),
    ...(unchecked ? ['--skip-schema-validation'] : []),
    ...(kubeVersion ? [`--kube-version=${kubeVersion}`] : []),
    ...apiVersions.map((version) => `--api-versions=${version}`),
  ];
  const call = { files: { 'chart.tgz': chart.built }, stdin: JSON.stringify(values), timeout: TIMEOUT };
  const run = (...more: string[]): ReturnType<HelmPool['template']> =>
    pool.template({ ...call, args: [...flags, ...more, '--', releaseName, './chart.tgz'] }, signal);

  const install = await run();
  if (!install.succeeded) return { cause: `${errorLineOf(maskOf(secretsIn(values, 'unknown'))(install.stderr))}.` };
  // Some Jobs exist only in an upgrade. Many charts refuse one without the Secrets of a live release, which is no fault.
  const upgrade = await run('--is-upgrade');
  const outputs = new Set([install, upgrade].filter(({ succeeded }) => succeeded).map(({ stdout }) => stdout));
  return { images: [...outputs].flatMap(imagesIn) };
}
