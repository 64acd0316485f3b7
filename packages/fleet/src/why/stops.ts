import {
  ClusterSummary,
  keyOf,
  titleOf,
  type ChartSourceObject,
  type HelmChart,
  type ObjectName,
} from '@beachhead/core';
import { servicesListedBy, usesHelmChart, type ProfileEntry } from '@beachhead/profiles';
import type { Stop } from '../status/fault.ts';
import { listedIn } from '../status/profile-releases.ts';
import { entryFor, type Evidence } from './first-fault.ts';
import { pullStops } from './pull-links.ts';

/** Each link from a service's declaration to its release, in order. */
export function stopsOf(evidence: Evidence): Stop[] {
  return [...sourceStops(evidence), ...clusterStops(evidence)];
}

function sourceStops(evidence: Evidence): Stop[] {
  const { declaration, origin, trail, profile, profileTitle, summary } = evidence;
  const profileStop: Stop = { link: 'profile', object: profileTitle, read: Boolean(profile) };
  const entry = entryFor(evidence, listedIn(profile, summary, evidence.cluster));
  const chartStop = contentStopOf(entry, evidence);
  if (origin) {
    const { field, template } = entryFor(evidence, origin.services) ?? {};
    const templateStop: Stop = { link: 'template', object: `ServiceTemplate ${template}`, read: true };
    return [
      { link: 'declaration', object: origin.title, detail: field ?? 'no longer lists it', read: true },
      ...(template ? [templateStop] : []),
      field && !entry ? { ...chartStop, object: 'Its chart' } : chartStop,
      profileStop,
    ];
  }
  if (!declaration) return [profileStop, chartStop];

  const field = entryFor(evidence, servicesListedBy(declaration))?.field ?? 'no longer lists it';
  const declarationStop: Stop = { link: 'declaration', object: titleOf(declaration), detail: field, read: true };
  if (!trail) return [declarationStop, profileStop, chartStop];
  const { templateName, template, chartName, chart, repositoryName, repository } = trail;
  const named = (kind: string, name?: ObjectName): string => (name ? `${kind} ${keyOf(name)}` : kind);
  const templateStop: Stop = {
    link: 'template',
    object: named('ServiceTemplate', templateName),
    read: Boolean(template),
  };
  if (template && !usesHelmChart(template))
    return [declarationStop, templateStop, ...(entry ? [chartStop] : []), profileStop];
  return [
    declarationStop,
    templateStop,
    {
      link: 'chart',
      object: named('HelmChart', chartName),
      detail: chart && askedOf(chart),
      read: Boolean(chart),
    },
    {
      link: 'repository',
      object: named(chart?.spec.sourceRef.kind ?? 'HelmRepository', repositoryName),
      detail: repository && withoutSecrets(addressOf(repository)),
      read: Boolean(repository),
    },
    profileStop,
  ];
}

function contentStopOf(listed: ProfileEntry | undefined, { service, cluster }: Evidence): Stop {
  if (!listed)
    return { link: 'chart', object: service.state === 'Removing' ? 'no longer listed' : 'Its chart', read: true };
  const { entry, objects } = listed;
  if (!objects) {
    return {
      link: 'chart',
      object: [entry.chartName ?? 'Its chart', entry.chartVersion].filter(Boolean).join(' '),
      detail: withoutSecrets(entry.repositoryURL),
      read: true,
    };
  }
  const { kind, name = '', namespace, path } = objects.ref;
  const what = objects.feature === 'Kustomize' ? 'a kustomization' : 'plain manifests';
  const object = `${kind} ${keyOf({ name, namespace: namespace || cluster.namespace })}`;
  return { link: 'chart', object, detail: path ? `${what} at ${path}` : what, read: true };
}

function askedOf({ spec: { chart, version = '*', sourceRef } }: HelmChart): string {
  return sourceRef.kind === 'HelmRepository' ? `${chart} ${version}` : chart;
}

function addressOf({ spec }: ChartSourceObject): string {
  return 'bucketName' in spec ? `${spec.endpoint}/${spec.bucketName}` : spec.url;
}

function clusterStops(evidence: Evidence): Stop[] {
  const { cluster, summary, service, reports, snapshot } = evidence;
  const { chartVersion = service.version, revision, warning } = entryFor(evidence, reports.releases) ?? {};
  const verb = service.state === 'Unreachable' ? 'last ran' : 'runs';
  const running = chartVersion ? `${verb} ${chartVersion}${revision ? `, revision ${revision}` : ''}` : 'not deployed';
  return [
    {
      link: 'cluster',
      object: cluster.title ?? `Cluster ${keyOf(cluster)}`,
      detail: cluster.lastSeen ? `last seen ${cluster.lastSeen}` : cluster.kubernetesVersion,
      read: Boolean(cluster.title),
    },
    { link: 'summary', object: summary ? titleOf(summary) : ClusterSummary.kind, read: Boolean(summary) },
    ...(cluster.pulling ? pullStops(cluster.pulling, snapshot) : []),
    {
      link: 'release',
      object: `Release ${keyOf(service)}`,
      detail: service.overridden ? service.message : running + (warning ? `, but ${warning}` : ''),
      read: true,
    },
  ];
}

/** A URL may hold a password before its host, or a token in its query. */
function withoutSecrets(url: string | undefined): string | undefined {
  return url?.replace(/\/\/[^/?#]*@/, '//').replace(/\?.*/s, '');
}
