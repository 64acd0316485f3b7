import type { Values } from '@beachhead/charts';
import { isRecord, jsonPointerTo, parseExactJson, sameJson, Secret, titleOf, type AnyObject } from '@beachhead/core';
import { fieldsUndoneBy, findLive, identityOf, parseManifest, placed, type Access } from '@beachhead/objects';
import { releaseKeyOf, type ReleaseName } from '@beachhead/profiles';
import { withReleaseMarks } from '../actions/ownership.ts';
import { ownerOf } from '../record/release-history.ts';
import { FIELD_MANAGER, ReleaseRecords } from '../record/release-records.ts';
import { decodePayload, type Payload } from '../record/revision.ts';
import type { ChartArchive } from '../release-source.ts';
import { renderRevision, type RenderContext, type RevisionRequest } from '../render/render-revision.ts';

/** A Helm release, whoever made it. */
export interface InstalledRelease extends ReleaseName {
  /** Helm's word for its latest revision. */
  status: string;
  /** How many revisions are on record. */
  revisions: number;
  /** Whether its records name a profile. */
  owned: boolean;
  /** Its latest revision. */
  read(): Promise<InstalledRevision>;
}

interface InstalledRevision {
  /** A record has the chart's own templates and files, and nothing of its subcharts or of where it came from. */
  chart: { name: string; version: string; files: Map<string, Buffer> };
  /** An integer that a number would round is a bigint. */
  values: Values;
  manifest: string;
  objects: AnyObject[];
}

/** What the upgrade that adopts a release would do. Each object is named as `KIND NAMESPACE/NAME`. */
export interface Adoption {
  /** How the render differs from the manifest on record. */
  changes: string[];
  /** Whether a second render gives the same as the first. It is tried only if there are changes. */
  repeatable: boolean;
  /** What has been changed on the cluster since, and would be put back. Checked only if `changes` is empty. */
  drift: string[];
  upgradeHooks: string[];
  /** What the chart's crds/ has, and the cluster lacks. */
  missingCrds: string[];
  /** Whether the objects were last applied server-side, so that not even their managedFields would change. */
  serverSide: boolean;
}

type StoredChart = Payload['chart'] & Partial<Record<'templates' | 'files', { name: string; data?: string }[] | null>>;

/** The releases of all namespaces that Helm keeps in Secrets, in the order of their keys. */
export async function installedReleasesOn(access: Access): Promise<InstalledRelease[]> {
  const { client, signal } = access;
  const secrets = await client.list(Secret, { labelSelector: 'owner=helm,name', metadataOnly: true, signal });
  const names = secrets.map(({ metadata: { namespace = '', labels } }) => ({
    releaseName: labels?.name ?? '',
    releaseNamespace: namespace,
  }));
  const releases: InstalledRelease[] = [];
  for (const [, name] of [...new Map(names.map((one) => [releaseKeyOf(one), one]))].sort(([a], [b]) =>
    a < b ? -1 : 1,
  )) {
    const { latest, history } = await ReleaseRecords.read(access, name);
    if (!latest) continue;
    const read = async (): Promise<InstalledRevision> => {
      const secret = await client.get(Secret, latest.secret, { signal });
      const payload = await decodePayload(secret?.data?.release ?? '', parseExactJson).catch(() => {
        throw new Error(`Secret ${latest.secret.name} is gone, or holds no Helm release`);
      });
      return revisionIn(payload);
    };
    const owned = ownerOf(history) !== undefined;
    releases.push({ ...name, status: latest.status, revisions: history.length, owned, read });
  }
  return releases;
}

async function revisionIn({ chart, config, manifest = '' }: Payload): Promise<InstalledRevision> {
  const { metadata: { name = '', version = '' } = {}, templates, files }: StoredChart = chart ?? {};
  const stored = [...(templates ?? []), ...(files ?? [])];
  const contents = new Map(stored.map((file) => [file.name, Buffer.from(file.data ?? '', 'base64')]));
  const objects = await parseManifest(manifest);
  return { chart: { name, version, files: contents }, values: config ?? {}, manifest, objects };
}

/** Renders the upgrade as the engine would, and compares it with the record and with the cluster. It only reads. */
export async function rehearseAdoption(
  request: RevisionRequest,
  chart: ChartArchive,
  access: Omit<RenderContext, 'records'>,
): Promise<Adoption> {
  const records = await ReleaseRecords.read(access, request);
  const objectsOf = async ({ manifest = '' }: Payload): Promise<AnyObject[]> =>
    placed(access, await parseManifest(manifest), request.releaseNamespace);
  const render = (): ReturnType<typeof renderRevision> => renderRevision(request, chart, { ...access, records });

  const { payload, crds } = await render();
  const objects = await objectsOf(payload);
  const changes = changesBetween(await records.objectsOf(records.latest), objects);
  const repeatable = changes.length === 0 || sameJson(objects, await objectsOf((await render()).payload));

  const missingCrds: string[] = [];
  for (const object of await placed(access, crds, request.releaseNamespace)) {
    if (!(await findLive(access, object))) missingCrds.push(titleOf(object));
  }
  const upgradeHooks = (payload.hooks ?? [])
    .filter(({ events }) => events?.some((event) => event.endsWith('-upgrade')))
    .map(({ kind, name }) => `${kind} ${name}`);
  const live = await compareWithCluster(access, changes.length === 0 ? objects : [], request);
  return { changes, repeatable, upgradeHooks, missingCrds, ...live };
}

async function compareWithCluster(
  access: Access,
  objects: readonly AnyObject[],
  release: ReleaseName,
): Promise<Pick<Adoption, 'drift' | 'serverSide'>> {
  const drift: string[] = [];
  let serverSide = true;
  for (const object of objects) {
    const { live } = (await findLive(access, object)) ?? {};
    if (!live) {
      drift.push(`${titleOf(object)} is gone`);
      continue;
    }
    const [field] = await fieldsUndoneBy(access, { object: withReleaseMarks(object, release), live }, FIELD_MANAGER);
    if (field !== undefined) drift.push(`${titleOf(object)} was edited at ${field}`);
    const managers = live.metadata.managedFields ?? [];
    serverSide &&= managers.some(({ manager, operation }) => manager === FIELD_MANAGER && operation === 'Apply');
  }
  return { drift, serverSide };
}

/** It names fields and never their values, which may be secret. */
function changesBetween(before: readonly AnyObject[], after: readonly AnyObject[]): string[] {
  const byIdentity = (objects: readonly AnyObject[]): Map<string, AnyObject> =>
    new Map(objects.map((object) => [identityOf(object), object]));
  const [old, next] = [byIdentity(before), byIdentity(after)];
  return [...new Map([...old, ...next])].flatMap(([identity, object]) => {
    const [was, will] = [old.get(identity), next.get(identity)];
    if (!was || !will) return `${titleOf(object)} would be ${was ? 'deleted' : 'created'}`;
    return sameJson(was, will) ? [] : `${titleOf(object)} would change at ${firstDifference(was, will)}`;
  });
}

function firstDifference(a: unknown, b: unknown): string {
  const comparable = (isRecord(a) && isRecord(b)) || (Array.isArray(a) && Array.isArray(b));
  if (!comparable) return '';
  const [left, right] = [new Map(Object.entries(a)), new Map(Object.entries(b))];
  const key = [...left.keys(), ...right.keys()].find((one) => !sameJson(left.get(one), right.get(one))) ?? '';
  return `${jsonPointerTo([key])}${firstDifference(left.get(key), right.get(key))}`;
}
