import {
  backoffDelay,
  ConnectionError,
  exactJson,
  hashOf,
  isApiError,
  listSome,
  parseExactJson,
  pause,
} from '@beachhead/core';
import type { AnyObject, EventReport, KubeClient } from '@beachhead/core';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { recreate } from '../apply/apply-object.ts';
import { isAutoscaled, replicasOf } from '../apply/controlled-fields.ts';
import { causeOf } from '../apply/object-error.ts';
import { LiveObject } from '../live/live-object.ts';
import { isExpiringJob } from '../manifest/kinds.ts';
import { Comparison, exemptionFor, isIgnored } from './comparison.ts';
import { RepairBackoff, restore } from './repair.ts';
import { wantedObject, type Marks } from './wanted-object.ts';

/** The owner that applied the guarded objects, such as a release. Repairs are made with its field manager. */
export interface DriftOwner {
  fieldManager: string;
  /** Selects all the owner's objects. One that loses the label drops out of the watch, which counts as a change. */
  labelSelector: string;
  /** The namespace of objects that have none in the manifest. */
  namespace: string;
  /** The owner's labels and annotations. They are restored even if an exclusion covers them. */
  marks?: Marks;
  /** Advice for messages on how to exempt an object or a field, in the imperative: `add it to driftExclusions`. */
  wayOut: string;
  /** Whether the manifest is still the one to enforce. Called before each repair, and every few seconds while false. */
  isInForce(signal: AbortSignal): Promise<boolean>;
  /** Called after each read. An object for which it returns false is left alone. By default all objects are owned. */
  owns?(live: AnyObject): boolean;
}

/** An object that stays unlike its manifest. The message names the object and its fields, and no value. */
export interface UnrepairedDrift {
  reason: 'DriftNotRepaired' | 'DriftContested';
  message: string;
}

export interface DriftOptions {
  client: KubeClient;
  /** The owner whose manifest is enforced. */
  keeper: DriftOwner;
  /** JSON pointers to the fields of an object that are left alone. The empty pointer excludes the whole object. */
  excludedPaths?(this: void, object: AnyObject): string[];
  /** The reasons are DriftRepaired, DriftNotRepaired, DriftContested and ForeignFields. */
  onEvent(this: void, event: Required<Pick<EventReport, 'type' | 'reason' | 'message'>>): void;
  /** Called when `unrepaired` may have changed. */
  onChange?(this: void): void;
}

const REPORT_FOREIGN = 'beachhead.dev/report-foreign-fields';
const RETRY = { first: 500, longest: 300_000 };
const OWNER_BUSY_DELAY = 3000;
const NAMED = 10;
/** Milliseconds without a repair after which an object is no longer reported as DriftContested. */
const CONTESTED_CLEARS_AFTER = 30_000;

/** Keeps one object as its manifest has it. */
export class ObjectGuard {
  unrepaired?: UnrepairedDrift;
  readonly #options: DriftOptions;
  readonly #signal: AbortSignal;
  readonly #live: LiveObject;
  /** Deflated JSON, in a string: a Buffer would pin the larger block that zlib cut it from. */
  readonly #packed: string;
  readonly #running: Promise<void>;
  #backoff?: RepairBackoff;
  #lastWarnings?: Record<string, string>;
  #ignored = false;
  /** The object's `stateOf` after the last repair. While that is unchanged, another repair would not help. */
  #stateAfterRepair?: string;
  /** Set if the API server refused the last repair. */
  #refusal?: UnrepairedDrift;
  #calmAt = 0;
  #failures = 0;

  constructor(object: AnyObject, options: DriftOptions, signal: AbortSignal) {
    this.#options = options;
    this.#signal = signal;
    this.#live = new LiveObject(options.client, object, options.keeper, signal);
    this.#packed = deflateRawSync(exactJson(wantedObject(object, options.keeper.marks)), { level: 1 }).toString(
      'latin1',
    );
    this.#running = isIgnored(object) ? Promise.resolve() : this.#run();
  }

  /** Call it once the signal is aborted. */
  close(): Promise<void> {
    this.#live.close();
    return this.#running;
  }

  async #run(): Promise<void> {
    while (!this.#signal.aborted) {
      try {
        const again = await this.#check();
        this.#failures = 0;
        await this.#live.changed(again);
      } catch (error) {
        if (this.#signal.aborted) return;
        // An unreachable cluster is reported as such, and a 409 only means that the object changed once more.
        const passing = error instanceof ConnectionError || isApiError(error, 409);
        if (!passing) this.#giveUp('DriftNotRepaired', `cannot be kept as its manifest has it: ${causeOf(error)}.`);
        await pause(backoffDelay(passing ? { ...RETRY, longest: 5000 } : RETRY, ++this.#failures), this.#signal);
      }
    }
  }

  /** Returns the milliseconds after which to check again, even if nothing changes. */
  async #check(): Promise<number | undefined> {
    const { client, keeper, excludedPaths, onEvent } = this.#options;
    const live = await this.#live.read();
    const { kind, name, title } = this.#live;
    const wanted = parseExactJson(inflateRawSync(Buffer.from(this.#packed, 'latin1')).toString()) as AnyObject;
    Object.assign(wanted.metadata, name);
    const paths = excludedPaths?.(wanted) ?? [];
    if (live && keeper.owns?.(live) === false) return this.#settle();
    if (live) this.#ignored = isIgnored(live);
    if (this.#ignored || paths.includes('') || live?.metadata.deletionTimestamp) return this.#settle();
    if (!live && isExpiringJob(wanted)) return this.#settle();
    if (!kind) throw new Error(`the cluster does not serve ${wanted.kind} in ${wanted.apiVersion}`);

    const comparison = live && (await this.#compare(wanted, live, paths));
    const fields = comparison?.drifted ?? [''];
    if (fields.length === 0) return this.#settle();
    if (live && stateOf(live) === this.#stateAfterRepair) return this.#settle(this.#refusal);
    const what = live ? `was changed at ${listSome(fields, NAMED)}` : 'was deleted';
    const delay = (this.#backoff ??= new RepairBackoff()).delayOf(fields, Date.now());
    if (delay > 0) {
      const advice = `Stop whatever changes it, or ${keeper.wayOut}.`;
      this.#giveUp('DriftContested', `${what} again and again, so repairs are slowing down. ${advice}`);
      return delay;
    }
    if (!(await keeper.isInForce(this.#signal))) return OWNER_BUSY_DELAY;
    this.#signal.throwIfAborted();

    try {
      const result = await (live && comparison
        ? restore(client, kind, live, comparison, keeper.fieldManager)
        : recreate(client, kind, wanted, keeper.fieldManager));
      [this.#stateAfterRepair, this.#refusal] = [stateOf(result), undefined];
    } catch (error) {
      if (!live || !isApiError(error, 422)) throw error;
      this.#stateAfterRepair = stateOf(live);
      const advice = `Delete it to have it made anew, or ${keeper.wayOut}.`;
      this.#refusal = this.#giveUp('DriftNotRepaired', `${what} and cannot be put back: ${causeOf(error)}. ${advice}`);
      return undefined;
    }
    this.#backoff.record(fields, Date.now());
    delete this.#lastWarnings?.DriftNotRepaired;
    onEvent({ type: 'Normal', reason: 'DriftRepaired', message: `${title} ${what}, and has been put back.` });
    this.#calmAt = Date.now() + CONTESTED_CLEARS_AFTER;
    return this.#settle();
  }

  /**
   * Ends a check that leaves nothing to repair. DriftContested stays set until `CONTESTED_CLEARS_AFTER` has passed since the last repair,
   * and until then this returns the milliseconds left.
   */
  #settle(refusal?: UnrepairedDrift): number | undefined {
    const left = this.#calmAt - Date.now();
    if (!refusal && this.unrepaired?.reason === 'DriftContested' && left > 0) return left;
    this.#setUnrepaired(refusal);
    return undefined;
  }

  #giveUp(reason: UnrepairedDrift['reason'], text: string): UnrepairedDrift {
    const drift = { reason, message: `${this.#live.title} ${text}` };
    this.#warn(reason, text);
    this.#setUnrepaired(drift);
    return drift;
  }

  #setUnrepaired(drift: UnrepairedDrift | undefined): void {
    if (drift?.message === this.unrepaired?.message) return;
    this.unrepaired = drift;
    this.#options.onChange?.();
  }

  async #compare(wanted: AnyObject, live: AnyObject, paths: string[]): Promise<Comparison> {
    const { keeper } = this.#options;
    const compare = (excluded: string[]): Comparison =>
      new Comparison(wanted, live, exemptionFor(wanted, live, excluded, keeper), keeper.fieldManager);
    let comparison = compare(paths);
    // An earlier repair may have applied an autoscaler's replica count under our field manager. That count does not
    // show as drift, but this repair must not reset it either.
    const rescaled =
      comparison.drifted.length > 0 && replicasOf(wanted) !== undefined && replicasOf(wanted) !== replicasOf(live);
    if (rescaled && (await isAutoscaled(this.#options.client, live, this.#signal))) {
      comparison = compare([...paths, '/spec/replicas']);
    }
    if (live.metadata.annotations?.[REPORT_FOREIGN] === 'true') {
      const added = comparison.foreign
        .filter(({ pointer }) => !pointer.endsWith(REPORT_FOREIGN.replace('/', '~1')))
        .map(({ pointer, managers }) => `${pointer} (by ${managers.join(', ')})`);
      if (added.length === 0) delete this.#lastWarnings?.ForeignFields;
      else
        this.#warn(
          'ForeignFields',
          `has fields that its manifest does not set, which stay: ${listSome(added, NAMED)}.`,
        );
    }
    return comparison;
  }

  #warn(reason: string, text: string): void {
    if (this.#lastWarnings?.[reason] === text) return;
    this.#lastWarnings = { ...this.#lastWarnings, [reason]: text };
    this.#options.onEvent({ type: 'Warning', reason, message: `${this.#live.title} ${text}` });
  }
}

/** A digest of the object that stays the same while only the status changes. */
function stateOf({ metadata: { uid, labels, annotations, finalizers }, ...content }: AnyObject): string {
  return hashOf([uid, labels, annotations, finalizers, { ...content, status: undefined }]);
}
