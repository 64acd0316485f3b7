import { stringify } from 'yaml';
import { packChart, type PackedChart, type TestChart } from '../chart-archive.ts';
import { startServer, type LoopbackServer, type ServerOptions } from './loopback-server.ts';

/** A classic Helm repository: an `index.yaml` and the archives beside it. */
export interface IndexRepository extends LoopbackServer {
  /** Generates a chart and lists it. Pushing a version again replaces it. */
  push(chart: TestChart): Promise<PackedChart>;
  /** Lists a chart that is packed already, with its `.prov` file if it has one. */
  add(chart: ListedChart): void;
}

type ListedChart = PackedChart & { provenance?: Buffer };

export async function startIndexRepository(options: ServerOptions): Promise<IndexRepository> {
  const charts = new Map<string, ListedChart>();
  const add = (chart: ListedChart): void =>
    void charts.set(`${chart.metadata.name}-${chart.metadata.version}.tgz`, chart);
  const server = await startServer(options, (request, response) => {
    const file = decodeURIComponent(request.url ?? '').slice(1);
    const stored = file.endsWith('.prov')
      ? charts.get(file.slice(0, -'.prov'.length))?.provenance
      : charts.get(file)?.archive;
    const body = file === 'index.yaml' ? indexOf(charts) : stored;
    response.writeHead(body ? 200 : 404).end(body);
  });
  return {
    ...server,
    add,
    async push(chart) {
      const packed = await packChart(chart);
      add(packed);
      return packed;
    },
  };
}

function indexOf(charts: Map<string, PackedChart>): string {
  const entries: Record<string, object[]> = {};
  for (const [file, { metadata, digest }] of charts) {
    (entries[metadata.name] ??= []).unshift({ ...metadata, digest: digest.replace('sha256:', ''), urls: [file] });
  }
  return stringify({ apiVersion: 'v1', entries }, { indentSeq: false });
}
