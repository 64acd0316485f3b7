import { defaultLimits } from '../limits.ts';
import { checkDepth } from './nesting.ts';
import { PACKED_SUBCHART } from './outline.ts';
import { packChart } from './pack.ts';
import { budgetOf, unpack } from './unpack.ts';

const TEMPLATE = /^(charts\/[^/]+\/)*templates\//;

/**
 * A copy of a chart archive in which every template, at any depth of subcharts, has passed through `rewrite`. That is
 * given a character for each byte, so what it leaves alone stays as it was. `limit` is in unpacked bytes.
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
