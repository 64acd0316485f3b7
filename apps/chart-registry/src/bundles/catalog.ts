import type { Bundle, BundleBlob, BundledChart } from '@beachhead/charts';
import type { BundleCopy } from './snapshot.ts';

export interface Content extends BundleBlob {
  snapshot: BundleCopy;
}

export interface CatalogRepository {
  tags: Map<string, Content>;
  manifests: Map<string, Content>;
  blobs: Map<string, Content>;
  /** By their own digests. */
  referrers: Map<string, Referral>;
  /** By the digests of their manifests. */
  charts: Map<string, BundledChart>;
}

type Held = NonNullable<ReturnType<Bundle['repositories']['get']>>;
type Referral = NonNullable<ReturnType<Held['referrers']['get']>>;

/** By full name, such as `charts/dns`. */
export type Catalog = ReadonlyMap<string, CatalogRepository>;

interface Conflict {
  tag: string;
  served: string;
  hidden: string;
}

/** Where bundles disagree about a tag the later one wins, so that every replica gives the same answer. */
export function catalogOf(bundles: readonly { prefix: string; snapshot: BundleCopy }[]): {
  catalog: Catalog;
  conflicts: Conflict[];
} {
  const catalog = new Map<string, CatalogRepository>();
  const conflicts: Conflict[] = [];
  for (const { prefix, snapshot } of bundles) {
    for (const [chart, held] of snapshot.bundle.repositories) {
      const name = prefix ? `${prefix}/${chart}` : chart;
      const repository = catalog.get(name) ?? emptyRepository();
      catalog.set(name, repository);
      const charts = snapshot.bundle.charts.filter((one) => one.name === chart);
      for (const one of charts) {
        const known = repository.charts.get(one.manifest.digest);
        if (!known || proofOf(one) > proofOf(known)) repository.charts.set(one.manifest.digest, one);
      }
      const tags = new Map(held.tags);
      for (const [tag, { digest }] of held.tags) {
        const earlier = manifestByReference(repository, tag);
        if (!earlier || earlier.digest === digest) continue;
        const [before, after] = [repository.charts.get(earlier.digest), repository.charts.get(digest)];
        if (before && before.archive.digest === after?.archive.digest) {
          if (proofOf(before) > proofOf(after)) tags.delete(tag);
          if (proofOf(after) > proofOf(before)) repository.tags.delete(otherSpellingOf(tag));
          continue;
        }
        conflicts.push({ tag: `${name}:${tag}`, served: snapshot.path, hidden: earlier.snapshot.path });
        repository.tags.delete(otherSpellingOf(tag));
      }
      for (const part of ['tags', 'manifests', 'blobs'] as const) {
        for (const [key, blob] of { ...held, tags }[part]) repository[part].set(key, { ...blob, snapshot });
      }
      for (const [digest, referral] of held.referrers) repository.referrers.set(digest, referral);
    }
  }
  return { catalog, conflicts };
}

function emptyRepository(): CatalogRepository {
  return { tags: new Map(), manifests: new Map(), blobs: new Map(), referrers: new Map(), charts: new Map() };
}

/** Ranks two manifests of one archive for its tag: a signature counts most, then a provenance file. */
function proofOf({ signatures, provenance }: BundledChart): number {
  return (signatures.length > 0 ? 2 : 0) + (provenance ? 1 : 0);
}

/** helm asks for an exact version by its tag alone, so `v1.2.3` and `1.2.3` stand in for each other here. */
export function manifestByReference({ tags }: CatalogRepository, tag: string): Content | undefined {
  return tags.get(tag) ?? tags.get(otherSpellingOf(tag));
}

function otherSpellingOf(tag: string): string {
  return tag.startsWith('v') ? tag.slice(1) : `v${tag}`;
}
