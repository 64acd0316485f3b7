import { outlineOf } from '@beachhead/charts';
import { hashOf, messageOf } from '@beachhead/core';
import { mapImages } from '@beachhead/objects';
import { errorLineOf, type HelmPool, maskOf, postRender, type ReleaseValues, secretsIn } from '@beachhead/releases';
import { parseAllDocuments } from 'yaml';
import { userOf, type NeededChart } from './needed-charts.ts';
import type { Caveat, ValueSets } from './release-variants.ts';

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

/** The images of one use of a chart, hooks and tests included. A failed render is a caveat, not an error. */
export async function renderedImages(
  renderer: Renderer,
  need: NeededChart,
  { sets, caveats: known }: ValueSets,
): Promise<{ images: string[]; caveats: Caveat[] }> {
  const images: string[] = [];
  const caveats = [...known];
  for (const set of new Map(sets.map((one) => [hashOf(one), one])).values()) {
    let rendering = await render(renderer, need, set);
    if ('cause' in rendering && userOf(need) && (Object.keys(set.values).length > 0 || set.extras)) {
      caveats.push({
        text: `it does not render with the values of ${userOf(need)}, so they were not applied`,
        ...rendering,
      });
      rendering = await render(renderer, need, { values: {} });
    }
    if ('cause' in rendering) caveats.push({ text: 'it does not render with its default values', ...rendering });
    else images.push(...rendering.images);
  }
  return { images, caveats };
}

async function render(
  { pool, signal, kubeVersion, apiVersions = [] }: Renderer,
  { chart, release, local }: NeededChart,
  { values, extras }: ReleaseValues,
): Promise<{ images: string[] } | { cause: string }> {
  const { name = 'release', namespace = 'default' } = local?.metadata ?? {};
  const { releaseName = name, releaseNamespace = namespace, request } = release?.intent ?? {};
  // Helm would follow a schema's $ref to any URL or local file.
  const unchecked = request?.options.skipSchemaValidation || (await outlineOf(chart.built)).schemas === 'external';
  const flags = [
    `--namespace=${releaseNamespace}`,
    '--values=-',
    // chart-operator runs no hooks.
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
  // Some Jobs exist only in an upgrade. A failure is ignored: many charts need a live release's Secrets to upgrade.
  const upgrade = await run('--is-upgrade');
  const outputs = new Set([install, upgrade].filter(({ succeeded }) => succeeded).map(({ stdout }) => stdout));
  return patchedImages({ pool, signal }, [...outputs], extras);
}

/** The images of a release of plain objects. */
export async function objectImages(
  renderer: Renderer,
  { sets, caveats }: ValueSets,
): Promise<{ images: string[]; caveats: Caveat[] }> {
  const found = await Promise.all(
    sets.map(({ extras }) => patchedImages(renderer, [extras?.manifest?.text ?? ''], extras)),
  );
  return {
    images: found.flatMap((one) => ('images' in one ? one.images : [])),
    caveats: [
      ...caveats,
      ...found.flatMap((one) => ('cause' in one ? { text: 'a patch could not be applied', ...one } : [])),
    ],
  };
}

/** The images after patches, which may add or replace some. Mirrors are not applied: the list is used to fill them. */
async function patchedImages(
  renderer: Renderer,
  manifests: readonly string[],
  extras: ReleaseValues['extras'],
): Promise<{ images: string[] } | { cause: string }> {
  if (!extras?.patches) return { images: manifests.flatMap(imagesIn) };
  const tools = { ...renderer, mask: maskOf(extras.secrets ?? []) };
  try {
    const patched = await Promise.all(
      manifests.map((manifest) => postRender({ manifest }, { ...extras, mirrors: undefined }, tools)),
    );
    return { images: patched.flatMap(({ manifest = '' }) => imagesIn(manifest)) };
  } catch (error) {
    return { cause: messageOf(error) };
  }
}

/** The images in what `helm template` printed. */
export function imagesIn(manifest: string): string[] {
  const documents = parseAllDocuments(manifest, {
    schema: 'failsafe',
    merge: true,
    uniqueKeys: false,
    logLevel: 'silent',
  });
  const images = new Set<string>();
  for (const document of documents)
    mapImages(document.toJS({ maxAliasCount: 10_000 }), (image) => images.add(image) && image);
  return [...images].sort();
}
