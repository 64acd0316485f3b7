import { clip, Failure, type KubeClient, type KubeObject, type LocalChart, messageOf } from '@beachhead/core';
import { findLive } from '@beachhead/objects';
import { everyEntryOf } from '../inventory/inventory.ts';
import type { InventoryStore } from '../inventory/inventory-store.ts';
import { type ResourceAccess, mayDo, type Render, type Renderer, type RenderStore } from '../render/index.ts';
import { refuseStrayLogin } from './logins.ts';
import { AdmissionDenial, type Review } from './review.ts';
import { problemsOf } from './rights/render-rights.ts';
import { Rights } from './rights/rights.ts';

export interface Tools {
  /** A client that may write on a standby replica too. */
  client: KubeClient;
  renderer: Renderer;
  store: RenderStore;
  inventories: InventoryStore;
  /** Whether callers have shown a client certificate, so that a review is known to be the API server's. */
  verified: boolean;
}

const MOST_LISTED = 10;
const LONGEST_LINE = 300;

/** These failures occur before any template runs, so their messages cannot leak the result of a `lookup`. */
const BEFORE_TEMPLATES = new Set([
  ...['InvalidName', 'InvalidChartSource', 'FetchFailed', 'InvalidChart', 'InvalidValues'],
  ...['SecretForbidden', 'SecretNotFound', 'InvalidSecret'],
]);

const WITHHELD =
  'the chart passes when `lookup` finds nothing, but not when it reads the cluster as this user, and the reason may ' +
  'hold what it read. Check that the user may read all that the chart looks up, and create all that it then renders. ' +
  'With --webhook-client-ca the reason is shown.';

/** Checks one review's render against the requester's RBAC rights. */
export class AccessReview {
  readonly #tools: Tools;
  readonly #review: Review;
  readonly #signal: AbortSignal;
  readonly #rights: Rights;

  constructor(tools: Tools, review: Review, signal: AbortSignal) {
    this.#tools = tools;
    this.#review = review;
    this.#signal = signal;
    this.#rights = new Rights(async (right) => {
      if (!('path' in right)) return mayDo(tools.client, review.requester, right, signal);
      const { username: user, ...identity } = review.requester;
      const body = { spec: { user, ...identity, nonResourceAttributes: right } };
      const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
      return (await tools.client.request<{ status: { allowed: boolean } }>({ method: 'POST', path, body, signal }))
        .status.allowed;
    });
  }

  /** Renders the chart as the requester, or uses the stored render `held`. Throws unless the render is allowed. */
  async pass(held?: Render): Promise<Render> {
    const { client, renderer, store, verified } = this.#tools;
    const { chart, before, requester } = this.#review;
    const signal = this.#signal;
    if (!verified) await refuseStrayLogin(chart, client, this.#rights, signal);
    const [earlier, owned] = before ? await Promise.all([store.lastApplied(before, signal), this.#owned(before)]) : [];
    let hasRead = held !== undefined;
    const may = async (access: ResourceAccess): Promise<boolean> => {
      const allowed = await this.#rights.has(access);
      hasRead ||= allowed;
      return allowed;
    };
    try {
      const render =
        held ?? (await renderer.render(chart, { viewer: { may, username: requester.username }, earlier, signal }));
      await this.#check(render, owned);
      return render;
    } catch (error) {
      const isEarly = error instanceof Failure && BEFORE_TEMPLATES.has(error.reason);
      if (verified || !hasRead || isEarly || signal.aborted) throw error;
      // The caller may be posing as anyone, and a template can put what it read into an error or an object's name. So
      // the reason is taken from a render that reads nothing.
      await this.#check(await renderer.render(chart, { viewer: { owns: () => false }, signal }), owned);
      throw new AdmissionDenial(403, WITHHELD);
    }
  }

  /** What the operator has made for the HelmChart, or is about to. */
  async #owned(before: LocalChart): Promise<KubeObject[]> {
    const { store, inventories } = this.#tools;
    const pending = await store.load(before, this.#signal);
    const inventory = await inventories.read(before, this.#signal);
    return [...(inventory ? everyEntryOf(inventory) : []), ...(pending?.objects ?? [])];
  }

  async #check({ objects }: Render, earlier: readonly KubeObject[] = []): Promise<void> {
    const { client } = this.#tools;
    const options = { signal: this.#signal };
    const problems = await problemsOf({ objects, earlier }, this.#rights, {
      discover: (apiVersion, kind) => client.discover(apiVersion, kind, options),
      find: (object) => findLive({ client, ...options }, object),
    });
    if (problems.length === 0) return;
    const lines = problems.slice(0, MOST_LISTED).map((problem) => `- ${clip(problem, LONGEST_LINE)}`);
    if (problems.length > MOST_LISTED) lines.push(`- and ${problems.length - MOST_LISTED} more`);
    const cause = `${this.#review.requester.username} may not do by hand what the chart would do:`;
    throw new AdmissionDenial(
      403,
      [cause, ...lines, 'Grant those rights, or turn those parts off in spec.values.'].join('\n'),
    );
  }
}

export function refusalFor(error: unknown): AdmissionDenial {
  if (error instanceof AdmissionDenial) return error;
  if (error instanceof Failure)
    return new AdmissionDenial(error.reason.endsWith('Forbidden') ? 403 : 422, error.message);
  return new AdmissionDenial(500, `the HelmChart cannot be checked: ${messageOf(error)}. Try again.`);
}
