import { artifactsAt } from '../oci/artifact-repository.ts';
import { PROVENANCE_TYPE, type PulledManifest } from '../oci/manifest.ts';
import { connectToRegistry, type RegistryConnection } from '../oci/registry-connection.ts';
import type { RepositoryOptions } from '../transport/repository-options.ts';
import type { BundledChart, BundledSource } from './check-layout.ts';
import { BundleError, isRepositoryName } from './layout.ts';
import type { Bundle } from './open-bundle.ts';
import { copySignatures } from './origin-artifact.ts';
import { ArtifactPush } from './push-artifact.ts';

interface Pushed {
  /** `present` means that the tag already held this archive, and was left as it is. */
  outcome: 'pushed' | 'replaced' | 'present';
  /** The bytes of the blobs that the registry lacked. */
  uploaded: number;
}

interface PushOptions extends RepositoryOptions {
  /** Move the tags of charts that hold something else. */
  force?: boolean;
  /** Called for each source, once it is in the registry. They follow the charts. */
  onSource?: (pushed: Pushed & { source: BundledSource }) => void;
}

interface Step {
  outcome: Pushed['outcome'];
  /** What the registry would lose. */
  conflict?: string;
}

/**
 * Copies each chart and source below the path in `url`. Every chart's tag is looked at before anything is written, so a
 * conflict leaves the registry untouched. A tag is written last, so an interrupted push can simply be run again.
 */
export async function* pushBundle(
  bundle: Bundle,
  options: PushOptions,
  signal: AbortSignal,
): AsyncGenerator<Pushed & { chart: BundledChart }> {
  const registry = connectToRegistry(options, 'pull,push');
  if (!isRepositoryName(registry.pathOf('chart'))) {
    const path = registry.base.pathname;
    throw new BundleError(
      `"${path}" is no path of a registry. Use lower-case letters, digits, "-" and "/", and no tag.`,
    );
  }

  const steps: (Step & { chart: BundledChart })[] = [];
  for (const chart of bundle.charts) {
    const held = await registry.manifestOf(chart.name, chart.tag, signal);
    steps.push({ chart, ...(held ? await stepOver(held, chart, registry, signal) : { outcome: 'pushed' }) });
  }
  const conflicts = steps.flatMap(({ chart, conflict }) =>
    conflict ? `${registry.pathOf(chart.name)}:${chart.tag} holds ${conflict}` : [],
  );
  if (conflicts.length > 0 && !options.force) {
    const summary = `${registry.base.host} has other bytes under these tags, so nothing was pushed.`;
    throw new BundleError(`${summary} Push to another path, or add --force to replace them.`, conflicts);
  }

  const send = async (artifact: BundledChart | BundledSource, outcome: Pushed['outcome']): Promise<Pushed> => {
    const push = new ArtifactPush(bundle, artifact, registry, signal);
    if (outcome === 'present') {
      await push.blobs('archive' in artifact ? [artifact.archive] : artifact.blobs);
      await push.signatures();
    } else await push.everything();
    return { outcome, uploaded: push.uploaded };
  };
  for (const { chart, outcome } of steps) yield { chart, ...(await send(chart, outcome)) };
  for (const source of bundle.sources) {
    // A source's tag stands for a branch or the like and is meant to move, so replacing it is no conflict.
    const held = await registry.manifestOf(source.name, source.tag, signal);
    const pushed = await send(
      source,
      !held ? 'pushed' : held.digest === source.manifest.digest ? 'present' : 'replaced',
    );
    options.onSource?.({ source, ...pushed });
  }
}

async function stepOver(
  held: PulledManifest,
  chart: BundledChart,
  registry: RegistryConnection,
  signal: AbortSignal,
): Promise<Step> {
  if (held.digest === chart.manifest.digest) return { outcome: 'present' };
  if (held.chartLayer !== chart.archive.digest) {
    const other = held.chartLayer ? `the archive ${held.chartLayer}` : 'something that is no chart';
    return { outcome: 'replaced', conflict: `${other}, and the bundle ${chart.archive.digest}` };
  }
  // One archive can have several manifests, as `helm push` adds a time. Only verification can tell them apart.
  const provenance = held.layers.find(({ mediaType }) => mediaType === PROVENANCE_TYPE)?.digest;
  const sameProvenance = provenance === chart.provenance?.digest;
  if (chart.signatures.length === 0 && (sameProvenance || !chart.provenance)) return { outcome: 'present' };
  const signed = (await copySignatures(artifactsAt(registry, chart.name), held.digest, signal)).length > 0;
  const lost = signed ? 'signatures' : provenance && !sameProvenance ? 'a provenance file' : undefined;
  return { outcome: 'replaced', conflict: lost && `the same archive in another manifest, with ${lost} of its own` };
}
