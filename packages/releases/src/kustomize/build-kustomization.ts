import { unpackTree } from '@beachhead/charts';
import { codeOf, isOverLimit, messageOf, offThread, stall } from '@beachhead/core';
import { confine, KustomizationError, yamlValuesIn } from './confine.ts';
import { runKustomize, type Kustomizer } from './run-kustomize.ts';

export interface Kustomization {
  /** A gzipped tar. */
  archive: Uint8Array;
  /** From the archive's root, which is `.`. */
  folder: string;
  components: readonly string[];
  /** Names the source, for messages. */
  origin: string;
  /** Whether no message may quote it. */
  secret: boolean;
}

export const MOST_UNPACKED: number = 100 * 2 ** 20;

type Inputs = Record<string, Uint8Array | string>;

const gather = offThread(
  'gather-kustomization',
  async (archive: Uint8Array, folder: string, components: readonly string[]) => {
    try {
      return { files: confine(await unpackTree(archive, MOST_UNPACKED), folder, components) };
    } catch (error) {
      if (error instanceof KustomizationError) return { fault: error.message };
      if (codeOf(error) === 'too-large') return { fault: `${messageOf(error)}. Leave out what is not needed.` };
      if (codeOf(error) === 'bad-archive') return { fault: `${messageOf(error)}. Make it with tar -czf.` };
      throw error;
    }
  },
);

/** Kustomize seldom gives the line of a mistake, and may quote the file. */
const firstFaultIn = offThread('check-kustomization', (files: Inputs, cause: string): string | undefined => {
  try {
    for (const [path, content] of Object.entries(files)) {
      if (/\.(ya?ml|json)$/.test(path) && cause.includes(path.split('/').at(-1) ?? '')) yamlValuesIn(path, content);
    }
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
});

/** What `kustomize build` prints for a folder of a source. It reads nothing else, and runs no plugin. */
export async function buildKustomization(kustomizer: Kustomizer, kustomization: Kustomization): Promise<string> {
  const { archive, folder, components, origin, secret } = kustomization;
  const invalid = (cause: string): Error => stall('InvalidKustomization', `${origin} cannot be built: ${cause}`);
  const { files, fault } = await gather(archive, folder, components).catch((error: unknown) => {
    throw isOverLimit(error) ? invalid(`${messageOf(error)}. Split it.`) : error;
  });
  if (!files) throw invalid(fault);
  const outcome = await runKustomize(kustomizer, files, folder);
  if ('output' in outcome) return outcome.output;
  const cause = outcome.cause((text) => text);
  const shown = secret ? 'kustomize fails, for a reason that may quote the Secret' : cause;
  throw invalid(
    (await firstFaultIn(files, cause)) ?? `${shown}. Run kustomize build on it, and correct what that says.`,
  );
}
