import type { Values } from '@beachhead/charts';
import { asFailure, Secret, type AnyObject, type Kind, type KubeObject, type ObjectName } from '@beachhead/core';
import { changeOf, describeChange, intentOf, isAdopted, releaseKeyOf } from '@beachhead/profiles';
import type { AnyProfile, Cluster, ReleaseChange, ReleaseName, ReleaseRequest, Step } from '@beachhead/profiles';
import {
  textsInObject,
  versionOfObjects,
  type ChartArchive,
  type ClusterValuesResolver,
  type HelmPool,
} from '@beachhead/releases';
import type { HubReader, PreviewScene, ReleasePreview, ReleaseValues } from '@beachhead/releases';
import { candidatesOn, type ReportedCandidate } from './cluster-candidates.ts';
import { maskerOf, sensitiveTextsIn } from './diff/masking.ts';
import { diffObjects, type ObjectDiff } from './diff/object-diff.ts';
import type { ChartArchives } from './overlay/chart-archives.ts';
import type { HubOverlay } from './overlay/hub-overlay.ts';
import { outcomeOf, type Outcome } from './planned-change.ts';

/** What the clusters of one plan share. */
export interface Planner {
  /** The hub as it would be. */
  hub: HubOverlay;
  /** The hub as it is. */
  today: HubOverlay;
  archives: ChartArchives;
  resolver: ClusterValuesResolver;
  pool: HelmPool;
  /** Cached renders for pull-mode clusters, by a digest of their inputs. */
  offlineRenders: Map<string, Promise<AnyObject[]>>;
  signal: AbortSignal;
}

export type StepContext = Omit<PreviewScene, 'onUnmatched'>;

interface Subject {
  scene: StepContext;
  cluster: Cluster;
  candidate: ReportedCandidate;
  step: Step;
  release: ReleasePreview;
}

/** What a step that deploys or removes would do. Undefined if the release already matches it. */
export async function outcomeOfStep(planner: Planner, subject: Subject): Promise<Outcome | undefined> {
  const { cluster, candidate, step, release, scene } = subject;
  const { profile, reports } = candidate;
  const { chart: intent, hold } = step;
  let request: (ReleaseRequest & ReleaseValues) | undefined = step.action === 'Deploy' ? intent?.request : undefined;
  let change = changeOf(profile, step, release.live(request));
  if (!change) return undefined;
  if (hold && hold.reason !== 'DryRun') return outcomeOf(hold);

  const notes: string[] = [];
  const report = reports.releases.find((one) => releaseKeyOf(one) === releaseKeyOf(step));
  if (reports.fresh && report?.reason && report.reason !== 'DryRun' && report.request === request?.digest) {
    notes.push(`The hub asks for this already, and reports ${report.reason}: ${report.message}`);
  }
  const withoutDiff = (error: unknown): undefined => {
    const failure = asFailure(error);
    if (failure.remedy !== 'retry') throw failure;
    notes.push(`There is no diff: ${failure.message}`);
  };

  let chart: ChartArchive | undefined;
  if (intent && request && change !== 'TakeOver') {
    const opening = planner.archives.open(profile, intent, request, cluster.metadata.namespace ?? '', planner.pool);
    // Without a pin, only the archive tells whether there is such a version, and whether it runs already.
    chart = await (intent.pin ? opening.catch(withoutDiff) : opening);
    // Render the templates: if they fail, so would the hub, in either mode. And a new commit may change no object.
    const render = request.unrendered && scene.valuesOf(request);
    const rendered = render ? await render(planner.signal).catch(withoutDiff) : request;
    request = { ...request, ...rendered };
    if (!rendered) chart = undefined;
    change = changeOf(profile, step, release.live(request, chart));
    if (!change) return undefined;
  }
  const live = release.live(request, chart);
  const to = request?.extras?.manifest
    ? versionOfObjects(request.extras)
    : intent?.objects
      ? undefined
      : request && (chart?.version ?? request.chart.version);
  if (change === 'Upgrade' && live.owner !== intentOf(profile).owner) {
    notes.push(live.owner ? 'It is taken over from another profile.' : 'It was installed by hand, and is adopted.');
  }
  const objects = await objectsOf(planner, subject, { change, chart, request }, notes).catch(withoutDiff);
  return {
    action: change,
    message: `it would be ${describeChange(change, live.chartVersion, to, { adopted: isAdopted(live), objects: intent?.objects !== undefined })}`,
    from: live.chartVersion,
    to,
    dryRun: hold && true,
    objects,
    notes: notes.length > 0 ? notes : undefined,
  };
}

async function objectsOf(
  planner: Planner,
  { cluster, candidate: { profile }, step, release, scene }: Subject,
  { change, chart, request }: { change: ReleaseChange; chart?: ChartArchive; request?: ReleaseRequest & ReleaseValues },
  notes: string[],
): Promise<ObjectDiff[] | undefined> {
  const { hub, today, resolver } = planner;
  if (change === 'TakeOver' || (change !== 'Remove' && !chart)) return undefined;
  const running = await release.running();
  // Nothing records where a running value came from, so one that no entry accounts for may be a Secret's.
  const formerly = await Promise.all(
    candidatesOn(today, cluster).map(({ profile: holder }) => openValues(resolver, today, cluster, holder, step)),
  );
  const formerTexts = running.discreet ? running.objects.flatMap(textsInObject) : [];
  if (!chart || !request) {
    return diffObjects(
      running.objects,
      [],
      step.releaseNamespace,
      maskerOf([...sensitiveTextsIn(running.values, formerly), ...formerTexts]),
    );
  }
  const { values, secretPaths, extras } = request;
  const open = secretPaths ? await openValues(resolver, hub, cluster, profile, step) : values;
  const secrets = [
    ...sensitiveTextsIn(running.values, [...formerly, open]),
    ...sensitiveTextsIn(values, [open]),
    ...(extras?.secrets ?? []),
  ];
  const onUnmatched = (places: number[]): void => {
    const origins = places.map((place) => extras?.patches?.[place]?.origin);
    if (origins.length > 0) notes.push(`No object of this release is matched by ${origins.join(', ')}.`);
  };
  const rendered = await release.render(request, chart, maskerOf(secrets), { ...scene, onUnmatched });
  const texts = new Set(rendered.flatMap(textsInObject));
  const hidden = [
    ...secrets,
    ...(extras?.manifest?.secret ? texts : []),
    ...formerTexts.filter((text) => !texts.has(text)),
  ];
  return diffObjects(running.objects, rendered, step.releaseNamespace, maskerOf(hidden.filter(Boolean)));
}

/** A release's values that are safe to show: those it would have if its Secrets were empty. Empty if that fails. */
async function openValues(
  resolver: ClusterValuesResolver,
  hub: HubOverlay,
  cluster: KubeObject,
  profile: AnyProfile,
  release: ReleaseName,
): Promise<Values> {
  const intent = intentOf(profile).charts.find((one) => releaseKeyOf(one) === releaseKeyOf(release));
  const load = async <T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined> => {
    const object = await hub.load(kind, name);
    return object && kind.kind === Secret.kind ? { ...object, data: {} } : object;
  };
  const blind: HubReader = { get: hub.get, client: hub.client, load };
  return intent ? resolver.render(blind, cluster, profile, intent).catch(() => ({})) : {};
}
