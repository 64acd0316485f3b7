import { parseValues } from '@beachhead/charts';
import { hashOf, isRecord, keyOf, ManagedCluster, Secret, STATE_ANNOTATION, titleOf } from '@beachhead/core';
import type { ObjectName, ServiceEntry } from '@beachhead/core';
import { releaseKeyOf, type ReleaseName } from '@beachhead/profiles';
import type { InstalledRelease } from '@beachhead/releases';
import { objectOf, slugOf } from './chart-sources.ts';
import { listed, type Match } from './examine-release.ts';
import { splitSecrets, type SplitValues } from './secret-values.ts';
import { valuesTextOf } from './values-text.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** The revisions that `helm upgrade` keeps by default. A service keeps only two. */
const HELM_HISTORY = 10;

/** The hash avoids a clash with the name of an unrelated Secret. */
export function secretNameFor(cluster: ObjectName, release: ReleaseName): string {
  const hash = hashOf([keyOf(cluster), releaseKeyOf(release)]).slice(0, 8);
  return `${slugOf(`${cluster.name}-${release.releaseName}-values`)}-${hash}`;
}

/** Undefined if no value looks secret. */
export function secretFor(
  cluster: ObjectName,
  release: ReleaseName,
  { secret, paths }: SplitValues,
): Secret | undefined {
  if (paths.length === 0) return undefined;
  const { namespace } = cluster;
  const metadata = { name: secretNameFor(cluster, release), namespace, labels: { 'beachhead.dev/values': 'true' } };
  return objectOf(Secret, metadata, { data: { 'values.yaml': Buffer.from(valuesTextOf(secret)).toString('base64') } });
}

/** The service that adopts a release without changing it, and notes about it for the user. */
export function serviceFor(
  cluster: ObjectName,
  release: InstalledRelease,
  { values, adoption: { upgradeHooks, missingCrds, serverSide }, respelt }: Match,
  template: string,
): { entry: ServiceEntry; notes: string[] } {
  const upgradeOptions = {
    ...(upgradeHooks.length > 0 && { disableHooks: true }),
    ...(release.revisions > 1 && { maxHistory: Math.max(HELM_HISTORY, release.revisions + 1) }),
  };
  const options = {
    ...(missingCrds.length > 0 && { skipCRDs: true }),
    ...(Object.keys(upgradeOptions).length > 0 && { upgradeOptions }),
  };
  const entry: ServiceEntry = {
    name: release.releaseName,
    namespace: release.releaseNamespace,
    template,
    ...(Object.keys(values.open).length > 0 && { values: valuesTextOf(values.open) }),
    ...(values.paths.length > 0 && { valuesFrom: [{ kind: 'Secret', name: secretNameFor(cluster, release) }] }),
    ...(Object.keys(options).length > 0 && { options }),
  };
  const notes = [
    values.paths.length > 0 &&
      `Its Secret holds what looks secret: ${listed(values.paths.map((keys) => keys.join('.')))}.`,
    upgradeHooks.length > 0 &&
      `disableHooks keeps the adoption from running ${listed(upgradeHooks)}. Remove it with the next change, which may need them.`,
    missingCrds.length > 0 && `skipCRDs keeps the adoption from creating ${listed(missingCrds)}.`,
    respelt && 'Its large integers are quoted, or the chart would print them as floats.',
    !serverSide &&
      'It was applied client-side, as Helm 3 does, so the managedFields of its objects change, and nothing else.',
  ];
  return { entry, notes: notes.filter((note) => note !== false) };
}

/** The cluster's existing ManagedCluster, if any, with the `added` services after its own. */
export function declarationWith(
  { namespace, name }: ObjectName,
  existing: ManagedCluster | undefined,
  added: readonly ServiceEntry[],
): ManagedCluster {
  const { labels, annotations: all = {} } = existing?.metadata ?? {};
  const kept = Object.entries(all).filter(([key]) => key !== LAST_APPLIED && key !== STATE_ANNOTATION);
  const annotations = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  const { services = [], beachHeadServices, ...rest } = existing?.spec ?? {};
  const spec = {
    ...rest,
    services: [...services.map(keepingNulls), ...added],
    beachHeadServices: beachHeadServices?.map(keepingNulls),
  };
  return objectOf(ManagedCluster, { name, namespace, labels, annotations }, { spec });
}

/**
 * Turns values with nulls into text: a client-side `kubectl apply` would drop the nulls, and so upgrade the release.
 */
function keepingNulls<T extends { values?: unknown }>(entry: T): T {
  const hasNull = (value: unknown): boolean =>
    value === null || (typeof value === 'object' && Object.values(value).some(hasNull));
  return isRecord(entry.values) && hasNull(entry.values) ? { ...entry, values: valuesTextOf(entry.values) } : entry;
}

/** Throws if printing a ManagedCluster would print what looks secret. */
export function refuseInlineSecrets(declaration: ManagedCluster): void {
  const { services = [], beachHeadServices = [], config } = declaration.spec;
  const parts = Object.entries({ services, beachHeadServices }).flatMap(([list, entries]) =>
    entries.map(({ values, patches }, index) => [`${list}[${index}]`, { values: parsed(values), patches }] as const),
  );
  const { paths } = splitSecrets({ ...Object.fromEntries(parts), config });
  if (paths.length === 0) return;
  throw new Error(
    `${titleOf(declaration)} must be printed whole, but has what looks secret at ${listed(paths.map((keys) => `spec.${keys.join('.')}`))}. Move that to a Secret in valuesFrom, or add --show-secrets.`,
  );
}

function parsed(values: unknown): unknown {
  try {
    return typeof values === 'string' ? parseValues(values) : values;
  } catch {
    // A template is not YAML, so it is searched for secrets as plain text.
    return values;
  }
}
