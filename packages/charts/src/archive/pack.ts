import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { defaultLimits } from '../limits.ts';
import { PACKED_SUBCHART } from './outline.ts';
import { budgetOf, checkDepth, unpack, type Files } from './unpack.ts';

const GZIP_SYSTEM_BYTE = 9;
const UNKNOWN_SYSTEM = 255;

const TEMPLATE = /^(charts\/[^/]+\/)*templates\//;

/** A chart archive whose bytes depend on the names and contents of its files alone. */
export async function packChart(name: string, files: Files): Promise<Buffer> {
  const tar = pack();
  for (const [path, content] of [...files].sort(([a], [b]) => (a < b ? -1 : 1))) {
    tar.entry({ name: `${name}/${path}`, mode: 0o644, uid: 0, gid: 0, mtime: new Date(0) }, content);
  }
  tar.finalize();
  const archive = gzipSync(await buffer(tar as AsyncIterable<Buffer>));
  archive[GZIP_SYSTEM_BYTE] = UNKNOWN_SYSTEM;
  return archive;
}

/**
 * A copy of a chart archive in which every template, at any depth of subcharts, has passed through `rewrite`. Templates
 * are decoded as Latin-1, so the bytes that `rewrite` leaves alone are preserved. `limit` is in unpacked bytes.
 */
export function mapTemplates(
  archive: Uint8Array,
  rewrite: (template: string) => string,
  limit: number = defaultLimits.unpacked,
): Promise<Buffer> {
  const spend = budgetOf(limit);
  const copyOf = async (packed: Uint8Array, depth: number): Promise<Buffer> => {
    checkDepth(depth, defaultLimits);
    const files = await unpack(packed, spend);
    for (const [path, bytes] of files) {
      if (PACKED_SUBCHART.test(path)) files.set(path, await copyOf(bytes, depth + 1));
      else if (TEMPLATE.test(path)) files.set(path, Buffer.from(rewrite(bytes.toString('latin1')), 'latin1'));
    }
    return packChart('chart', files);
  };
  return copyOf(archive, 0);
}
