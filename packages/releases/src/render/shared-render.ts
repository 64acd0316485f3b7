import { ChartError } from '@beachhead/charts';
import { Failure, hashOf, isOverLimit } from '@beachhead/core';
import type { Access } from '@beachhead/objects';
import { readFile } from 'node:fs/promises';
import type { Helm } from '../helm/helm-pool.ts';
import type { Payload } from '../record/revision.ts';
import { RenderDiscovery } from './discovery.ts';
import { Lookups } from './lookups.ts';
import { pureChartOf } from './pure-chart.ts';
import { RenderError, renderWith, type Rendered, type RenderRequest } from './render.ts';
import { isBegun, sharedWork, type Sharer } from './shared-work.ts';

type Context = Access & Sharer & { helm: Helm };

/**
 * Like `renderRelease`, but a cluster may be given what another with the same input and capabilities has rendered. That
 * takes proof: a copy of the chart in which every lookup and every random or timed call fails must render the very
 * same. The proof is a run of helm too, so it is made only once a second cluster asks.
 */
export async function renderShared(context: Context, request: RenderRequest): Promise<Rendered> {
  const discovery = await RenderDiscovery.of(context, request.promised);
  const render = (): Promise<Rendered> => renderWith(context.helm, context, request, discovery);
  if (context.sharedIn === undefined || discovery.digest === undefined) return render();
  const { chart, secrets: _secrets, promised: _promised, ...rest } = request;
  const input = hashOf([chart.digest, rest, discovery.digest]);

  let proof: string | undefined;
  if (isBegun(context, ['render', input])) {
    // The proof comes first, so that no cluster waits for a render that is blocked on another cluster's lookups.
    proof = await sharedWork(context, ['proof', input], () => pureOutputOf(context, request, discovery)).catch(
      () => void context.signal.throwIfAborted(),
    );
    if (proof === undefined) return render();
  }

  let own: Rendered | undefined;
  const first = await sharedWork(context, ['render', input], async () => {
    own = await render();
    return own.lookups.consulted ? undefined : { payload: own.payload, output: outputOf(own.payload) };
  });
  if (own) return own;
  if (!first || first.output !== proof) return render();
  context.pool.noteShared();
  const now = new Date().toISOString();
  const info = { ...first.payload.info, first_deployed: now, last_deployed: now };
  return { payload: { ...first.payload, info }, lookups: new Lookups(context) };
}

/** Undefined if the chart cannot be rendered without an impure call. It throws if it could not find out. */
async function pureOutputOf(
  context: Context,
  request: RenderRequest,
  discovery: RenderDiscovery,
): Promise<string | undefined> {
  const { chart } = request;
  try {
    const archive = await pureChartOf('path' in chart ? await readFile(chart.path) : chart.archive);
    const copy = { ...request, chart: { archive, digest: `pure ${chart.digest}` }, checkSchema: false };
    const { payload, lookups } = await renderWith(context.helm, context, copy, discovery);
    return lookups.consulted ? undefined : outputOf(payload);
  } catch (error) {
    const isRefusal = error instanceof RenderError || error instanceof ChartError || isOverLimit(error);
    if (isRefusal || (error instanceof Failure && error.remedy === 'stall')) return undefined;
    throw error;
  }
}

function outputOf({ manifest, hooks, info }: Payload): string {
  return hashOf([manifest, hooks, info.notes]);
}
