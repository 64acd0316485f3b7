import { hashOf, keyOf, LocalChart, ValidatingWebhookConfiguration } from '@beachhead/core';
import { inputOf, type Render, type UserInfo } from '../render/index.ts';
import { RENDER_ANNOTATION } from '../render/index.ts';
import { AccessReview, type Tools } from './access-review.ts';
import { CONFIGURATION, UNREGISTERED } from './registration.ts';
import { AdmissionDenial, type Review } from './review.ts';

const CREDENTIAL_ID = 'authentication.kubernetes.io/credential-id';

/** Whether the review is of an update that needs no new render. */
export function isHarmless({ chart, before }: Review): boolean {
  return before !== undefined && (Boolean(before.metadata.deletionTimestamp) || inputOf(chart) === inputOf(before));
}

/**
 * Throws unless the HelmChart may be stored, and saves its render.
 *
 * A review may be forged. So an input's render is written only once, and only while the cluster does not have that
 * input, and every review that passes has checked that same render. The API server stores no input without a real
 * review, so the real review checks any render that was saved before it, and no render can be saved after.
 */
export async function admit(tools: Tools, review: Review, signal: AbortSignal): Promise<void> {
  const { chart, requester, dryRun } = review;
  const approval = { approvedFor: requester.username, approvedAs: digestOf(requester) };
  const ours = (render: Render): Render => {
    if (render.approvedAs === approval.approvedAs) return render;
    const cause = "another user's request for this very change was checked a moment ago, and its render stands";
    throw new AdmissionDenial(
      409,
      `${cause}. Set the annotation ${RENDER_ANNOTATION} to a new value along with your change.`,
    );
  };

  signal.throwIfAborted();
  await requirePending(tools, review, signal);
  const accessReview = new AccessReview(tools, review, signal);
  // The API server asks again when the object's status changes during a review.
  const held = await tools.store.load(chart, signal);
  const render = { ...(await accessReview.pass(held && ours(held))), ...approval };
  if (dryRun) return;

  // A render that was already stored is saved again, since it may have been garbage-collected meanwhile.
  await requirePending(tools, review, signal);
  const stored = await tools.store.save(chart, render, signal);
  if (hashOf(stored) !== hashOf(render)) await accessReview.pass(ours(stored));
}

/** Throws unless the API server could be waiting for the answer to this review. */
async function requirePending({ client }: Tools, { chart, before }: Review, signal: AbortSignal): Promise<void> {
  const [live, configuration] = await Promise.all([
    client.get(LocalChart, chart.metadata, { signal }),
    client.get(ValidatingWebhookConfiguration, { name: CONFIGURATION }, { signal }),
  ]);
  if (!configuration) throw new AdmissionDenial(503, UNREGISTERED);
  const isThis = (other?: LocalChart): other is LocalChart =>
    other !== undefined && other.metadata.uid === chart.metadata.uid && keyOf(other.metadata) === keyOf(chart.metadata);
  if (before ? isThis(before) && isThis(live) && inputOf(live) === inputOf(before) : !isThis(live)) return;
  throw new AdmissionDenial(
    409,
    `HelmChart ${keyOf(chart.metadata)} has changed since this request was made. Try again.`,
  );
}

/** Hashes a user's identity. Groups and scopes affect what `lookup` shows, so they count. The token's ID does not. */
function digestOf({ username, uid = '', groups = [], extra = {} }: UserInfo): string {
  return hashOf([username, uid, groups.toSorted(), { ...extra, [CREDENTIAL_ID]: [] }]);
}
