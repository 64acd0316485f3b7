import { metadataIn, yamlIn } from '../archive/chart.ts';
import { scalarTextOf } from '../archive/metadata.ts';
import { unpackChecked } from '../archive/unpack.ts';
import { defaultLimits } from '../limits.ts';
import { CHART_LAYER_TYPES, CHART_TYPE, CONFIG_TYPE, PROVENANCE_TYPE } from '../oci/manifest.ts';
import { isMap, type Values } from '../values/values.ts';
import { artifactWith, type Links, type OciArtifact } from './artifact.ts';
import type { Descriptor } from './layout.ts';

/** What `helm push` makes of an archive and its provenance file. */
export async function chartArtifactOf(archive: Buffer, provenance?: Buffer): Promise<OciArtifact> {
  const files = await unpackChecked(archive, defaultLimits, (path) => path === 'Chart.yaml');
  const { name, version, description, apiVersion } = metadataIn(files);
  const config = Buffer.from(JSON.stringify({ ...asHelmTypes(yamlIn(files, 'Chart.yaml') ?? {}), apiVersion }));
  const layers: [string, Buffer][] = [[CHART_TYPE, archive]];
  if (provenance) layers.push([PROVENANCE_TYPE, provenance]);
  return artifactWith([CONFIG_TYPE, config], layers, {
    'org.opencontainers.image.description': description,
    'org.opencontainers.image.title': name,
    'org.opencontainers.image.version': version,
  });
}

/** Undefined unless the manifest is a Helm chart's. */
export function chartLayersOf({
  config,
  layers,
}: Links): { config: Descriptor; archive: Descriptor; provenance?: Descriptor } | undefined {
  const archive = layers.find(({ mediaType }) => CHART_LAYER_TYPES.includes(mediaType));
  const provenance = layers.find(({ mediaType }) => mediaType === PROVENANCE_TYPE);
  return config && archive && { config, archive, provenance };
}

/** Whether a reader of bundle format 1 accepts the manifest. */
export function isPlainChart({ config, layers }: Links): boolean {
  return config?.mediaType === CONFIG_TYPE && layers.length === 1 && layers[0]?.mediaType === CHART_TYPE;
}

const FLAGS = ['deprecated', 'enabled'];

/** Helm takes `appVersion: 1.5` in Chart.yaml for a string, but refuses a number there in the JSON of a config. */
function asHelmTypes(fields: Values): Values {
  const convert = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(convert);
    return isMap(value) ? asHelmTypes(value) : (scalarTextOf(value) ?? value);
  };
  const entries = Object.entries(fields).map(([key, value]): [string, unknown] => {
    if (key === 'annotations' && isMap(value)) {
      return [key, Object.fromEntries(Object.entries(value).map(([name, text]) => [name, scalarTextOf(text) ?? '']))];
    }
    return [key, FLAGS.includes(key) ? value : convert(value)];
  });
  return Object.fromEntries(entries);
}
