// Earlier exports, kept working for programs that use them. Nothing in Beachhead does.
import { progressing, type AnyObject, type Failure } from '@beachhead/core';
import * as objects from '@beachhead/objects';
import { deployStepOf, holdOn, releaseKeyOf, removeStepOf, stepsIn } from '@beachhead/profiles';
import type {
  ClusterOrder,
  ClusterPlan,
  DriftExclusion,
  OrderedRelease,
  ReleaseRequest,
  ReleaseStatus as StepStatus,
  Removal,
} from '@beachhead/profiles';
import { DEFAULT_TIMEOUT } from './actions/context.ts';
import { HELM_SELECTOR } from './actions/ownership.ts';
import type { ArchiveStore, ChartOrigin } from './charts/archive-store.ts';
import type { Reachability } from './driver/cluster-link.ts';
import { excludedPaths } from './driver/drift-repair.ts';
import { ReleaseDriver, type ReleaseDriverOptions } from './driver/release-driver.ts';
import { errorLineOf, flagsOf, valuesInput } from './helm/helm-process.ts';
import { maskOf, secretsIn } from './helm/masking.ts';
import type { ChartArchive, HubReader, ReleaseSource } from './release-source.ts';
import { archiveSource, releaseSourcesOf } from './values/release-sources.ts';
import { ClusterValuesResolver, type ResolvedValues } from './values/values-resolver.ts';

export {
  causeOf,
  documentsIn,
  isAutoscaled,
  itemsOf,
  recreate,
  type Unhealthy,
  wantedObject,
} from '@beachhead/objects';
export { openReleaseRuntime as openWorkshop, type ReleaseRuntime as Workshop } from './runtime.ts';
export type { ChartArchive as LocalChart, ReleaseDriverOptions as DriverOptions };

/** Use `ReleaseSource`. */
export interface ChartSource {
  fingerprint: string;
  open(signal: AbortSignal): Promise<ChartArchive>;
}

/** Use `ReleaseStatus` of `@beachhead/profiles`. */
export interface ReleaseStatus {
  state: StepStatus['phase'];
  failure?: Failure;
  obstacle?: string;
  seen?: StepStatus['seen'];
  returned?: true;
}

/** Use `ReleaseDriver`. */
export class ClusterDriver {
  readonly #driver: ReleaseDriver;

  constructor(options: ReleaseDriverOptions) {
    this.#driver = new ReleaseDriver(options);
  }

  get reachability(): Reachability | undefined {
    return this.#driver.reachability;
  }

  connect(kubeconfig: string | undefined): void {
    this.#driver.connect(kubeconfig);
  }

  follow(order: ClusterOrder, sources: Sources): void {
    const opened = [...sources].map(([key, source]): [string, ReleaseSource] => [
      key,
      { fingerprint: source.fingerprint, chart: (signal) => source.open(signal) },
    ]);
    this.#driver.follow(stepsIn(order), new Map(opened));
  }

  freeze(reason: string | undefined): void {
    this.#driver.freeze(reason);
  }

  statusOf(key: string): ReleaseStatus {
    const { phase, failure, hold, detail, seen, rolledBack } = this.#driver.statusOf(key);
    return { state: phase, failure, obstacle: hold?.message ?? detail, seen, returned: rolledBack };
  }

  finish(): Promise<void> {
    return this.#driver.finish();
  }

  stop(how: { drain: boolean }): Promise<void> {
    return this.#driver.stop(how);
  }
}

/** Use `holdOn` of `@beachhead/profiles`. */
export function obstacleTo(
  step: OrderedRelease | Removal,
  order: ClusterOrder,
  factsOf: (key: string) => { done: boolean; hasChart: boolean; holder?: string },
): string | undefined {
  const tagged = 'rivals' in step ? deployStepOf(step) : removeStepOf(step);
  return holdOn(tagged, stepsIn(order), (key) => ({ ...factsOf(key), prepared: factsOf(key).hasChart }))?.message;
}

/** Use `releaseSourcesOf`. */
export async function chartSourcesOf(
  hub: HubReader,
  archives: ArchiveStore,
  plan: Pick<ClusterPlan, 'order' | 'profiles'>,
  clusterNamespace: string,
): Promise<{ sources: Map<string, ChartSource>; grants: string[]; retry: boolean }> {
  const found = await releaseSourcesOf(hub, archives, plan, clusterNamespace);
  return { ...found, sources: new Map([...found.sources].map(([key, source]) => [key, openable(source)])) };
}

/** Use `archiveSource`. */
export function storedSource(archives: ArchiveStore, origin: ChartOrigin): ChartSource {
  return openable(archiveSource(archives, origin));
}

function openable(source: ReleaseSource): ChartSource {
  return { fingerprint: source.fingerprint, open: (signal) => source.chart(signal) };
}

type Sources = ReadonlyMap<string, ChartSource>;

interface GuardedValues extends ResolvedValues {
  /** Gives an unrendered release a source that refuses to open, and has its templates rendered for the next plan. */
  guard(sources: Sources, plan: Pick<ClusterPlan, 'order' | 'profiles'>): Sources;
}

/** Use `ClusterValuesResolver`, and `releaseSourcesOf` in place of `guard`. */
export class ValuesResolver extends ClusterValuesResolver {
  override async resolve(...given: Parameters<ClusterValuesResolver['resolve']>): Promise<GuardedValues> {
    const resolved = await super.resolve(...given);
    const guard: GuardedValues['guard'] = (sources, { order }) => {
      const guarded = new Map(sources);
      for (const release of order.releases) {
        const render = release.unrendered && resolved.rendererFor(release);
        if (!render) continue;
        const open = (): Promise<never> => {
          // The next plan shows a failure.
          render(new AbortController().signal).catch(() => undefined);
          return Promise.reject(progressing('rendering its values'));
        };
        guarded.set(releaseKeyOf(release), { fingerprint: 'unrendered', open });
      }
      return guarded;
    };
    return { ...resolved, guard };
  }
}

/** Use the one of `@beachhead/objects`, which takes `excludedPaths` for `exclusions`. */
export class DriftGuard extends objects.DriftGuard {
  constructor(manifest: AnyObject[], options: objects.DriftOptions & { exclusions: readonly DriftExclusion[] }) {
    super(manifest, { ...options, excludedPaths: (object) => excludedPaths(object, options.exclusions) });
  }
}

/** Use the one of `@beachhead/objects`, which wants a `labelSelector`. */
export function awaitHealth(
  manifest: AnyObject[],
  options: Omit<objects.HealthOptions, 'labelSelector'> & { labelSelector?: string },
): Promise<void> {
  return objects.awaitHealth(manifest, { ...options, labelSelector: options.labelSelector ?? HELM_SELECTOR });
}

/** Use `errorLineOf` and `maskOf`. */
export function helmErrorOf(stderr: string, values: unknown = {}): string {
  return errorLineOf(maskOf(secretsIn(values, 'unknown'))(stderr));
}

/** Whether helm's words say that it lost the cluster. Use `isPassing` of `@beachhead/objects` on an error instead. */
export function wasCutOff(stderr: string): boolean {
  return /connection (refused|reset|lost)|broken pipe|\bEOF\b|i\/o timeout|TLS handshake|http2:|cluster unreachable|Unauthorized|etcdserver:|helm was ended by/.test(
    stderr,
  );
}

interface HelmCommand {
  args: string[];
  stdin?: string;
  /** Milliseconds after which the process is taken to hang. */
  timeout: number;
}

/** The command with which helm would apply a release itself. Use `ReleaseDriver`. */
export function deployCommand(
  { releaseName, releaseNamespace, values, options }: ReleaseRequest,
  how: { archive: string; labels: Record<string, string>; installing: boolean; again?: boolean },
): HelmCommand {
  const { timeout = DEFAULT_TIMEOUT, force = false } = options;
  const labels = Object.entries({ ...options.labels, ...how.labels }).map(([key, value]) => `${key}=${value}`);
  const upgradeFlags = {
    install: true,
    // Helm's own pruning would take the last healthy revision.
    'history-max': 0,
    // Left to itself, helm keeps the previous values when the new ones are empty.
    [`${options.previousValues ?? 'reset'}-values`]: true,
  };
  const flags = flagsOf({
    // After a failed install, `helm upgrade --install` would run the upgrade hooks.
    ...(how.again ? { replace: true } : upgradeFlags),
    namespace: releaseNamespace,
    values: '-',
    labels: labels.join(','),
    timeout: `${timeout}ms`,
    // The API server makes the same checks, and helm spends half its CPU time on them.
    'disable-openapi-validation': true,
    'server-side': String(!force),
    'force-conflicts': !force,
    'force-replace': force && !how.installing,
    'create-namespace': !options.noCreateNamespace,
    'no-hooks': how.installing ? options.noInstallHooks : options.noUpgradeHooks,
    'take-ownership': how.installing ? options.takeOwnershipOnInstall : options.takeOwnershipOnUpgrade,
    'skip-crds': options.skipCrds,
    'skip-schema-validation': options.skipSchemaValidation,
    'render-subchart-notes': options.subchartNotes,
    description: options.description,
  });
  return {
    args: [how.again ? 'install' : 'upgrade', ...flags, '--', releaseName, how.archive],
    stdin: valuesInput(values),
    timeout: Math.min(4 * timeout + 60_000, 2 ** 31 - 1),
  };
}

/**
 * Prints the crds/, objects and hooks of the archive `chart`, with the cluster's Capabilities and `lookup`. Use
 * `renderRelease`.
 */
export function renderCommand(
  { releaseName, releaseNamespace, values }: Pick<ReleaseRequest, 'releaseName' | 'releaseNamespace' | 'values'>,
  how: { chart: string; upgrade: boolean; timeout: number },
): HelmCommand {
  const flags = flagsOf({
    namespace: releaseNamespace,
    values: '-',
    'dry-run': 'server',
    'include-crds': true,
    'is-upgrade': how.upgrade,
    'take-ownership': true,
    'disable-openapi-validation': true,
    // Helm would follow a schema's $ref to any URL or local file. Callers use `checkValues`.
    'skip-schema-validation': true,
  });
  return {
    args: ['template', ...flags, '--', releaseName, how.chart],
    stdin: valuesInput(values),
    timeout: how.timeout,
  };
}
