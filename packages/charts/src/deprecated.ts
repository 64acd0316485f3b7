import { budgetOf, unpack } from './archive/unpack.ts';
import { defaultLimits, type Limits } from './limits.ts';

/** Whether the chart or a subchart may have a schema, going by the names of its files. Use `needsOutline`. */
export async function mayHaveSchema(archive: Uint8Array, limits: Limits = defaultLimits): Promise<boolean> {
  let found = false;
  await unpack(archive, budgetOf(limits.unpacked), (path) => {
    found ||= /(values\.schema\.json|\.tgz)$/.test(path);
    return false;
  });
  return found;
}
