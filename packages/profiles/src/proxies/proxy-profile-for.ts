import {
  Failure,
  HelmChart,
  HelmChartProxy,
  HelmRepository,
  Profile,
  progressing,
  readyArtifactOf,
  refusalOf,
  stall,
  titleOf,
  wait,
} from '@beachhead/core';
import type { Artifact, HelmOptions, KubeObject, ProfileSpec } from '@beachhead/core';
import { attempt } from '../attempt.ts';
import { chartEntryFor } from '../generate/services/chart-entry-for.ts';
import { deployOptionsOf } from '../intent/helm-options.ts';
import { isReleaseName } from '../intent/release-request.ts';
import { targetFailureOf } from '../profile/cluster-targets.ts';
import { controlAnnotationsOf } from '../profile/controls.ts';
import { profileAnnotations, releaseKeyOf, type ReleaseName } from '../profile/profile-annotations.ts';
import type { Lookup } from '../profile/profile-spec.ts';
import { PLAIN_HTTP_ANNOTATION, proxyMetadataFor, proxySourcesFor } from './proxy-sources.ts';

const DIALECT_ANNOTATION = 'beachhead.dev/template-dialect';

type Selector = HelmChartProxy['spec']['clusterSelector'];

/** To a profile, an empty selector selects nothing. This one asks for the absence of a label that nothing sets. */
const EVERY_CLUSTER: Selector = { matchExpressions: [{ key: 'beachhead.dev/no-cluster', operator: 'DoesNotExist' }] };

/** Whether a profile's templates have CAAPH's meaning: two more objects, and no error for a missing key. */
export function hasProxyTemplates({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[DIALECT_ANNOTATION] === 'caaph';
}

/**
 * The Profile of a HelmChartProxy, once `lookup` finds its `proxySourcesFor` fetched. Otherwise it throws why not, and
 * the stored profile should stay as it is.
 */
export function proxyProfileFor(proxy: HelmChartProxy, lookup: Lookup): Profile {
  const refused = HelmChartProxy.refusedFields?.(proxy) ?? [];
  if (refused.length > 0) throw refusalOf(refused);
  // No owner reference: after a restore of the hub, a stale one would get the Profile and its releases deleted.
  const metadata = proxyMetadataFor(proxy);
  const profile = { apiVersion: Profile.apiVersion, kind: Profile.kind, metadata, spec: policyOf(proxy.spec) };
  const misaimed = targetFailureOf(profile);
  if (misaimed) throw stall('ClusterSelectionFailed', misaimed.message);

  const { namespace = '' } = metadata;
  const release = { ...releaseNameOf(proxy), values: proxy.spec.valuesTemplate, options: proxyOptionsOf(proxy.spec) };
  const { chart, repository } = storedSourcesOf(proxy, lookup);
  const artifact = artifactOf(chart);
  const entry = chartEntryFor(
    { ...release, field: 'spec', template: chart.spec.chart },
    { chart, repository, artifact },
    namespace,
  );
  const pins = new Map([[releaseKeyOf(entry), { namespace, name: chart.metadata.name, digest: artifact.digest }]]);
  const annotations = {
    ...metadata.annotations,
    ...profileAnnotations({ pins }),
    ...controlAnnotationsOf(proxy),
    [DIALECT_ANNOTATION]: 'caaph',
  };
  return { ...profile, metadata: { ...metadata, annotations }, spec: { ...profile.spec, helmCharts: [entry] } };
}

function policyOf({ clusterSelector, reconcileStrategy }: HelmChartProxy['spec']): ProfileSpec {
  const { matchLabels = {}, matchExpressions = [] } = clusterSelector;
  const once = reconcileStrategy === 'InstallOnce';
  return {
    clusterSelector: Object.keys(matchLabels).length + matchExpressions.length > 0 ? clusterSelector : EVERY_CLUSTER,
    syncMode: once ? 'OneTime' : 'Continuous',
    stopMatchingBehavior: once ? 'LeavePolicies' : 'WithdrawPolicies',
    continueOnError: true,
  };
}

function releaseNameOf(proxy: HelmChartProxy): ReleaseName {
  const releaseName = proxy.spec.releaseName || proxyMetadataFor(proxy).name;
  const releaseNamespace = proxy.spec.namespace || 'default';
  if (isReleaseName({ releaseName, releaseNamespace })) return { releaseName, releaseNamespace };
  const [field, longest] = isReleaseName({ releaseName, releaseNamespace: 'default' })
    ? [`spec.namespace "${releaseNamespace}"`, 63]
    : [`spec.releaseName "${releaseName}"`, 53];
  throw stall('InvalidSpec', `Helm cannot use ${field}. Use up to ${longest} lower-case letters, digits and dashes.`);
}

function storedSourcesOf(proxy: HelmChartProxy, lookup: Lookup): { chart: HelmChart; repository: HelmRepository } {
  const wanted = proxySourcesFor(proxy);
  const chart = lookup(HelmChart, wanted.chart.metadata);
  const repository = lookup(HelmRepository, wanted.repository.metadata);
  const askOf = ({ spec }: HelmChart): string => JSON.stringify([spec.chart, spec.version, spec.sourceRef.name]);
  if (chart && repository && askOf(chart) === askOf(wanted.chart)) return { chart, repository };
  throw progressing(`waiting for the archive of ${titleOf(wanted.chart)}`);
}

/** The fetcher's advice names fields of the generated objects, which are not the ones to edit. */
function artifactOf(chart: HelmChart): Artifact {
  const artifact = attempt(() => readyArtifactOf(chart));
  if (!(artifact instanceof Failure)) return artifact;
  if (artifact.progressing) throw artifact;
  throw wait(
    artifact.reason,
    `${artifact.message}\nThe HelmRepository is generated, so make changes on the HelmChartProxy: repoURL for url, ` +
      `credentials for secretRef, tlsConfig.caSecret for certSecretRef, annotation ${PLAIN_HTTP_ANNOTATION} for insecure.`,
  );
}

/** A proxy's options as a profile spells them, with the defaults in which the two differ. Stalls on a bad one. */
export function proxyOptionsOf({ options = {} }: HelmChartProxy['spec']): HelmOptions {
  const { wait = false, waitForJobs, atomic, timeout, skipCRDs, disableHooks, takeOwnership } = options;
  const { maxHistory = 10, force, resetValues, reuseValues, resetThenReuseValues } = options.upgrade ?? {};
  const translated: HelmOptions = {
    ...{ wait, waitForJobs, atomic, skipCRDs, disableHooks },
    timeout: timeout || '10m',
    installOptions: { createNamespace: options.install?.createNamespace ?? true, takeOwnership },
    upgradeOptions: {
      ...{ maxHistory, force, resetValues, reuseValues, resetThenReuseValues, takeOwnership },
      cleanupOnFail: options.upgrade?.cleanupOnFail,
      subNotes: options.options,
    },
    uninstallOptions: { keepHistory: options.uninstall?.keepHistory ?? false },
  };
  const checked = attempt(() => deployOptionsOf(translated));
  if (checked instanceof Failure) throw stall(checked.reason, `spec.${checked.message}`);
  return translated;
}
