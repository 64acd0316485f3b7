import { ChartError, ValuesReader } from '@beachhead/charts';
import { Failure, hashOf, stall, type ChartEntry, type DeployChecks } from '@beachhead/core';
import { posix } from 'node:path';
import type { ChartPin, ReleaseName, ReleaseRequirements } from '../profile/profile-annotations.ts';
import type { ProfileEntry } from '../profile/profile-entries.ts';
import type { OrderedChart, ReleaseRequest, UninstallOptions } from '../steps/release-order.ts';
import { chartInSourceOf, type ChartInSource } from './flux-source-url.ts';
import { deployOptionsOf } from './helm-options.ts';
import { checkVerification } from './verification.ts';

/**
 * What one entry of a profile asks for. With no `request`, `failure` or `absent`, it asks for the release's removal.
 */
export interface ChartIntent extends Omit<ProfileEntry, 'field'>, ReleaseRequirements {
  field?: string;
  pin?: ChartPin;
  request?: ReleaseRequest;
  failure?: Failure;
  uninstall: UninstallOptions;
  checks?: DeployChecks;
  /** Set if its fields have templates. It then has a `failure` until they are rendered for a cluster. */
  templated?: true;
  /** Set if it has inputs besides its values: plain objects, patches or overrides. */
  readsMore?: true;
  /** An optional source of its values, patches or templates that does not exist, such as `ConfigMap team/extra`. */
  lacking?: string;
  /** The name of the optional source of its objects, if that source does not exist. */
  absent?: string;
  /** Where each of its patches on this cluster was written. */
  patches?: string[];
  /** The digests that its request's `valuesDigest` is made of, if that covers more than the values. */
  inputs?: { values: string; objects?: string; patches?: string; metadata?: string };
}

const RELEASE_NAME = /^(?=.{1,53}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const NAMESPACE = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
/** The options that only say how to wait or retry. */
const WAIT_OPTIONS = ['timeout', 'wait', 'waitForJobs', 'atomic', 'recoverAfter'];

/** Whether Helm could have a release of this name. */
export function isReleaseName({ releaseName, releaseNamespace }: ReleaseName): boolean {
  return RELEASE_NAME.test(releaseName) && NAMESPACE.test(releaseNamespace);
}

/** What a chart entry asks for. Stalls on anything that Helm could not take. A profile's entries share `reader`. */
export function requestOf(
  entry: ChartEntry,
  pin: ChartPin | undefined,
  reader: ValuesReader = new ValuesReader(),
): ReleaseRequest {
  const { releaseName, releaseNamespace } = entry;
  const request = {
    chart: chartOf(entry, pin),
    values: valuesOf(entry, reader),
    options: deployOptionsOf(entry.options),
  };
  checkVerification(entry, { pinned: pin !== undefined });
  return { releaseName, releaseNamespace, ...request, digest: requestDigestOf(request) };
}

/** The request for a source of plain objects, without the objects themselves, which are read per cluster. */
export function objectsRequestOf({
  releaseName,
  releaseNamespace,
  chartName = '',
  options,
}: ChartEntry): ReleaseRequest {
  const chart = { repositoryURL: '', name: chartName, version: '' };
  const request = { chart, values: {}, options: deployOptionsOf(options) };
  return { releaseName, releaseNamespace, ...request, digest: requestDigestOf(request) };
}

/** Short enough for a label. Comments, layout and the order of keys in the values make no difference to it. */
export function requestDigestOf({
  chart,
  values,
  valuesDigest,
  options,
}: Pick<ReleaseRequest, 'chart' | 'values' | 'valuesDigest' | 'options'>): string {
  const shaping = Object.entries(options).filter(([name]) => !WAIT_OPTIONS.includes(name));
  return hashOf([chart.digest ?? chart, valuesDigest ?? values, Object.fromEntries(shaping)]).slice(0, 32);
}

function chartOf(entry: ChartEntry, pin: ChartPin | undefined): OrderedChart {
  const { repositoryURL, repositoryName, chartName = '', chartVersion = '' } = entry;
  const prefix = `${repositoryName}/`;
  const name = repositoryName && chartName.startsWith(prefix) ? chartName.slice(prefix.length) : chartName;
  const source = pin ? undefined : chartInSourceOf(entry);
  if (source) return chartIn(source, entry, name);
  if (!pin && !/^(https?|oci):\/\//.test(repositoryURL)) {
    throw stall(
      'InvalidChart',
      'repositoryURL names no Helm repository. Start it with https://, http:// or oci://, or for a Flux source with ' +
        'gitrepository://, bucket:// or ocirepository://.',
    );
  }
  return { repositoryURL, name, version: chartVersion, digest: pin?.digest };
}

/** The source chooses the version, as it does under Sveltos. The name serves only in messages. */
function chartIn({ kind, name, path }: ChartInSource, entry: ChartEntry, chartName: string): OrderedChart {
  if (Object.values(entry.registryCredentialsConfig ?? {}).some(Boolean)) {
    throw stall(
      'InvalidChart',
      `registryCredentialsConfig does not apply to a chart from a Flux source. Set the login and the CA on the ${kind}.`,
    );
  }
  const { repositoryURL } = entry;
  return { repositoryURL, name: chartName || (path === '.' ? name : posix.basename(path)), version: '' };
}

function valuesOf({ values = '' }: ChartEntry, reader: ValuesReader): Record<string, unknown> {
  // A template is YAML only once it has been rendered for a cluster.
  if (isTemplate(values)) return {};
  try {
    return reader.parse(values);
  } catch (error) {
    if (!(error instanceof ChartError)) throw error;
    throw stall('InvalidValues', `its values cannot be read: ${error.message}. Correct the values.`);
  }
}

export function isTemplate(text: string | undefined): boolean {
  return text?.includes('{{') ?? false;
}
