import { OverLimit } from './lua-instance.ts';
import type { LuaMachine } from './lua-machine.ts';
import { scriptRunner } from './script-runner.ts';

const RUN = String.raw`
local function run(chunk, resources)
  env.resources = resources
  chunk()
  if type(env.evaluate) ~= 'function' then return 'misuse', 'it defines no function evaluate' end
  local result = env.evaluate()
  if type(result) == 'table' and type(result.resources) == 'string' then return 'done', result.resources end
  return 'misuse', 'evaluate returned no table with the text resources'
end
`;

/** What a script gave, or why it failed. `detail` may quote its input. */
export type Generated = { text: string } | { fault: string; detail?: string };

let machine: LuaMachine | undefined;

export function generate(script: string, resources: object): Generated {
  try {
    const [outcome, text = '', line] = (machine ??= scriptRunner(RUN)).call([script, resources], 3);
    if (outcome === 'done') return { text };
    if (outcome === 'misuse') return { fault: text };
    return {
      fault: `it ${outcome === 'syntax' ? 'does not compile' : 'fails'}${line && ` at line ${line}`}`,
      detail: text,
    };
  } catch (error) {
    const { message } = error as Error;
    return error instanceof OverLimit
      ? { fault: `it takes more than ${message}` }
      : { fault: 'it fails', detail: message };
  }
}
