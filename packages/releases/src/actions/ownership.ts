import {
  type AnyObject,
  isApiError,
  keyOf,
  type KubeObject,
  type ManagedFieldsEntry,
  Namespace,
  titleOf,
} from '@beachhead/core';
import { type Access, concerning, findLive, holdsObjects, identityOf, isCrd, isNamespace } from '@beachhead/objects';
import type { Marks } from '@beachhead/objects';
import { releaseKeyOf, type ReleaseName } from '@beachhead/profiles';
import PQueue from 'p-queue';
import { appliedIn } from '../record/release-history.ts';
import { FIELD_MANAGER, ReleaseRecords } from '../record/release-records.ts';
import { Refusal } from './context.ts';

const MANAGED_BY = 'app.kubernetes.io/managed-by';
const RELEASE_NAME = 'meta.helm.sh/release-name';
const RELEASE_NAMESPACE = 'meta.helm.sh/release-namespace';
export const RESOURCE_POLICY = 'helm.sh/resource-policy';
export const HELM_SELECTOR: string = `${MANAGED_BY}=Helm`;

const READS = 8;

/** Helm adds these when it applies an object. They are no part of the stored manifest. */
export function marksFor({ releaseName, releaseNamespace }: ReleaseName): Marks {
  return {
    labels: { [MANAGED_BY]: 'Helm' },
    annotations: { [RELEASE_NAME]: releaseName, [RELEASE_NAMESPACE]: releaseNamespace },
  };
}

export function withReleaseMarks(object: AnyObject, release: ReleaseName): AnyObject {
  const marks = marksFor(release);
  // Kubernetes reads a label or an annotation that has no value as empty.
  const merged = (part: keyof Marks): Record<string, string> => {
    const own = Object.entries(object.metadata[part] ?? {}).map(([key, value]) => [key, value ?? ''] as const);
    return { ...Object.fromEntries(own), ...marks[part] };
  };
  return { ...object, metadata: { ...object.metadata, labels: merged('labels'), annotations: merged('annotations') } };
}

export function belongsToRelease(live: KubeObject, release: ReleaseName): boolean {
  return releaseOf(live) !== undefined && rivalOf(live, release) === undefined;
}

/** The other release that an object is marked as belonging to, if there is one. */
export function rivalOf(live: KubeObject, { releaseName, releaseNamespace }: ReleaseName): ReleaseName | undefined {
  const owner = releaseOf(live);
  return owner?.releaseName === releaseName && owner.releaseNamespace === releaseNamespace ? undefined : owner;
}

/** Whether an object stays on the cluster when its release no longer has it. */
export function outlivesRelease(object: KubeObject): boolean {
  const policy: unknown = object.metadata.annotations?.[RESOURCE_POLICY];
  return isCrd(object) || (typeof policy === 'string' && policy.trim().toLowerCase() === 'keep');
}

/**
 * Whether deleting an object would also delete objects outside the release: a CRD, or a Namespace that is not empty.
 */
export async function carriesOthers(access: Access, live: KubeObject): Promise<boolean> {
  return (
    isCrd(live) || (isNamespace(live) && (await concerning('read', live, holdsObjects(access, live.metadata.name))))
  );
}

/**
 * Whether a field manager is an earlier Helm client's, whatever that program was called: only a Helm client writes
 * Helm's annotation. A person who sets it with kubectl keeps their fields.
 */
export function isHelmClient({ manager = '', fieldsV1 }: ManagedFieldsEntry): boolean {
  const metadata = fieldsV1?.['f:metadata'] as { 'f:annotations'?: Record<string, unknown> } | undefined;
  const wroteMark = metadata?.['f:annotations']?.[`f:${RELEASE_NAME}`] !== undefined;
  return manager === FIELD_MANAGER || (wroteMark && !manager.startsWith('kubectl'));
}

/** Decides which of the objects that exist already one revision may write. */
export class Claims {
  /** The keys of the releases that own an object which `check` needs, and that are about to be removed. */
  readonly awaited: Set<string> = new Set();
  /** By identity, the objects as `check` has read them. */
  readonly seen: Map<string, AnyObject> = new Map();
  readonly #access: Access;
  readonly #release: ReleaseName;
  readonly #takeOwnership: boolean;
  /** By release key, the identities of the objects that another release still lists. */
  readonly #listed = new Map<string, Promise<Set<string> | 'unknown'>>();

  constructor(access: Access, release: ReleaseName, takeOwnership = false) {
    this.#access = access;
    this.#release = release;
    this.#takeOwnership = takeOwnership;
  }

  /**
   * Throws a Refusal if any of the objects is someone else's, before anything is written. An object without Helm's
   * annotations is the release's only if an `earlier` revision has it. Returns the identities of those that do not
   * exist.
   */
  async check(
    objects: readonly AnyObject[],
    earlier: readonly AnyObject[],
    isLeaving?: (rival: ReleaseName) => boolean,
  ): Promise<Set<string>> {
    const [known, absent] = [new Set(earlier.map(identityOf)), new Set<string>()];
    const refusals: Refusal[] = [];
    // A first install mostly goes to a new namespace. One read then shows that all the objects in it are absent.
    const vacant = earlier.length === 0 && (await this.#lacksNamespace());
    const examine = async (object: AnyObject): Promise<void> => {
      const isAbsent = vacant && object.metadata.namespace === this.#release.releaseNamespace;
      const live = isAbsent ? undefined : await concerning('read', object, this.#read(object));
      if (!live) return void absent.add(identityOf(object));
      if (live.apiVersion === object.apiVersion) this.seen.set(identityOf(object), live);
      const unclaimed = !releaseOf(live) && !known.has(identityOf(object)) && !this.#takeOwnership;
      if (!unclaimed && (await this.mayWrite(live))) return;
      const rival = rivalOf(live, this.#release);
      if (rival && isLeaving?.(rival)) this.awaited.add(releaseKeyOf(rival));
      else refusals[objects.indexOf(object)] = this.refusalOf(live);
    };
    const named = objects.filter(({ metadata }) => metadata.name !== '');
    await new PQueue({ concurrency: READS }).addAll(named.map((object) => () => examine(object)));
    const [first] = refusals.flat();
    if (first) throw first;
    return absent;
  }

  /** False for an object of another release, unless that release has left it behind. */
  async mayWrite(live: AnyObject): Promise<boolean> {
    const rival = rivalOf(live, this.#release);
    if (!rival || this.#takeOwnership) return true;
    if (!outlivesRelease(live) && !isNamespace(live)) return false;
    const key = `${rival.releaseNamespace}/${rival.releaseName}`;
    if (!this.#listed.has(key)) this.#listed.set(key, this.#objectsOf(rival));
    const listed = await this.#listed.get(key);
    return listed instanceof Set && !listed.has(identityOf(live));
  }

  refusalOf(live: KubeObject): Refusal {
    const rival = releaseOf(live);
    const holder = rival
      ? `release ${keyOf({ namespace: rival.releaseNamespace, name: rival.releaseName })}`
      : 'no release';
    return new Refusal(`${titleOf(live)} exists and belongs to ${holder}, and only takeOwnership would adopt it`);
  }

  /** False on an error: the reads of the objects then hit the same error, and report it with an object's name. */
  #lacksNamespace(): Promise<boolean> {
    const { client, signal } = this.#access;
    return client.get(Namespace, { name: this.#release.releaseNamespace }, { signal }).then(
      (found) => !found,
      () => false,
    );
  }

  /** Helm has just seen the object's API version served, so a 404 there is final and no other version is tried. */
  async #read(object: AnyObject): Promise<AnyObject | undefined> {
    const { client, signal } = this.#access;
    const kind = await client.discover(object.apiVersion, object.kind, { signal });
    return kind
      ? client.get(kind, object.metadata, { signal, exact: true })
      : (await findLive(this.#access, object))?.live;
  }

  async #objectsOf(release: ReleaseName): Promise<Set<string> | 'unknown'> {
    try {
      const records = await ReleaseRecords.read(this.#access, release);
      return new Set((await records.objectsOf(...appliedIn(records.history))).map(identityOf));
    } catch (error) {
      if (isApiError(error, 400, 403)) return 'unknown';
      throw error;
    }
  }
}

function releaseOf({ metadata: { annotations } }: KubeObject): ReleaseName | undefined {
  const { [RELEASE_NAME]: name, [RELEASE_NAMESPACE]: namespace } = annotations ?? {};
  return name && namespace ? { releaseName: name.slice(0, 63), releaseNamespace: namespace.slice(0, 63) } : undefined;
}
