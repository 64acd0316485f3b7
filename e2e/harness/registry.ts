import { digestOf, packChart, type PackedChart, type TestChart } from './chart-archive.ts';

interface Layer {
  mediaType: string;
  bytes: Buffer;
  annotations?: Record<string, string>;
}

interface Descriptor {
  mediaType: string;
  digest: string;
  size: number;
}

const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';

/** The fleet's plain-HTTP OCI registry. It is never emptied, so a test pushes under a path of its own. */
export class TestRegistry {
  readonly host: string;

  constructor(host: string) {
    this.host = host;
  }

  /** The `url` of a HelmRepository that holds the charts pushed to `path`. */
  url(path: string): string {
    return `oci://${this.host}/${path}`;
  }

  /** Generates a chart and uploads it as `helm push` would. Pushing a version again replaces it. */
  async push(path: string, chart: TestChart): Promise<PackedChart> {
    const packed = await packChart(chart);
    const repository = `http://${this.host}/v2/${path}/${chart.name}`;
    const [config, layer] = await Promise.all([
      upload(repository, 'application/vnd.cncf.helm.config.v1+json', Buffer.from(JSON.stringify(packed.metadata))),
      upload(repository, 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', packed.archive),
    ]);
    // OCI tags cannot hold "+", so Helm writes it as "_".
    const tag = packed.metadata.version.replace('+', '_');
    await this.#pushManifest(`${path}/${chart.name}`, tag, MANIFEST_TYPE, { config, layers: [layer] });
    return packed;
  }

  /** Uploads any layers under one manifest, which also gets `fields`. Without a tag it has only its digest. */
  async pushArtifact(path: string, tag: string | undefined, layers: Layer[], fields: object = {}): Promise<Descriptor> {
    const repository = `http://${this.host}/v2/${path}`;
    const config = await upload(repository, 'application/vnd.oci.empty.v1+json', Buffer.from('{}'));
    const uploaded = await Promise.all(
      layers.map(async ({ bytes, ...layer }) => ({ ...layer, ...(await upload(repository, layer.mediaType, bytes)) })),
    );
    return this.#pushManifest(path, tag, MANIFEST_TYPE, { config, layers: uploaded, ...fields });
  }

  pushIndex(path: string, tag: string, manifests: object[]): Promise<Descriptor> {
    return this.#pushManifest(path, tag, 'application/vnd.oci.image.index.v1+json', { manifests });
  }

  async #pushManifest(path: string, tag: string | undefined, mediaType: string, fields: object): Promise<Descriptor> {
    const bytes = Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType, ...fields }));
    const digest = digestOf(bytes);
    await send('PUT', `http://${this.host}/v2/${path}/manifests/${tag ?? digest}`, mediaType, bytes);
    return { mediaType, digest, size: bytes.length };
  }
}

async function upload(repository: string, mediaType: string, bytes: Buffer): Promise<Descriptor> {
  const digest = digestOf(bytes);
  const started = await send('POST', `${repository}/blobs/uploads/`);
  const target = new URL(started.get('location') ?? '', repository);
  target.searchParams.set('digest', digest);
  await send('PUT', target.href, 'application/octet-stream', bytes);
  return { mediaType, digest, size: bytes.length };
}

async function send(method: string, url: string, type?: string, body?: Buffer | string): Promise<Headers> {
  const headers: Record<string, string> = type ? { 'content-type': type } : {};
  const response = await fetch(url, { method, headers, body, signal: AbortSignal.timeout(30_000) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${url} answered with HTTP ${response.status}: ${text}`);
  return response.headers;
}
