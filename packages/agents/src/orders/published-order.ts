import { canonicalJson, isRecord, REPORT_LIMITS, stall } from '@beachhead/core';
import type { OrderContext, ReleaseOrder, StoredRelease, StoredRemoval } from '@beachhead/core';
import { deployStepOf, releaseKeyOf, removeStepOf } from '@beachhead/profiles';
import type { OrderedRelease, ReleaseExtras, ReleaseStep, Removal } from '@beachhead/profiles';
import { isParcel, type Parcel } from './parcel.ts';

/** The name of the one ReleaseOrder in a cluster's hub namespace. */
export const ORDER_NAME = 'releases';

/**
 * Add a format for any change that an older agent would overlook, and so carry out wrongly. An order uses the lowest
 * format that can hold it, so that such an agent goes on working until the change is used.
 */
const FORMATS = { plain: 1, withChecks: 2, withExtras: 3 };

/** The report is the same object's status, and the two together must stay under 512 KiB. */
const LARGEST_SPEC = 240 * 1024;

export type PublishedRelease = StoredRelease;
export type PublishedRemoval = Removal & Pick<StoredRemoval, 'id'>;

/** A step of a published order, with no values, since those are in a parcel. A report counts only if it echoes `id`. */
export type PublishedStep = ReleaseStep & Pick<StoredRelease, 'id'>;

/** An order whose values and charts are in parcels. */
export interface PublishedOrder {
  releases: PublishedRelease[];
  removals: PublishedRemoval[];
  context?: OrderContext;
  /** The cluster has left pull mode. Such an order has no steps. */
  withdrawn?: true;
}

/** `cluster` is `NAMESPACE/NAME`. Stalls on an order that is too large for one object. */
export function orderSpecOf(cluster: string, order: PublishedOrder): ReleaseOrder['spec'] {
  const { releases, removals, context, withdrawn } = order;
  const hasChecks =
    releases.some(({ checks }) => checks) ||
    removals.some(({ options }) => options.checksBefore ?? options.checksAfter);
  const specWith = (releases: PublishedRelease[]): ReleaseOrder['spec'] => ({
    format: releases.some(({ extras }) => extras) ? FORMATS.withExtras : hasChecks ? FORMATS.withChecks : FORMATS.plain,
    cluster,
    context,
    withdrawn,
    releases,
    removals: removals.map(({ owners, ...removal }) => (owners === 'any' ? removal : { ...removal, owners })),
  });
  const whole = specWith(releases);
  // If `secretPaths` make the order too large, mark all values as secret instead, rather than send no order.
  const spec = sizeOf(whole) <= LARGEST_SPEC ? whole : specWith(releases.map(withAllValuesSecret));
  const [steps, size] = [releases.length + removals.length, sizeOf(spec)];
  if (steps <= REPORT_LIMITS.releases && size <= LARGEST_SPEC) return spec;
  throw stall(
    'OrderTooLarge',
    `the cluster's order has ${steps} releases in ${size} bytes, and pull mode allows ${REPORT_LIMITS.releases} in ` +
      `${LARGEST_SPEC}. Give the cluster fewer releases, or shorten their driftExclusions and checks.`,
  );
}

function sizeOf(spec: ReleaseOrder['spec']): number {
  return Buffer.byteLength(JSON.stringify(spec));
}

function withAllValuesSecret(release: PublishedRelease): PublishedRelease {
  return release.secretPaths ? { ...release, secretPaths: [''] } : release;
}

/** Stalls on an order that must not be carried out. A withdrawal is understood in every format. */
export function orderIn({ spec }: ReleaseOrder): PublishedOrder {
  if (spec.withdrawn) return { releases: [], removals: [], withdrawn: true };
  if (!Object.values(FORMATS).includes(spec.format)) {
    throw stall(
      'UnknownOrderFormat',
      `the order has format ${spec.format}, and this agent reads formats up to ${FORMATS.withExtras}. ` +
        "Run the agent in the hub's version of Beachhead.",
    );
  }
  const order: PublishedOrder = {
    releases: spec.releases ?? [],
    removals: (spec.removals ?? []).map((removal) => ({ ...removal, owners: removal.owners ?? 'any' })),
    ...(spec.context && { context: spec.context }),
  };
  const keys = [...order.releases, ...order.removals].map(releaseKeyOf);
  const repeated = keys.find((key, index) => keys.indexOf(key) !== index);
  const unsound = order.releases.find((release) => !parcelsOf({ releases: [release] }).every(isParcel));
  const flaw = repeated
    ? `names release ${repeated} twice`
    : unsound && `has a bad parcel for ${releaseKeyOf(unsound)}`;
  if (!flaw) return order;
  throw stall('InvalidOrder', `the order ${flaw}. Leave its spec to profile-deployer.`);
}

export function publishedStepsIn({ releases, removals }: PublishedOrder): PublishedStep[] {
  return [
    ...releases.map((release) => ({ ...deployStepOf({ ...release, values: {} }), id: release.id })),
    ...removals.map((removal) => ({ ...removeStepOf(removal), id: removal.id })),
  ];
}

export function parcelsOf({ releases }: Pick<PublishedOrder, 'releases'>): Parcel[] {
  return releases.flatMap(({ archive, values, extras }) => [archive, values ?? [], extras ?? []].flat());
}

/** Equal values give equal bytes. Undefined for empty values, which need no parcel. */
export function packValues(values: OrderedRelease['values']): Buffer | undefined {
  return Object.keys(values).length > 0 ? Buffer.from(canonicalJson(values)) : undefined;
}

export function packExtras(extras: ReleaseExtras): Buffer {
  return Buffer.from(canonicalJson(extras));
}

export function unpackExtras(published: PublishedRelease, bytes: Buffer): ReleaseExtras {
  const extras = jsonIn(bytes);
  if (isRecord(extras) && typeof extras.digest === 'string') return extras as unknown as ReleaseExtras;
  const fix = "Leave the order's spec to profile-deployer.";
  throw stall('InvalidOrder', `the extras of release ${releaseKeyOf(published)} cannot be read. ${fix}`);
}

/** The release as a driver takes it. `values` are the bytes of its parcel, if it names one. */
export function unpackRelease(published: PublishedRelease, values: Buffer | undefined): OrderedRelease {
  const { id: _id, archive: _archive, archiveVersion: _version, extras, ...release } = published;
  const parsed = published.values ? values && jsonIn(values) : {};
  if (isRecord(parsed)) return { ...release, values: parsed, ...(extras && { unrendered: true }) };
  const fix = "Leave the order's spec to profile-deployer.";
  throw stall('InvalidOrder', `the values of release ${releaseKeyOf(published)} are no JSON object. ${fix}`);
}

// The parser's own error would quote the values.
function jsonIn(bytes: Buffer): unknown {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    return undefined;
  }
}
