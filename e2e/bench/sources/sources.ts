import PQueue from 'p-queue';
import type { PackedChart } from '../../harness/chart-archive.ts';
import type { Rig } from '../rig.ts';
import { alternate } from '../rounds.ts';
import type { Figure, Part, Scenario } from '../scenario.ts';
import { fetchWithBeachhead } from './fetcher-side.ts';
import { pullWithHelm } from './helm-side.ts';
import { sampleChart, serveLargeIndex } from './large-index.ts';

interface Targets {
  /** Of helm's time. Without it, helm is not run. */
  ratio?: number;
  megabytes?: number;
}

export const sources: Scenario = {
  index: fromIndex(25e6, 'yaml', { ratio: 0.2, megabytes: 250 }),
  'large-index': fromIndex(100e6, 'yaml', { megabytes: 400 }),
  'large-json-index': fromIndex(100e6, 'json', { megabytes: 400 }),

  async oci(rig, { scale, number }) {
    const pushes = Array.from(
      { length: Math.ceil(1000 * scale) },
      (_, at) => () => rig.registry.push('bench', sampleChart(`chart-${at}`)),
    );
    const charts = await new PQueue({ concurrency: 8 }).addAll(pushes);
    return measure(rig, number, rig.registry.url('bench'), charts, { ratio: 0.6 });
  },
};

function fromIndex(bytes: number, format: 'yaml' | 'json', targets: Targets): Part {
  return async (rig, { scale, number }) => {
    const repository = await serveLargeIndex(bytes * scale, 20, format);
    const { url, wanted } = repository;
    return measure(rig, number, url, wanted, targets).finally(() => repository.close());
  };
}

async function measure(
  rig: Rig,
  round: number,
  url: string,
  charts: PackedChart[],
  { ratio, megabytes }: Targets,
): Promise<Figure[]> {
  const { helm, ours } = await alternate(round, {
    helm: async () => ratio && (await pullWithHelm(rig, url, charts)),
    ours: () => fetchWithBeachhead(rig, url, charts).finally(() => rig.reset()),
  });
  const { seconds, peakMemory, probes } = ours;
  const comparison: Figure[] = helm
    ? [
        { name: 'helm pull', value: helm, unit: 's' },
        { name: 'ratio', value: seconds / helm, unit: '×', atMost: ratio },
      ]
    : [];
  return [
    { name: 'charts', value: charts.length, unit: '' },
    { name: 'all Ready', value: seconds, unit: 's' },
    ...comparison,
    { name: 'peak RSS', value: peakMemory, unit: 'MB', atMost: megabytes },
    { name: 'probes sent', value: probes.sent, unit: '' },
    { name: 'probes failed', value: probes.failed, unit: '', atMost: 0 },
    { name: 'slowest probe', value: probes.slowest, unit: 'ms' },
  ];
}
