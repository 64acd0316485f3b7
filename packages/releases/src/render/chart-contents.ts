import { ChartError, checkValues, needsOutline, outlineOf, readChart } from '@beachhead/charts';
import type { ChartOutline, Values } from '@beachhead/charts';
import { isOverLimit, messageOf, offThread, stall } from '@beachhead/core';
import { LRUCache } from 'lru-cache';
import type { HelmPool } from '../helm/helm-pool.ts';
import { errorLineOf, flagsOf, RENDER_LIMITS, valuesInput } from '../helm/helm-process.ts';

/** A chart archive that is read only if need be. */
export interface ChartBytes {
  digest: string;
  read(): Promise<Uint8Array>;
}

interface Summary {
  schemas: ChartOutline['schemas'];
  hasCrds: boolean;
}

/**
 * By digest. For a chart with neither schemas nor crds/ no thread is started, which would take as long as helm does.
 */
const summaries = new LRUCache<string, Promise<Summary>>({ max: 1000 });

const outlineOffThread = offThread('outline-chart', outlineOf);

const checkOffThread = offThread('check-values', async (archive: Uint8Array, values: Values) => {
  try {
    await checkValues(await readChart(archive), values);
    return undefined;
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    // Whether a chart that cannot be read here is any good is for helm to say.
    return error.code === 'bad-values' ? error.message : undefined;
  }
});

/**
 * Stalls if the values break the chart's schema, as far as that lies within the chart. Returns whether the schemas are
 * absent, local or external.
 */
export async function checkSchema(chart: ChartBytes, values: Values): Promise<ChartOutline['schemas']> {
  const { schemas } = await summaryOf(chart);
  if (schemas === 'none') return schemas;
  const fault = await checkOffThread(await chart.read(), values).catch((error: unknown) => {
    if (!isOverLimit(error)) throw error;
    return `the values cannot be held to the chart's schema: ${messageOf(error)}`;
  });
  if (fault) throw stall('InvalidValues', `${fault}. Correct the values, or set options.skipSchemaValidation.`);
  return schemas;
}

/** The crds/ folders of a chart, and of those subcharts that the values enable, as one manifest. */
export async function crdsOf(
  chart: ChartBytes,
  values: Values,
  { pool, kubeVersion, signal }: { pool: HelmPool; kubeVersion?: string; signal: AbortSignal },
): Promise<string> {
  if (!(await summaryOf(chart)).hasCrds) return '';
  const { skeleton: files = {} } = await outlineOffThread(await chart.read());
  const paths = Object.keys(files).filter((path) => path.includes('/crds/'));
  const textOf = (path: string): string => `---\n# Source: ${path}\n${new TextDecoder().decode(files[path])}\n`;
  if (paths.every((path) => path.startsWith('chart/crds/'))) return paths.map(textOf).join('');

  // Without its templates, which may need the cluster, helm can still tell which subcharts a chart's values enable.
  const flags = flagsOf({ 'include-crds': true, values: '-', 'kube-version': kubeVersion });
  const call = { args: [...flags, '--', 'crds', './chart'], files, stdin: valuesInput(values) };
  const exit = await pool.template({ ...call, timeout: RENDER_LIMITS.deadline }, signal);
  if (exit.succeeded) return exit.stdout;
  // A chart that helm cannot load has no CRDs to install, and its render says why.
  if (!exit.exceeded && !exit.killed) return '';
  throw new Error(`the chart's CRDs cannot be listed: ${errorLineOf(exit.stderr)}.`);
}

/** Why a part of a chart's output cannot be parsed. */
export function unreadable(source: string, error: unknown): Error {
  const reason = isOverLimit(error) ? 'RenderTooLarge' : 'InvalidObject';
  return stall(reason, `${source}: ${messageOf(error)}. Correct the chart or its values.`);
}

function summaryOf(chart: ChartBytes): Promise<Summary> {
  const summarise = async (): Promise<Summary> => {
    const archive = await chart.read();
    if (!(await needsOutline(archive))) return { schemas: 'none', hasCrds: false };
    const { schemas, skeleton } = await outlineOffThread(archive);
    return { schemas, hasCrds: skeleton !== undefined };
  };
  const summary = summaries.get(chart.digest) ?? summarise();
  summaries.set(chart.digest, summary);
  summary.catch(() => summaries.delete(chart.digest));
  return summary;
}
