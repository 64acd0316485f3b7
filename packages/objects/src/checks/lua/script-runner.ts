import { LUA_51, SANDBOX } from './base-library.ts';
import { LuaMachine, type LuaLimits } from './lua-machine.ts';
import { GLOBALS, hostFunctions, MODULES } from './sveltos-library.ts';

const LIMITS: LuaLimits = { steps: 10_000_000, mebibytes: 64 };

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

return function(source, input)
  local chunk, problem = load(source, '=script', 't', env)
  if not chunk then return 'syntax', unpack(located(problem)) end
  local ended, outcome, message = xpcall(run, located, chunk, input)
  if ended then return outcome, message end
  if type(outcome) ~= 'table' then return 'error', outcome end
  return 'error', unpack(outcome)
end
`;

/**
 * A machine that is called with a script and its input, and gives an outcome, a text and a line. `run` is Lua that
 * defines `run(chunk, input)`. The outcomes `syntax` and `error` are the machine's own.
 */
export function scriptRunner(run: string): LuaMachine {
  return new LuaMachine([SANDBOX, LUA_51, GLOBALS, MODULES, run, DRIVER].join('\n'), hostFunctions, LIMITS);
}
