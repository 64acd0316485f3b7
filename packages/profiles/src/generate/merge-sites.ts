import { canonicalJson, keyOf, mergePatch, stall, type ClusterProfile } from '@beachhead/core';
import type { ReleaseParts, Variant } from '../profile/cluster-variants.ts';
import { releaseKeyOf } from '../profile/profile-annotations.ts';
import { featureOf } from '../profile/profile-entries.ts';
import { storedUsesOf, type SiteUses } from '../templates/template-use.ts';
import type { ProfileContent } from './cluster-profile-for.ts';
import type { Declared } from './declared.ts';
import type { SiteGroup } from './resolve-sites.ts';
import { asKept, releasesIn, type GeneratedRelease } from './services/releases.ts';

type Merged = Pick<ProfileContent, 'releases' | 'variants' | 'sites'> & { groups: SiteGroup[] };

/** One list of releases for the profile, and how each group of clusters differs from it. */
export function mergeSites(declared: Declared, all: SiteGroup[], previous: ClusterProfile | undefined): Merged {
  if (all.every(({ clusters }) => clusters.length === 0)) return { groups: all, releases: all[0]?.releases ?? [] };
  const listed = listedReleasesOf(declared, all, previous);
  const groups = all.map((group) => withFormsOf(listed, group));
  const releases = [...listed.values()];
  const uses = storedUsesOf(usesOf(releases));

  const variants = byContent(groups, (group) => ({ releases: differencesOf(group, listed) }));
  const sites = byContent(groups, (group) => ({
    namespace: group.namespace,
    uses: mergePatch(uses, storedUsesOf(usesOf(group.releases))),
  }));
  return {
    groups,
    releases,
    variants: variants.filter((variant): variant is Variant => Object.keys(variant.releases).length > 0),
    // The largest group need not list its clusters: it has all that the other groups do not list.
    sites: sites.map(({ clusters, ...site }, index): SiteUses => (index === 0 ? site : { ...site, clusters })),
  };
}

/**
 * Picks the entry that the profile lists for each release. The stored entry is kept while any cluster still has it,
 * since a rollout would take a different one for a new change.
 */
function listedReleasesOf(
  { services }: Declared,
  groups: readonly SiteGroup[],
  previous: ClusterProfile | undefined,
): Map<string, GeneratedRelease> {
  const before = releasesIn(previous);
  const all = groups.flatMap(({ releases }) => releases);
  const keys = new Set([...services.map(releaseKeyOf), ...all.map(({ entry }) => releaseKeyOf(entry))]);
  return new Map(
    [...keys].flatMap((key) => {
      const candidates = all.filter(({ entry }) => releaseKeyOf(entry) === key);
      const stored = before.get(key);
      const chosen = candidates.find((one) => stored && originOf(one) === originOf(stored)) ?? candidates[0];
      return chosen ? [[key, chosen] as const] : [];
    }),
  );
}

function originOf({ entry, pin, objects }: GeneratedRelease): string {
  const { kind, namespace, name, path } = objects?.ref ?? {};
  return canonicalJson([entry.repositoryURL, entry.chartVersion, pin, kind, namespace, name, path]);
}

/** A release is in one list of its profile, so it cannot be a chart on one cluster and manifests on another. */
function withFormsOf(listed: ReadonlyMap<string, GeneratedRelease>, group: SiteGroup): SiteGroup {
  const fits = (release: GeneratedRelease): boolean =>
    featureOf(release) === featureOf(listed.get(releaseKeyOf(release.entry)));
  const services = group.services.map((service) => {
    if (!service.release || fits(service.release)) return service;
    const template = keyOf({ namespace: group.namespace, name: service.template });
    const message =
      `ServiceTemplate ${template} differs in form from what other clusters run under ${service.field}: a chart, ` +
      'resources or kustomize. Give these clusters a MultiClusterService of their own.';
    return { ...service, release: undefined, failure: stall('MixedTemplates', message) };
  });
  return { ...group, services, releases: group.releases.filter(fits) };
}

function differencesOf({ releases }: SiteGroup, listed: ReadonlyMap<string, GeneratedRelease>): Variant['releases'] {
  const own = new Map(releases.map((release) => [releaseKeyOf(release.entry), release]));
  const patches = [...listed].map(([key, release]) => {
    // Where a service has never resolved, another namespace's chart must not be installed in its place.
    const here = own.get(key) ?? asKept(release);
    return [key, mergePatch(partsOf(release), partsOf(here))] as const;
  });
  return Object.fromEntries(patches.filter(([, patch]) => Object.keys(patch).length > 0));
}

function partsOf({ entry, objects, pin, requirements = {}, settings = {} }: GeneratedRelease): Record<string, unknown> {
  const { policyRef: _, kustomizationRef: __, ...rest } = settings;
  const parts: ReleaseParts = {
    ...(objects ? { ref: objects.ref } : { chart: entry }),
    pin,
    requirements,
    settings: rest,
  };
  return JSON.parse(canonicalJson(parts)) as Record<string, unknown>;
}

function usesOf(releases: readonly GeneratedRelease[]): Map<string, NonNullable<GeneratedRelease['use']>> {
  return new Map(releases.flatMap(({ entry, use }) => (use ? [[releaseKeyOf(entry), use] as const] : [])));
}

/** Joins the groups that have the same content. Equal input gives an equal list, with the largest first. */
function byContent<T extends object>(
  groups: readonly SiteGroup[],
  contentOf: (group: SiteGroup) => T,
): (T & { clusters: string[] })[] {
  const joined = new Map<string, string[]>();
  for (const group of groups) {
    const content = canonicalJson(contentOf(group));
    joined.set(content, [...(joined.get(content) ?? []), ...group.clusters.map(keyOf)]);
  }
  return [...joined]
    .sort(([a, ofA], [b, ofB]) => ofB.length - ofA.length || (a < b ? -1 : 1))
    .map(([content, clusters]) => ({ ...(JSON.parse(content) as T), clusters: clusters.sort() }));
}
