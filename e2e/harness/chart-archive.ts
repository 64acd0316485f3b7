import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';

export interface TestChart {
  name: string;
  /** [1.0.0] */
  version?: string;
  /** More fields of Chart.yaml, such as `kubeVersion`. */
  metadata?: Record<string, unknown>;
  /** The default values [`{message: 'hello'}`]. */
  values?: Record<string, unknown>;
  /** More files under `templates/`, by name. */
  templates?: Record<string, string>;
  /** Any other files by path, such as `values.schema.json`. They replace generated ones. */
  files?: Record<string, string | Buffer>;
}

export interface PackedChart {
  metadata: { name: string; version: string };
  archive: Buffer;
  /** `sha256:…` of the archive. */
  digest: string;
}

const CONFIG_MAP = `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  version: {{ .Chart.Version | quote }}
  message: {{ .Values.message | quote }}
  values: {{ toJson .Values | quote }}
`;

/** A chart that installs one ConfigMap, named after the release, which shows the chart's version and values. */
export async function packChart(chart: TestChart): Promise<PackedChart> {
  const { name, version = '1.0.0', values = { message: 'hello' }, templates = {} } = chart;
  const metadata = { apiVersion: 'v2', name, version, description: `The ${name} test chart`, ...chart.metadata };
  const files: Record<string, string | Buffer> = {
    'Chart.yaml': JSON.stringify(metadata),
    'values.yaml': JSON.stringify(values),
    'templates/configmap.yaml': CONFIG_MAP,
    ...Object.fromEntries(Object.entries(templates).map(([file, text]) => [`templates/${file}`, text])),
    ...chart.files,
  };
  const tar = pack();
  for (const [path, text] of Object.entries(files)) tar.entry({ name: `${name}/${path}`, mtime: new Date(0) }, text);
  tar.finalize();
  const archive = gzipSync(await buffer(tar as AsyncIterable<Buffer>));
  return { metadata, archive, digest: digestOf(archive) };
}

export function digestOf(bytes: Buffer): string {
  return `sha256:${createHash('sha256').update(bytes).digest('hex')}`;
}
