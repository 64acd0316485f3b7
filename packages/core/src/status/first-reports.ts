import type { KubeObject } from '../api/object.ts';

/** This many new objects of a kind may be under way before it is a burst. */
const FEW = 30;
/** A burst is over when no new object has been reconciled for this long. */
const LULL = 3000;
const LONGEST_BURST = 300_000;

/**
 * Delays the first "in progress" status of new objects while a burst of them is reconciled. Each such status would wake
 * the roll-ups above it, only to be replaced. Meanwhile an object has no status, as if it were still in the queue.
 */
export class FirstReports {
  /** By kind, the UIDs of the objects that are under way. */
  readonly #underWay = new Map<string, Set<string | undefined>>();
  readonly #putOff = new Map<string | undefined, () => void>();
  readonly #due = new Set<string | undefined>();
  #burst?: { lull: NodeJS.Timeout; limit: NodeJS.Timeout };

  /** Whether to leave the object as it is for now. If so, `wake` is called when the burst is over. */
  putsOff({ kind, metadata: { uid } }: KubeObject, wake: () => void): boolean {
    if (this.#due.delete(uid)) return false;
    const endIn = (delay: number): NodeJS.Timeout => setTimeout(() => this.#end(), delay).unref();
    this.#burst ??= { lull: endIn(LULL), limit: endIn(LONGEST_BURST) };
    this.#burst.lull.refresh();
    const underWay = (this.#underWay.get(kind) ?? new Set()).add(uid);
    this.#underWay.set(kind, underWay);
    if (underWay.size <= FEW && !this.#putOff.has(uid)) return false;
    this.#putOff.set(uid, wake);
    return true;
  }

  /** Call it when the object has an outcome that is not interim, or is gone. */
  forget({ kind, metadata: { uid } }: KubeObject): void {
    if (this.#underWay.get(kind)?.delete(uid)) this.#burst?.lull.refresh();
    this.#putOff.delete(uid);
    this.#due.delete(uid);
  }

  #end(): void {
    for (const timer of Object.values(this.#burst ?? {})) clearTimeout(timer);
    this.#burst = undefined;
    this.#underWay.clear();
    for (const [uid, wake] of this.#putOff) {
      this.#due.add(uid);
      wake();
    }
    this.#putOff.clear();
  }
}
