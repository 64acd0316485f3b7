import { ChartError, unpackTree } from '@beachhead/charts';
import { hashOf, refusalOf, stall, titleOf } from '@beachhead/core';
import type { ConfigMap, Failure, FluxSource, KubeObject } from '@beachhead/core';
import { posix } from 'node:path';
import { downloadSource, fluxArtifactOf, tooLargeSource } from '../charts/flux-source.ts';
import { MOST_UNPACKED } from '../kustomize/build-kustomization.ts';
import { textsOf, type SourceText } from './hub-sources.ts';

/** What a source of objects holds now. Nothing is downloaded until it is asked for. */
export interface SourceContent {
  /** Changes whenever the content does. It is a cache key, so whoever knows it can get the content. */
  id: string;
  revision?: string;
  /** Every key, or every file at or below a path, sorted. */
  texts(path: string): Promise<SourceText[]>;
  archive(): Promise<Uint8Array>;
}

const ARCHIVE_KEY = 'kustomize.tar.gz';
const SUBRESOURCES = 'projectsveltos.io/subresources';
export const MOST_MANIFEST: number = 16 * 2 ** 20;

const contents = new WeakMap<KubeObject, SourceContent>();

/** Throws while a Flux source has no archive for its present spec. */
export function contentOf(source: KubeObject, signal: AbortSignal): SourceContent {
  if (source.metadata.annotations?.[SUBRESOURCES])
    throw refusalOf([`the annotation ${SUBRESOURCES} of ${titleOf(source)}`]);
  const isObject = source.kind === 'ConfigMap' || source.kind === 'Secret';
  const content = contents.get(source) ?? (isObject ? keysOf(source) : filesOf(source as FluxSource, signal));
  contents.set(source, content);
  return content;
}

/** A path from the source's root, which is `.`. */
export function pathInSource(path: string, field: string): string {
  const normal = posix.join('.', path).replace(/\/$/, '');
  if (/^\.\.(\/|$)/.test(normal)) throw stall('InvalidSource', `${field} leads out of the source. Remove the "..".`);
  return normal;
}

function keysOf(source: ConfigMap): SourceContent {
  const { kind, data, binaryData } = source;
  const binary = kind === 'Secret' ? data : binaryData;
  return {
    id: hashOf([kind, data, binaryData]),
    texts: () =>
      Promise.resolve(textsOf(source)).then((texts) =>
        texts.map((one) => {
          const encoded = binary?.[one.key];
          return encoded ? { ...one, text: textOf(Buffer.from(encoded, 'base64'), one.origin, 'remove the key') } : one;
        }),
      ),
    archive() {
      const encoded = binary?.[ARCHIVE_KEY];
      if (encoded) return Promise.resolve(Buffer.from(encoded, 'base64'));
      const fix = `Pack the folder with tar -czf ${ARCHIVE_KEY}, and add it with kubectl's --from-file.`;
      return Promise.reject(stall('InvalidSource', `${titleOf(source)} has no binary key ${ARCHIVE_KEY}. ${fix}`));
    },
  };
}

function filesOf(source: FluxSource, signal: AbortSignal): SourceContent {
  const title = titleOf(source);
  const artifact = fluxArtifactOf(source);
  const id = `${title} ${artifact.digest}`;
  const tooLarge = (cause: string): Failure => tooLargeSource(source, cause);
  const archive = (): Promise<Buffer> => downloadSource(source, artifact, signal);
  const texts = async (path: string): Promise<SourceText[]> => {
    const wanted = (file: string): boolean => path === '.' || `${file}/`.startsWith(`${path}/`);
    const files = await unpackTree(await archive(), MOST_UNPACKED, wanted).catch((error: unknown) => {
      throw error instanceof ChartError ? tooLarge(error.message) : error;
    });
    if ([...files.values()].reduce((sum, { length }) => sum + length, 0) > MOST_MANIFEST) {
      throw tooLarge(`the files under "${path}" are larger than the limit of 16 MiB`);
    }
    return [...files]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, bytes]) => {
        const origin = `file "${key}" of ${title}`;
        return {
          key,
          origin,
          text: textOf(bytes, origin, "leave it out with the source's spec.ignore"),
          secret: false,
        };
      });
  };
  return { id, revision: artifact.revision, archive, texts };
}

function textOf(bytes: Uint8Array, origin: string, otherwise: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw stall('InvalidManifest', `${origin} is not UTF-8 text. Save it as that, or ${otherwise}.`);
  }
}
