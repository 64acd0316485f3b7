import type { Values } from '@beachhead/charts';
import { Failure, hashOf, type Kind, messageOf, retry, stall } from '@beachhead/core';
import { type Access, isPassing, type KindName } from '@beachhead/objects';
import type { ReleaseName } from '@beachhead/profiles';
import { LRUCache } from 'lru-cache';
import type { Helm } from '../helm/helm-pool.ts';
import { errorLineOf, flagsOf, type HelmExit, RENDER_LIMITS, valuesInput } from '../helm/helm-process.ts';
import { maskOf } from '../helm/masking.ts';
import { type Payload, Revision } from '../record/revision.ts';
import { RenderDiscovery } from './discovery.ts';
import { type LookupPolicy, Lookups } from './lookups.ts';
import { openReadOnlyProxy } from './read-only-proxy.ts';

export interface RenderRequest extends ReleaseName {
  /** The archive, as a file of this machine or as bytes. */
  chart: { digest: string } & ({ path: string } | { archive: Uint8Array });
  values: Values;
  /** The texts to mask in errors. */
  secrets: readonly string[];
  /** Makes it an upgrade, to the revision after this one. `chart` and `config` count only with `previousValues`. */
  previous?: Pick<Payload, 'version' | 'chart' | 'config'>;
  previousValues?: 'reuse' | 'reset-then-reuse';
  /** Kinds to count as served, such as those of the chart's crds/. */
  promised?: readonly Kind[];
  /** Leave it off for a schema that refers to anything outside itself, which helm would fetch. */
  checkSchema: boolean;
  subchartNotes?: boolean;
  policy?: LookupPolicy;
}

export interface Rendered {
  /** The record that helm would store. */
  payload: Payload;
  lookups: Lookups;
}

/** Helm refused the chart or its values. The message is helm's, with secrets hidden and no full stop. */
export class RenderError extends Error {
  override readonly name = 'RenderError';
  /** The kinds that were rendered, and that the cluster does not serve. */
  readonly missingKinds: KindName[];
  readonly lookups: Lookups;

  constructor(message: string, missingKinds: KindName[], lookups: Lookups) {
    super(message);
    this.missingKinds = missingKinds;
    this.lookups = lookups;
  }
}

/** The largest real charts render a third of this. */
const MOST_MIB = 16;

/**
 * Turns off helm's discovery cache, by putting a file where its folder would be. Helm would write some 70 files there
 * and read a third of them for each object, while its HTTP cache holds the same data in two.
 */
const NO_DISCOVERY_CACHE = { '.kube/cache/discovery': '' };

/** Remembers the renders that exceeded a limit, which would otherwise hold the pool as long again for each cluster. */
const overruns = new LRUCache<string, Failure>({ max: 100, ttl: 600_000 });

/**
 * Has the real helm render a release as it would on this cluster, with its Capabilities and `lookup`, and without a way
 * to change anything. Throws a RenderError if helm refuses, and the cluster's own error if that cannot be read.
 */
export async function renderRelease(helm: Helm, access: Access, request: RenderRequest): Promise<Rendered> {
  return renderWith(helm, access, request, await RenderDiscovery.of(access, request.promised));
}

/** Like `renderRelease`, for a caller that has already read the cluster's discovery. */
export async function renderWith(
  helm: Helm,
  access: Access,
  request: RenderRequest,
  discovery: RenderDiscovery,
): Promise<Rendered> {
  const { releaseName, releaseNamespace, chart, values, previous } = request;
  const input = hashOf([chart.digest, values, releaseName, releaseNamespace, previous]);
  const lookups = new Lookups(access, request.policy);
  const proxy = await openReadOnlyProxy({
    discover: (path) => discovery.answer(path),
    read: (lookup) => lookups.read(lookup),
    records: previous ? [await standInFor(request, previous)] : [],
  });
  const onStart = (): void => {
    const overrun = overruns.get(input);
    if (overrun) throw overrun;
  };
  const call = { ...commandFor(request), kubeconfig: proxy.kubeconfig, capture: true, limited: true, onStart };
  const exit = await helm({ ...call, timeout: RENDER_LIMITS.deadline }, access.signal).finally(() => proxy.close());

  // Helm does without the discovery of an extension that is down, so an error counts only if helm has failed.
  const error = proxy.error();
  if (error instanceof Failure || (!exit.succeeded && isPassing(error))) throw error as Error;
  if (exit.exceeded === 'deadline' && proxy.waited() > RENDER_LIMITS.deadline / 2) {
    throw retry('ClusterError', "the cluster answers the chart's lookups too slowly. Check its API server.");
  }
  if (exit.killed)
    throw retry('HelmUnavailable', `${errorLineOf(exit.stderr)}. Check the --helm flag, and this Pod's memory.`);
  if (exit.exceeded) {
    const failure = overrunOf(exit);
    if (failure.remedy === 'stall' && !lookups.consulted) overruns.set(input, failure);
    throw failure;
  }
  if (!exit.succeeded) {
    const mask = maskOf([...request.secrets, ...lookups.secrets]);
    const cause = errorLineOf(mask(exit.stderr.replaceAll(proxy.url, '')));
    const behind = error ? ` (${mask(messageOf(error))})` : '';
    throw new RenderError(cause + behind, missingKindsIn(exit.stderr), lookups);
  }

  const payload = JSON.parse(exit.stdout) as Payload;
  const size = [payload, ...(payload.hooks ?? [])].reduce((sum, { manifest = '' }) => sum + manifest.length, 0);
  if (size <= MOST_MIB * 2 ** 20) return { payload, lookups };
  throw stall(
    'RenderTooLarge',
    `the chart renders to more than ${MOST_MIB} MiB. Split it, or turn parts off in its values.`,
  );
}

function commandFor(request: RenderRequest): Pick<Parameters<Helm>[0], 'args' | 'stdin' | 'files'> {
  const { releaseName, releaseNamespace, chart, values, previousValues = 'reset' } = request;
  const flags = flagsOf({
    install: true,
    'dry-run': 'server',
    output: 'json',
    namespace: releaseNamespace,
    values: '-',
    // Left to itself, helm keeps the previous values when the new ones are empty.
    [`${previousValues}-values`]: true,
    // The API server makes the same checks, and helm spends half its time on them.
    'disable-openapi-validation': true,
    'take-ownership': true,
    'skip-schema-validation': !request.checkSchema,
    'render-subchart-notes': request.subchartNotes,
    // Lifts helm's rate limit, which is meant to spare an API server. Here helm talks only to the local proxy.
    qps: 10_000,
    'burst-limit': 10_000,
  });
  return {
    args: ['upgrade', ...flags, '--', releaseName, 'path' in chart ? chart.path : './chart.tgz'],
    stdin: valuesInput(values),
    files: { ...NO_DISCOVERY_CACHE, ...('archive' in chart && { 'chart.tgz': chart.archive }) },
  };
}

/**
 * A stand-in for the release's latest record. It has no manifest and is never pending, so helm renders whatever state
 * the real records are in.
 */
async function standInFor(
  { releaseName: name, releaseNamespace: namespace }: RenderRequest,
  { version, chart, config }: NonNullable<RenderRequest['previous']>,
): Promise<object> {
  const status = 'deployed';
  const slim = chart && { metadata: chart.metadata, values: chart.values };
  const revision = await Revision.of({ name, namespace, version, info: { status }, chart: slim, config });
  return {
    metadata: { name, namespace, labels: { name, owner: 'helm', status, version: String(version) } },
    data: { release: revision.encode().toString('base64') },
  };
}

// Time by the clock can be used up by other work on the machine, so it is worth another try.
function overrunOf({ stderr, exceeded }: HelmExit): Failure {
  const message = `the chart cannot be rendered: ${errorLineOf(stderr)}. Look for a long loop in it, or in its values.`;
  return (exceeded === 'deadline' ? retry : stall)('RenderTooLarge', message);
}

/** Helm prints nothing of a render that has a kind it cannot find, and names that kind only in these words. */
function missingKindsIn(stderr: string): KindName[] {
  const matches = stderr.matchAll(/no matches for kind "([\w-]{1,63})" in version "([\w./-]{1,317})"/g);
  return [...new Map([...matches].map(([text, kind = '', apiVersion = '']) => [text, { kind, apiVersion }])).values()];
}
