import { ChartError, type ChartErrorCode, checkValues, digestOf, parseChartPath } from '@beachhead/charts';
import {
  type ChartPath,
  isFullVersion,
  namesOneVersion,
  pullChartPath,
  readChart,
  readMetadata,
  type Values,
} from '@beachhead/charts';
import { chartLocationOf, isOverLimit, type LocalChart, messageOf, offThread, retry, stall } from '@beachhead/core';
import { chartAccessOf, type Reader } from './chart-access.ts';
import type { Render } from './render.ts';

export interface FetchedChart {
  /** Whether it is from a registry, by a reference that leaves no version to choose. */
  exact: boolean;
  archive: Buffer;
  identity: Render['chart'];
}

const PUBLISH = 'Correct spec.chart.path, or publish the chart there.';
const FIXES: Partial<Record<ChartErrorCode, string>> = {
  'server-is-http': 'Start spec.chart.path with http://, or for a registry set spec.chart.plainHTTP: true.',
  'server-is-https': 'Start spec.chart.path with https://, or for a registry remove spec.chart.plainHTTP.',
  'insecure-redirect': 'Set spec.chart.plainHTTP: true to allow that.',
  'untrusted-certificate': "Name a Secret that holds the server's CA as ca.crt in spec.chart.certSecretRef.",
  'invalid-certificate': "Renew the server's certificate, or use the host name that it is for.",
  'client-certificate-refused': 'Name a Secret with tls.crt and tls.key in spec.chart.certSecretRef.',
  'bad-tls-settings': 'Correct the Secret that spec.chart.certSecretRef names.',
  unauthorized: 'Give a valid login in spec.chart.secretRef, or in spec.chart.username and password.',
  'bad-credentials': 'Correct the Secret that spec.chart.secretRef names.',
  'bad-range': 'Correct spec.chart.version.',
  'archive-not-found': PUBLISH,
  'chart-not-found': PUBLISH,
  'version-not-found': 'Correct the version in spec.chart, or publish that version.',
};

/** Downloads a HelmChart's chart, and validates its values against the chart's schema. */
export async function fetchChart(chart: LocalChart, reader: Reader): Promise<FetchedChart> {
  const path = pathOf(chart);
  const archive = await pullChartPath(path, await chartAccessOf(chart, reader), reader.signal).catch(
    (error: unknown) => {
      if (!(error instanceof ChartError)) throw error;
      const fix = FIXES[error.code] ?? 'Check the address and the server.';
      throw retry('FetchFailed', `spec.chart.path: cannot fetch ${path.shown}: ${error.message}. ${fix}`);
    },
  );
  const found = await inspect(archive, chart.spec.values ?? {}).catch((error: unknown): Inspection => {
    if (!isOverLimit(error)) throw error;
    return { code: 'bad-values', cause: `they cannot be held to the chart's schema: ${messageOf(error)}` };
  });
  const exact = path.type === 'oci' && (namesOneVersion(path) || isFullVersion(chartLocationOf(chart).version ?? ''));
  if ('identity' in found) return { archive, identity: found.identity, exact };
  if (found.code === 'bad-values') throw stall('InvalidValues', `spec.values: ${found.cause}. Correct the values.`);
  const fix = 'Name a packaged chart, not a repository or a page.';
  throw retry('InvalidChart', `spec.chart.path: ${path.shown} is no usable chart: ${found.cause}. ${fix}`);
}

function pathOf(chart: LocalChart): ChartPath {
  const { path: text, version } = chartLocationOf(chart);
  let path: ChartPath;
  try {
    path = parseChartPath(text);
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    const fix = "Name a chart archive's URL or an oci:// reference; local paths and docker:// images are not read.";
    throw stall('InvalidChartSource', `spec.chart.path: ${error.message}. ${fix}`);
  }
  if (version && namesOneVersion(path)) {
    const cause = 'spec.chart.version is set, but spec.chart.path already names one version';
    throw stall('InvalidChartSource', `${cause}. Remove it, or use an oci:// reference without tag and digest.`);
  }
  return path;
}

type Inspection = { identity: Render['chart'] } | { code: ChartErrorCode; cause: string };

const inspect = offThread('inspect-chart', async (archive: Uint8Array, values: Values): Promise<Inspection> => {
  try {
    const { name, version } = await readMetadata(archive);
    await checkValues(await readChart(archive), values);
    return { identity: { name, version, digest: digestOf(archive) } };
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    return { code: error.code, cause: error.message };
  }
});
