import type { Values } from '@beachhead/charts';
import { KubeClient, retry, stall, type AnyObject } from '@beachhead/core';
import { findLive, placed, type Access } from '@beachhead/objects';
import { requestDigestOf, type LiveRelease, type ReleaseName, type ReleaseRequest } from '@beachhead/profiles';
import { Refusal } from '../actions/context.ts';
import { Claims } from '../actions/ownership.ts';
import type { ChartArchive } from '../charts/release-source.ts';
import type { Helm, HelmPool } from '../helm/helm-pool.ts';
import { appliedIn, deployedIn, nextOriginOf, ownerOf, rejectedIn, type History } from '../record/release-history.ts';
import { ReleaseRecords } from '../record/release-records.ts';
import { objectsIn } from '../record/revision.ts';
import type { Mask } from '../render/masking.ts';
import { renderRevision } from '../render/render-revision.ts';
import { RenderError } from '../render/render.ts';

/** One release, as its cluster's records have it. */
export interface ReleasePreview {
  /** How it stands towards a request. With the chart, it also recognises the same bytes under another address. */
  live(request?: ReleaseRequest, chart?: ChartArchive): LiveRelease;
  /** The objects and values of the revision that runs. */
  running(): Promise<{ objects: AnyObject[]; values: Values }>;
  /** The objects, without hooks, that a request would make. Stalls if it would be refused, in words that `mask` has seen. */
  render(request: ReleaseRequest, chart: ChartArchive, mask: Mask): Promise<AnyObject[]>;
}

const PROBE_TIMEOUT = 10_000;

/** Looks at one cluster, and changes nothing there. */
export class ClusterPreview {
  readonly #access: Access & { pool: HelmPool; helm: Helm };

  /** The kubeconfig is trusted: restrict one that comes from a Secret. */
  constructor(kubeconfig: string, pool: HelmPool, signal: AbortSignal) {
    this.#access = { client: KubeClient.fromKubeconfig(kubeconfig), signal, pool, helm: pool.forCluster() };
  }

  async version(): Promise<string> {
    const { client, signal } = this.#access;
    return (await client.request<{ gitVersion: string }>({ path: '/version', timeout: PROBE_TIMEOUT, signal }))
      .gitVersion;
  }

  async release(name: ReleaseName): Promise<ReleasePreview> {
    const records = await ReleaseRecords.read(this.#access, name);
    const { latest, history } = records;
    const deployed = deployedIn(history);
    const foreign = deployed && !deployed.stamp ? await records.payloadOf(deployed) : undefined;
    const foreignVersion = foreign?.chart?.metadata?.version;
    const running = async (): ReturnType<ReleasePreview['running']> => {
      const record = latest?.status === 'uninstalled' ? undefined : (deployed ?? latest);
      const { manifest, config } = (record && (await records.payloadOf(record))) ?? {};
      return { objects: await objectsIn(manifest), values: config ?? {} };
    };
    return {
      running,
      live: (request, chart) => ({
        ...liveIn(history, request, chart),
        ...(foreignVersion && { chartVersion: foreignVersion }),
      }),
      render: (request, chart, mask) => this.#render(request, chart, records, mask),
    };
  }

  close(): void {
    this.#access.client.close();
  }

  async #render(
    request: ReleaseRequest,
    chart: ChartArchive,
    records: ReleaseRecords,
    mask: Mask,
  ): Promise<AnyObject[]> {
    const { options, releaseNamespace } = request;
    const installing = nextOriginOf(records.history) !== 'upgrade';
    try {
      const context = { ...this.#access, records, kubeVersion: await this.version() };
      const { payload } = await renderRevision(request, chart, context, (crds) =>
        Promise.all(crds.map(async (crd) => (await findLive(context, crd))?.live ?? crd)),
      );
      const objects = await objectsIn(payload.manifest);
      const claims = new Claims(
        this.#access,
        request,
        installing ? options.takeOwnershipOnInstall : options.takeOwnershipOnUpgrade,
      );
      const earlier = await records.objectsOf(...appliedIn(records.history));
      await claims.check(await placed(this.#access, objects, releaseNamespace), earlier);
      return objects;
    } catch (error) {
      if (!(error instanceof RenderError || error instanceof Refusal)) throw error;
      const cause = mask(error.message);
      // An earlier release of the same plan may bring the kind.
      if (error instanceof RenderError && error.missingKinds.length > 0) {
        throw retry('KindMissing', `helm cannot render it before its CRDs are installed: ${cause}.`);
      }
      throw stall(installing ? 'InstallFailed' : 'UpgradeFailed', `it would be refused: ${cause}.`);
    }
  }
}

function liveIn(history: History, request: ReleaseRequest | undefined, chart: ChartArchive | undefined): LiveRelease {
  const [latest] = history;
  const deployed = deployedIn(history);
  // A request that `atomic` has rejected is not tried again.
  const rejected = request?.options.atomic && rejectedIn(history);
  const { stamp } = rejected || (latest === deployed && deployed) || {};
  const input = request && chart && requestDigestOf({ ...request, chart: { ...request.chart, digest: chart.digest } });
  return {
    owner: latest?.status === 'uninstalled' && !rejected ? undefined : ownerOf(history),
    heir: latest?.heir,
    revision: deployed?.revision,
    chartVersion: deployed?.stamp?.chartVersion,
    request: input && stamp?.input === input ? request.digest : stamp?.request,
  };
}
