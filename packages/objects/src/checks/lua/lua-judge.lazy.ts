import type { Finding, Judge } from '../finding.ts';
import { LUA_51, SANDBOX } from './base-library.ts';
import { OverLimit } from './lua-instance.ts';
import { type Limits, LuaMachine } from './lua-machine.ts';
import { GLOBALS, hostFunctions, MODULES } from './sveltos-library.ts';

const LIMITS: Limits = { steps: 10_000_000, mebibytes: 64 };

/** Returns the function that runs a script on an object, which gives an outcome, a text and a line. */
const DRIVER = String.raw`
-- An error in a function written here is reported at the script's line that called it.
local function located(problem)
  local text = (type(problem) == 'string' or type(problem) == 'number') and tostring(problem)
    or 'it raised a ' .. type(problem)
  text = sub(text, 1, 4000)
  local line, rest = match(text, '^script:(%d+): (.*)')
  if line then return { rest, line } end
  text = match(text, '^setup:%d+: (.*)') or text
  for level = 2, 50 do
    local frame = getinfo(level, 'Sl')
    if frame and frame.source == '=script' then return { text, frame.currentline } end
  end
  return { text }
end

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

return function(source, object)
  local chunk, problem = load(source, '=script', 't', env)
  if not chunk then return 'syntax', unpack(located(problem)) end
  local ended, outcome, message = xpcall(run, located, chunk, object)
  if ended then return outcome, message end
  if type(outcome) ~= 'table' then return 'error', outcome end
  return 'error', unpack(outcome)
end
`;

let machine: LuaMachine | undefined;

/** Passes an object if the script's `evaluate` returns `{ healthy = true }` for it. */
export function luaJudge(script: string): Judge {
  const setup = [SANDBOX, LUA_51, GLOBALS, MODULES, DRIVER].join('\n');
  const lua = (machine ??= new LuaMachine(setup, hostFunctions, LIMITS));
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

function findingOf(outcome: string, text: string, line: string): Finding | undefined {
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

function fixed(why: string): Finding {
  return { why, discreetly: why };
}
