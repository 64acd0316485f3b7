import { asFailure, HelmChartProxy, K0rdentMultiClusterService, refusalOf } from '@beachhead/core';
import type { Failure, Kind, KubeObject } from '@beachhead/core';
import {
  apiOf,
  applyProfile,
  applyProxyProfile,
  dependenciesFirst,
  HMC,
  isHeldByCaaph,
  K0RDENT,
} from '@beachhead/profiles';
import {
  kcmPresence,
  moveOf,
  releaseKeyOf,
  removeProfile,
  removeProxyProfile,
  yieldProfile,
} from '@beachhead/profiles';
import type { AnyDeclaration, DeclarationGroup } from '@beachhead/profiles';
import { clusterDeclarationsIn, declarationTitleOf, multiClusterServicesIn } from '../../status/declarations.ts';
import type { HubOverlay } from './hub-overlay.ts';
import type { HubSettings } from './resolved-templates.ts';

/** Why a declaration, or one of its services, would not reach its profile. */
export interface DeclarationFault {
  object: string;
  release?: string;
  failure: Failure;
}

export interface GeneratedProfiles {
  faults: DeclarationFault[];
  /** By title, why profile-generator would not act on a declaration at all. */
  unserved: Map<string, string>;
}

type GenerationFault = Omit<DeclarationFault, 'object'>;

const KCM = "k0rdent's own controller manages it";

/** Runs profile-generator's own functions, which write their profiles to the overlay. */
export async function generateProfiles(hub: HubOverlay, settings: HubSettings): Promise<GeneratedProfiles> {
  const { systemNamespace, k0rdentNamespace } = settings;
  const hmc = { api: HMC, systemNamespace };
  const k0rdent = { api: K0RDENT, systemNamespace: k0rdentNamespace, managedElsewhere: kcmPresence(k0rdentNamespace) };
  const generated: GeneratedProfiles = { faults: [], unserved: new Map() };
  const leave = (source: KubeObject, why: string): void => void generated.unserved.set(declarationTitleOf(source), why);

  /** Mimics the controller runtime. A deletion always waits for its releases, so that wait is not a fault. */
  async function serve<T extends KubeObject>(
    kind: Kind<T>,
    source: T,
    apply: () => Promise<GenerationFault[]>,
    remove: () => Promise<void>,
  ): Promise<void> {
    const { deletionTimestamp } = source.metadata;
    const refused = kind.refusedFields?.(source) ?? [];
    const work = async (): Promise<GenerationFault[]> => {
      if (deletionTimestamp) return remove().then(() => []);
      return refused.length > 0 ? [{ failure: refusalOf(refused) }] : apply();
    };
    const faults = await work().catch((error: unknown) => {
      const failure = asFailure(error);
      return deletionTimestamp && failure.reason !== 'Paused' ? [] : [{ failure }];
    });
    generated.faults.push(...faults.map((fault) => ({ object: declarationTitleOf(source), ...fault })));
  }

  // Prerequisites go first: a MultiClusterService targets no cluster that its prerequisite's profile does not yet.
  const fleets = dependenciesFirst<AnyDeclaration>(multiClusterServicesIn(hub), (fleet) => prerequisitesOf(fleet, hub));
  const ours = new Set([...clusterDeclarationsIn(hub), ...fleets]);
  for (const source of [...hub.list(K0RDENT.oneCluster), ...hub.list(K0RDENT.fleet)])
    if (!ours.has(source)) leave(source, KCM);
  for (const source of ours) {
    const group = apiOf(source) === HMC ? hmc : k0rdent;
    const kind: Kind<AnyDeclaration> = source.metadata.namespace ? group.api.oneCluster : group.api.fleet;
    if (await yieldProfile(source, group, hub.pass)) leave(source, KCM);
    else
      await serve(
        kind,
        source,
        () => serviceFaultsOf(source, group, hub),
        () => removeProfile(source, hub.pass),
      );
  }
  for (const proxy of hub.list(HelmChartProxy)) {
    const apply = (): Promise<GenerationFault[]> => applyProxyProfile(proxy, hub.pass).then(() => []);
    if (settings.helmChartProxies === false) leave(proxy, 'profile-generator runs with --helm-chart-proxies=false');
    else if (isHeldByCaaph(proxy)) leave(proxy, 'CAAPH holds it');
    else if (moveOf(proxy)) leave(proxy, 'clusterctl is moving it to another hub');
    else await serve(HelmChartProxy, proxy, apply, () => removeProxyProfile(proxy, hub.pass));
  }
  return generated;
}

async function serviceFaultsOf(
  source: AnyDeclaration,
  group: DeclarationGroup,
  hub: HubOverlay,
): Promise<GenerationFault[]> {
  // A plan shows where the fleet would end up, and not the steps of a chain on the way.
  const generation = await applyProfile({ ...source, status: undefined }, group, hub.pass, { skipSteps: true });
  const { services, cluster, waiting = [] } = generation;
  return [
    ...(cluster?.failure && !cluster.reference ? [{ failure: cluster.failure }] : []),
    ...waiting.map(({ failure }) => ({ failure })),
    ...services.flatMap(({ failure, ...service }) => (failure ? { release: releaseKeyOf(service), failure } : [])),
  ];
}

function prerequisitesOf({ spec }: AnyDeclaration, hub: HubOverlay): AnyDeclaration[] {
  const { dependsOn = [] } = spec as K0rdentMultiClusterService['spec'];
  return dependsOn.flatMap((name) => hub.get(K0rdentMultiClusterService, { name }) ?? []);
}
