import type { CheckFailure, Judge } from '../finding.ts';
import { OverLimit } from './lua-instance.ts';
import type { LuaMachine } from './lua-machine.ts';
import { scriptRunner } from './script-runner.ts';

const RUN = String.raw`
local function run(chunk, object)
  env.obj = object
  chunk()
  if type(env.evaluate) ~= 'function' then return 'no-function' end
  local result = env.evaluate(object)
  if type(result) ~= 'table' then return 'no-result' end
  local healthy, message = result.healthy, result.message
  if healthy == true then return 'healthy' end
  message = (type(message) == 'string' or type(message) == 'number') and sub(message, 1, 4000) or nil
  if healthy == false or (healthy == nil and message and message ~= '') then return 'unhealthy', message end
  return 'no-result'
end
`;

let machine: LuaMachine | undefined;

/** Passes an object if the script's `evaluate` returns `{ healthy = true }` for it. */
export function luaJudge(script: string): Judge {
  const lua = (machine ??= scriptRunner(RUN));
  return (object) => {
    try {
      const [outcome = '', text = '', line = ''] = lua.call([script, object], 3);
      return findingOf(outcome, text, line);
    } catch (error) {
      if (error instanceof OverLimit) return fixed(`the script takes more than ${error.message}`);
      return findingOf('error', (error as Error).message, '');
    }
  };
}

function findingOf(outcome: string, text: string, line: string): CheckFailure | undefined {
  const detail = `${line && ` at line ${line}`}: ${text}`;
  switch (outcome) {
    case 'healthy':
      return undefined;
    case 'unhealthy':
      return { why: text, discreetly: 'the script found it unhealthy' };
    case 'no-function':
      return fixed('the script defines no function evaluate');
    case 'no-result':
      return fixed('evaluate returned no table with a boolean healthy');
    case 'syntax':
      return fixed(`the script does not compile${detail}`);
    default:
      return { why: `the script fails${detail}`, discreetly: 'the script fails, and its error may quote the Secret' };
  }
}

function fixed(why: string): CheckFailure {
  return { why, discreetly: why };
}
