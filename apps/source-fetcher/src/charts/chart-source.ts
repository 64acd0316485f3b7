import { chartSourceKinds, findCondition, keyOf, progressing, stall, titleOf, wait } from '@beachhead/core';
import type { Artifact, ChartSourceObject, HelmChart, Hub } from '@beachhead/core';
import { checkSupported } from '@beachhead/sources';

/** The source that a chart comes from, which is always in the chart's own namespace. */
export function chartSourceFor(chart: HelmChart, hub: Hub): ChartSourceObject {
  const { kind, name } = chart.spec.sourceRef;
  const reference = { namespace: chart.metadata.namespace, name };
  const source = hub.get(chartSourceKinds[kind], reference);
  if (!source || source.metadata.deletionTimestamp) {
    throw wait('SourceUnavailable', `${kind} ${keyOf(reference)} does not exist. Create it, or name another.`);
  }
  checkSupported(source, kind);
  return source;
}

/** A source's artifact for its current spec. Otherwise throws the source's own failure, including its fix. */
export function sourceArtifactOf(source: ChartSourceObject, noun: 'index' | 'files'): Artifact {
  const { spec, metadata, status } = source;
  if (spec.suspend) {
    if (status?.artifact) return status.artifact;
    throw wait('NoSourceArtifact', `${titleOf(source)} is suspended and has no ${noun}. Remove its spec.suspend.`);
  }
  const ready = findCondition(status?.conditions, 'Ready');
  if (ready && ready.observedGeneration === metadata.generation) {
    if (ready.status === 'True' && status?.artifact) return status.artifact;
    if (findCondition(status?.conditions, 'Stalled')) throw stall(ready.reason, ready.message);
    if (ready.reason !== 'Progressing') throw wait('SourceUnavailable', ready.message);
  }
  throw progressing(`waiting for the ${noun} of ${titleOf(source)}`);
}
