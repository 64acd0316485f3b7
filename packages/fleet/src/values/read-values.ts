import { chartTreeOf, readChart, type ChartTree } from '@beachhead/charts';
import { HelmChart, HelmRepository, keyOf, messageOf, type KubeClient } from '@beachhead/core';
import type { ChartIntent } from '@beachhead/profiles';
import { ClusterValuesResolver, TemplateRenderer } from '@beachhead/releases';
import { readFile } from 'node:fs/promises';
import type { Snapshot } from '../hub/snapshot.ts';
import { ChartArchives } from '../plan/overlay/chart-archives.ts';
import { HubOverlay } from '../plan/overlay/hub-overlay.ts';
import { withScratchPool, type Scratch } from '../plan/scratch-pool.ts';
import type { FleetCluster } from '../status/clusters.ts';
import { inert } from '../text/inert.ts';
import { chooseService, profileEntryOf, type ChosenService } from './chosen-service.ts';
import { layerNameOf, traceValues, type TracedValues, type ValuesLayer } from './effective-values.ts';

export interface ValuesQuery {
  client: KubeClient;
  snapshot: Snapshot;
  cluster: FleetCluster;
  /** A release's name, its `NAMESPACE/NAME`, or its template. */
  service: string;
  signal: AbortSignal;
  /** A path, or a name to find in PATH, by default `helm`. Only templates need it. */
  helm?: string;
}

/** What `values` prints, in any format. It holds nothing that came from a Secret. */
export interface EffectiveValues extends TracedValues {
  cluster: string;
  release: string;
  declaredBy: string;
  /** No layer is missing. */
  complete: boolean;
  /** Why the cluster may be running something else. */
  warnings: string[];
}

/** The values that the hub asks a cluster to run, read with the caller's rights. The cluster is not contacted. */
export async function readValues(query: ValuesQuery): Promise<EffectiveValues> {
  const { snapshot, cluster, service, signal, helm = 'helm' } = query;
  try {
    const chosen = chooseService(snapshot, cluster, service);
    const programs = { helm, kustomize: 'kustomize' };
    return await withScratchPool('values', programs, signal, (scratch) => valuesOf(query, chosen, scratch));
  } catch (error) {
    signal.throwIfAborted();
    throw new Error(inert(messageOf(error)), { cause: error });
  }
}

async function valuesOf(
  { client, snapshot, cluster }: ValuesQuery,
  chosen: ChosenService,
  scratch: Scratch,
): Promise<EffectiveValues> {
  const { placement, registration, profile } = chosen;
  const { service } = placement;
  const hub = new HubOverlay(snapshot, client, scratch.signal);
  const resolver = new ClusterValuesResolver(new CheckedRenderer(scratch.pool, scratch.signal));
  const entry = await profileEntryOf(chosen, cluster, (chart) => resolver.entryOn(hub, registration, profile, chart));
  const subject = { cluster: keyOf(cluster), release: keyOf(service), declaredBy: service.declaredBy };
  if (entry.objects) {
    return {
      ...inert(subject),
      complete: true,
      layers: [],
      values: [],
      warnings: ['it is made of plain objects, and has no values.'],
    };
  }

  const [chart, traced] = await Promise.all([
    chartOf(hub, chosen, entry, scratch).catch(messageOf),
    resolver.layersOn(hub, registration, profile, entry),
  ]);
  const { layers: read, values } = traceValues(chart, traced);
  const [reused, unread] = [reusedLayersOf(entry), placement.profile ? [] : [unreadProfile(placement.profileTitle)]];
  const layers = [...read.slice(0, 1), ...reused, ...read.slice(1), ...unread];
  const isOpen = (layer: string): boolean => unread.length > 0 || (reused.length > 0 && layer === read[0]?.name);
  const warnings = [
    ...(service.state === 'Deployed'
      ? []
      : [`the release is ${service.state}, so the cluster may be running other values.`]),
    ...(profile.spec?.syncMode === 'OneTime'
      ? ['its syncMode is OneTime, so the cluster keeps the values that it was installed with.']
      : []),
    ...traced.flatMap((layer) =>
      layer.randomCall ? `the template in ${layerNameOf(layer)} gives another result each time.` : [],
    ),
  ];
  return {
    ...inert({ ...subject, complete: !layers.some(({ missing }) => missing), layers, warnings }),
    // A value stays as it is, line breaks included. Whoever prints it must quote it.
    values: values.map(({ value, ...rest }) => ({
      ...inert(rest),
      value,
      ...(isOpen(rest.layer) && { uncertain: true as const }),
    })),
  };
}

async function chartOf(
  hub: HubOverlay,
  { profile, registration }: ChosenService,
  entry: ChartIntent,
  { pool, directory, signal }: Scratch,
): Promise<ChartTree> {
  // The caller's snapshot need not have the sources.
  const chart = entry.pin && (await hub.load(HelmChart, entry.pin));
  if (chart) {
    const source = { namespace: hub.put(HelmChart, chart).metadata.namespace, name: chart.spec.sourceRef.name };
    const repository = await hub.load(HelmRepository, source).catch(() => undefined);
    if (repository) hub.put(HelmRepository, repository);
  }
  if (!entry.request) throw new Error('its entry names no chart.');
  const archives = new ChartArchives(hub, directory, signal);
  const { path } = await archives.open(profile, entry, entry.request, registration.metadata.namespace ?? '', pool);
  return chartTreeOf((await readChart(await readFile(path, { signal }))).files);
}

function reusedLayersOf({ request }: ChartIntent): ValuesLayer[] {
  if (!request?.options.previousValues) return [];
  const missing = 'its upgradeOptions reuse these, and they are only on the cluster. Run "helm get values" there.';
  return [{ name: 'values of the previous revision', kind: 'Release', missing }];
}

function unreadProfile(title: string): ValuesLayer {
  const missing = `you may not read ${title}, which alone has the overrides, and the sources with a valuesKey or targetPath.`;
  return { name: 'overrides', kind: 'Profile', missing };
}

/** Checks for helm only once there is a template to render. */
class CheckedRenderer extends TemplateRenderer {
  #checked?: Promise<void>;

  override async render(...job: Parameters<TemplateRenderer['render']>): Promise<string> {
    await (this.#checked ??= this.pool.checkVersion(this.signal));
    return super.render(...job);
  }
}
