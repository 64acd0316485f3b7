import { Failure, retry, titleOf, type AnyObject, type ManagedFieldsEntry, type ObjectTerms } from '@beachhead/core';
import { concerning, findLive, identityOf } from '@beachhead/objects';
import { releaseKeyOf, type DeployStep, type ReleaseName } from '@beachhead/profiles';
import PQueue from 'p-queue';
import { appliedIn } from '../record/release-history.ts';
import { bearsMark } from '../record/release-labels.ts';
import { ReleaseRecords } from '../record/release-records.ts';
import { neighbourNamed, wantedBy, type Neighbourhood } from './neighbours.ts';
import { belongsToRelease, isHelmClient, rivalOf } from './ownership.ts';

export type ObjectClaimant = ReleaseName & Pick<DeployStep, 'owner' | 'tier'> & { objects: ObjectTerms };

/** Which of a revision's objects exist on the cluster, and who owns them. */
export interface Survey {
  /** The identities of those that do not exist. */
  absent: Set<string>;
  /** The objects that exist and that the release may take over. */
  takable: AnyObject[];
  /** Names the first object that another owner keeps. */
  conflict?: Failure;
}

/** Another release that owns an object which this one wants. */
interface Holder {
  wanted: ReadonlySet<string>;
  /** The two tiers to compare, and the field that sets them. Missing for a chart, which never gives up an object. */
  rank?: { own: number; theirs: number; field: string };
}

const SVELTOS = 'projectsveltos.io/';
const DEFAULT_TIER = 100;
const READS = 8;

/** Decides which objects a release of plain objects may write. Unlike a chart, it adopts those that have no owner. */
export class ObjectClaims {
  /** The keys of the releases that have lost an object to this one. */
  readonly displaced: Set<string> = new Set();
  readonly #context: Neighbourhood;
  readonly #step: ObjectClaimant;
  readonly #holders = new Map<string, Promise<Holder>>();

  constructor(context: Neighbourhood, step: ObjectClaimant) {
    this.#context = context;
    this.#step = step;
  }

  async survey(objects: readonly AnyObject[]): Promise<Survey> {
    const survey: Survey = { absent: new Set(), takable: [] };
    const examine = async (object: AnyObject): Promise<string[]> => {
      const found = await concerning('read', object, findLive(this.#context, object));
      if (!found) survey.absent.add(identityOf(object));
      if (!found || belongsToRelease(found.live, this.#step)) return [];
      const objection = await this.#objectionTo(found.live);
      if (objection) return [`${titleOf(found.live)} ${objection}`];
      survey.takable.push(object);
      return [];
    };
    const [first, ...others] = (
      await new PQueue({ concurrency: READS }).addAll(objects.map((one) => () => examine(one)))
    ).flat();
    const more = others.length > 0 ? ` There are ${others.length} more such objects.` : '';
    return { ...survey, conflict: first === undefined ? undefined : retry('Conflict', first + more) };
  }

  async mayWrite(live: AnyObject): Promise<boolean> {
    return belongsToRelease(live, this.#step) || (await this.#objectionTo(live)) === undefined;
  }

  async #objectionTo(live: AnyObject): Promise<string | undefined> {
    const rival = rivalOf(live, this.#step);
    if (!rival) return this.#objectionOfSveltos(live);
    const key = releaseKeyOf(rival);
    if (!this.#holders.has(key)) this.#holders.set(key, this.#holderOf(rival));
    const { wanted, rank } = (await this.#holders.get(key)) ?? {};
    if (!wanted?.has(identityOf(live))) return undefined;
    if (!rank) return `belongs to the chart of release ${key}. Leave it out here, and change it there with a patch.`;
    if (rank.own < rank.theirs) return void this.displaced.add(key);
    return `belongs to release ${key}. Remove it from one of the two, or take it over with a lower ${rank.field}.`;
  }

  async #holderOf(rival: ReleaseName): Promise<Holder> {
    const context = this.#context;
    const { owner, tier: own = DEFAULT_TIER, objects: terms } = this.#step;
    const byProfile = (theirs = DEFAULT_TIER): Holder['rank'] => ({ own, theirs, field: 'tier (a higher priority)' });
    const neighbour = neighbourNamed(rival, context);
    // A release whose source cannot be read keeps the objects in its records.
    const wanted =
      neighbour &&
      (await wantedBy(neighbour, context).catch((error: unknown) => {
        if (!(error instanceof Failure)) throw error;
      }));
    if (neighbour && wanted) {
      const { step } = neighbour;
      if (step.action === 'Remove' || !step.objects) return { wanted };
      const byEntry = { own: terms.tier, theirs: step.objects.tier, field: 'tier on this entry' };
      return { wanted, rank: step.owner === owner ? byEntry : byProfile(step.tier) };
    }

    const records = await ReleaseRecords.read(context, rival);
    const { latest, history } = records;
    const listed = new Set((await records.objectsOf(...appliedIn(history))).map(identityOf));
    if (!latest || !bearsMark(latest, 'objects')) return { wanted: listed };
    // Only a release that is left behind on purpose has no tier on record.
    const abandoned = latest.tier === undefined && !neighbour && !context.neighbours.isObserved(releaseKeyOf(rival));
    return { wanted: abandoned ? new Set() : listed, rank: byProfile(latest.tier ?? 0) };
  }

  /** What Sveltos deployed for this very profile, or from this source at this tier, is taken over in place. */
  #objectionOfSveltos({ metadata: { annotations } }: AnyObject): string | undefined {
    const of = (name: string): string | undefined => annotations?.[SVELTOS + name];
    const { tier = DEFAULT_TIER, objects: terms } = this.#step;
    const [kind, name] = [of('owner-kind'), of('owner-name')];
    const theirs = Number(of('owner-tier') ?? DEFAULT_TIER);
    const sameSource = `${of('reference-kind')}/${of('reference-name')}` === terms.source;
    if (!kind || !name || `${kind}/${name.split('/').at(-1)}` === terms.profile) return undefined;
    if (tier < theirs || (tier === theirs && sameSource)) return undefined;
    return (
      `was deployed by Sveltos for ${kind} ${name}, at tier ${theirs}. Remove it from one of the two, or take it over ` +
      `with a lower tier. If that profile is gone, remove the object's annotation ${SVELTOS}owner-name.`
    );
  }
}

/** Whether a field manager is a tool that deployed the object before, so that its fields become the release's. */
export function isFormerDeployer(entry: ManagedFieldsEntry): boolean {
  const metadata = entry.fieldsV1?.['f:metadata'] as { 'f:annotations'?: Record<string, unknown> } | undefined;
  const wroteMark = metadata?.['f:annotations']?.[`f:${SVELTOS}owner-name`] !== undefined;
  return (
    isHelmClient(entry) ||
    entry.manager === 'application/apply-patch' ||
    (wroteMark && !entry.manager?.startsWith('kubectl'))
  );
}
