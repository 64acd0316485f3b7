import { applyMergePatch, ClusterSummary, isRecord, keyOf, stateOf } from '@beachhead/core';
import type { ClusterProfile, ObjectName } from '@beachhead/core';
import { DISABLED } from '../profile/entry-settings.ts';
import { confinementOf, jsonIn, releaseKeyOf } from '../profile/profile-annotations.ts';
import { releaseReportsOf } from '../summary/release-report.ts';
import { SERVICE_APIS, type ServiceApi } from './service-apis.ts';

// Not under beachhead.dev, whose annotations are input to the deployer: recording progress must not make reports stale.
const usesAnnotationOf = ({ group }: ServiceApi): string => `${group}/service-templates`;
const sitesAnnotationOf = ({ group }: ServiceApi): string => `${group}/service-template-sites`;

/** The ServiceTemplates behind one release of a generated profile. */
export interface TemplateUse {
  /** The template that its entry was made from. */
  template: string;
  /**
   * The last template that reached the clusters. Stored only while it differs from `template`, as some may still run
   * it.
   */
  deployed?: string;
}

/** The templates of some clusters of a fleet that does not take them all from the system namespace. */
export interface SiteUses {
  namespace: string;
  /** Each as `namespace/name`. If unset, all the clusters that no other site lists. */
  clusters?: string[];
  /** A JSON merge patch for the profile's uses. */
  uses: Record<string, unknown>;
}

export function templateUseAnnotations(
  api: ServiceApi,
  uses: ReadonlyMap<string, TemplateUse>,
  sites?: readonly SiteUses[],
): Record<string, string> {
  return {
    [usesAnnotationOf(api)]: JSON.stringify(storedUsesOf(uses)),
    ...(sites && { [sitesAnnotationOf(api)]: JSON.stringify(sites) }),
  };
}

export function storedUsesOf(uses: ReadonlyMap<string, TemplateUse>): Record<string, TemplateUse> {
  const sorted = [...uses].sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(
    sorted.map(([key, { template, deployed = template }]) => [
      key,
      deployed === template ? { template } : { template, deployed },
    ]),
  );
}

/** By release key. Damaged entries are left out, so that they cannot block the write that repairs them. */
export function templateUsesOf(profile: ClusterProfile | undefined, cluster?: ObjectName): Map<string, TemplateUse> {
  if (!profile) return new Map();
  const { uses, sites, byCluster } = useRecordOf(profile);
  const site = cluster && (byCluster.get(keyOf(cluster)) ?? sites.find(({ clusters }) => !clusters));
  return soundUsesIn(site ? applyMergePatch(uses, site.uses) : uses);
}

/** The templates of one group that a profile has releases from, or that its clusters may still run. */
export function templatesUsedBy(profile: ClusterProfile, api: ServiceApi, systemNamespace: string): ObjectName[] {
  const { api: own, uses, sites } = useRecordOf(profile);
  if (own !== api) return [];
  const everywhere = { namespace: confinementOf(profile) ?? systemNamespace, uses: {} };
  return (sites.length > 0 ? sites : [everywhere]).flatMap(({ namespace, uses: patch }) =>
    [...soundUsesIn(applyMergePatch(uses, patch)).values()].flatMap(({ template, deployed = template }) =>
      [template, deployed].map((name) => ({ namespace, name })),
    ),
  );
}

/**
 * The uses on record, brought up to date by the summaries. A release that is known to run nowhere has no `deployed`.
 */
export function currentUsesOf(
  profile: ClusterProfile | undefined,
  summaries: readonly ClusterSummary[],
  cluster?: ObjectName,
): Map<string, TemplateUse> {
  const uses = templateUsesOf(profile, cluster);
  if (!profile) return uses;
  const [running, reached, behind] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const summary of summaries) {
    const { fresh, releases } = releaseReportsOf(profile, summary);
    for (const report of releases) {
      const key = releaseKeyOf(report);
      // Sveltos reports a version only while all is well, so a release in its summaries always counts as running.
      if (report.chartVersion ?? !stateOf(ClusterSummary, summary).details) running.add(key);
      else continue;
      if (report.reason === DISABLED) continue;
      if (fresh && report.state === 'Deployed') reached.add(key);
      else if (!['Unreachable', 'Conflict', 'Removing'].includes(report.state)) behind.add(key);
    }
  }
  for (const [key, { template, deployed = template }] of uses) {
    if (summaries.length > 0 && !running.has(key)) uses.set(key, { template });
    else uses.set(key, { template, deployed: reached.has(key) && !behind.has(key) ? template : deployed });
  }
  return uses;
}

interface UseRecord {
  api?: ServiceApi;
  uses: unknown;
  sites: SiteUses[];
  byCluster: Map<string, SiteUses>;
}

// Cached, since it is read from the same profile object for every cluster of a fleet.
const records = new WeakMap<ClusterProfile, UseRecord>();

function useRecordOf(profile: ClusterProfile): UseRecord {
  const known = records.get(profile);
  if (known) return known;
  const { annotations = {} } = profile.metadata;
  const api = SERVICE_APIS.find((one) => usesAnnotationOf(one) in annotations);
  const [uses, listed] = api ? [usesAnnotationOf, sitesAnnotationOf].map((of) => jsonIn(annotations[of(api)] ?? '')) : [];
  const sites = Array.isArray(listed) ? listed.filter(isSite) : [];
  const byCluster = new Map(sites.flatMap((site) => (site.clusters ?? []).map((key) => [key, site] as const)));
  const record = { api, uses, sites, byCluster };
  records.set(profile, record);
  return record;
}

function soundUsesIn(uses: unknown): Map<string, TemplateUse> {
  const entries = Object.entries(isRecord(uses) ? uses : {});
  return new Map(entries.filter((entry): entry is [string, TemplateUse] => isUse(entry[1])));
}

function isSite(value: unknown): value is SiteUses {
  if (!isRecord(value) || typeof value.namespace !== 'string') return false;
  return isRecord(value.uses) && Array.isArray(value.clusters ?? []);
}

function isUse(value: unknown): boolean {
  return isRecord(value) && typeof value.template === 'string' && typeof (value.deployed ?? '') === 'string';
}
