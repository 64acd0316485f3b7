import { keyOf, whenAborted, withDeadline } from '@beachhead/core';
import PQueue from 'p-queue';
import { refusalFor, type Tools } from './access-review.ts';
import { admit, isHarmless } from './admission.ts';
import type { WebhookContext } from './flags.ts';
import { AdmissionDenial, type Review } from './review.ts';
import type { Decide } from './server.ts';

const MOST_WAITING = 64;

/** Limits how many reviews run at once, and gives each a deadline. No namespace gets more than half of the slots. */
export function gate(tools: Tools, { flags, log, metrics }: WebhookContext): Decide {
  const reviews = metrics.counter('beachhead_webhook_reviews_total', 'Reviews answered, by status code', ['code']);
  const everyone = new PQueue({ concurrency: flags.webhookConcurrent });
  const lanes = new Map<string | undefined, PQueue>();
  const late = new AdmissionDenial(
    504,
    `fetching, rendering and checking the chart took more than ${flags.webhookTimeout / 1000}s. ` +
      'Check that the server of spec.chart.path answers, and try again.',
  );
  let inside = 0;

  async function inTurn(review: Review, signal: AbortSignal): Promise<void> {
    const { namespace } = review.chart.metadata;
    const lane = lanes.get(namespace) ?? new PQueue({ concurrency: Math.ceil(flags.webhookConcurrent / 2) });
    if (inside >= flags.webhookConcurrent + MOST_WAITING || lane.size >= MOST_WAITING / 2) {
      throw new AdmissionDenial(
        429,
        'too many HelmCharts are waiting to be checked. Try again, or raise --webhook-concurrent.',
      );
    }
    if (!lanes.has(namespace))
      lanes.set(
        namespace,
        lane.once('idle', () => lanes.delete(namespace)),
      );
    inside++;
    // The queues are not given the signal, since on abort they would free a slot while its work still runs.
    await lane.add(() => everyone.add(() => admit(tools, review, signal))).finally(() => inside--);
  }

  async function decide(review: Review, signal: AbortSignal): Promise<AdmissionDenial | undefined> {
    const work = async (): Promise<undefined> => void (isHarmless(review) || (await inTurn(review, signal)));
    const verdict = work().catch((error: unknown) => (signal.aborted ? late : refusalFor(error)));
    return Promise.race([verdict, whenAborted(signal).then(() => late)]);
  }

  return async (review, gone) => {
    const refusal = await withDeadline(flags.webhookTimeout, gone, (signal) => decide(review, signal));
    const code = refusal?.code ?? 200;
    reviews.inc({ code });
    // The message is not logged, since it may contain what a template read.
    const fields = {
      chart: keyOf(review.chart.metadata),
      user: review.requester.username,
      dryRun: review.dryRun,
      code,
    };
    log.info(refusal ? 'HelmChart refused' : 'HelmChart admitted', fields);
    return refusal;
  };
}
