import { isOverLimit, messageOf, offThread } from '@beachhead/core';
import type { Generated } from './lua/lua-generator.lazy.ts';

const generateInThread = /* @__PURE__ */ offThread(
  'generate-by-script',
  async (script: string, resources: object) =>
    (await import('./lua/lua-generator.lazy.ts')).generate(script, resources),
  { deadline: 10_000 },
);

/**
 * Runs Lua whose `evaluate` reads the global `resources` and returns a manifest. Never rejects because of the script.
 */
export function generateByScript(script: string, resources: object): Promise<Generated> {
  return generateInThread(script, resources).catch((error: unknown) => {
    if (!isOverLimit(error)) throw error;
    return { fault: messageOf(error) };
  });
}
