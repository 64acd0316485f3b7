/** Lua that builds `env`, the globals of a script. Nothing is in it that is not listed here. */
export const SANDBOX: string = String.raw`
local host = ...
local getinfo, unpack, concat = debug.getinfo, table.unpack, table.concat
local find, format, gmatch, gsub, match = string.find, string.format, string.gmatch, string.gsub, string.match
local rep, sub = string.rep, string.sub

local env = { _VERSION = _VERSION, print = function() end }
env._G = env
for name in gmatch([[assert error getmetatable ipairs math next pairs pcall rawequal rawget rawlen rawset select
  string table tonumber tostring type xpcall]], '%S+') do
  env[name] = _G[name]
end
string.dump = nil

-- Only as text: Lua does not verify bytecode.
function env.load(chunk, name, _, globals) return load(chunk, name, 't', globals or env) end

-- Steps are not counted in a finalizer. Lua 5.1 has none for tables.
function env.setmetatable(value, meta)
  if type(meta) ~= 'table' then return setmetatable(value, meta) end
  local finalizer = rawget(meta, '__gc')
  rawset(meta, '__gc', nil)
  setmetatable(value, meta)
  rawset(meta, '__gc', finalizer)
  return value
end

function env.collectgarbage(option) return option == 'count' and collectgarbage('count') or 0 end
`;

/** Lua that brings back what scripts written for Lua 5.1 count on. */
export const LUA_51: string = String.raw`
env.unpack = unpack
function env.loadstring(text, name) return load(text, name, 't', env) end
string.gfind = gmatch
math.mod, math.atan2 = math.fmod, math.atan
function math.pow(base, exponent) return base ^ exponent end
function math.log10(number) return math.log(number, 10) end
function math.ldexp(number, exponent) return number * 2 ^ exponent end
function table.getn(list) return #list end
function table.maxn(list)
  local highest = 0
  for key in pairs(list) do
    if type(key) == 'number' and key > highest then highest = key end
  end
  return highest
end

-- Where an integer is wanted, Lua 5.1 drops the fraction, and Lua 5.4 fails.
local function whole(value)
  if type(value) ~= 'number' then return value end
  return (math.modf(value))
end
function string.sub(text, first, last) return sub(text, whole(first), whole(last)) end
function string.rep(text, count, separator)
  -- Repeating nothing takes neither steps nor memory, so no limit would end it.
  if text == '' and (separator or '') == '' then return '' end
  return rep(text, whole(count), separator)
end
function string.format(pattern, ...)
  local args, index = table.pack(...), 0
  for conversion in gmatch(pattern, '%%[-+ #%d.]*(.)') do
    if conversion ~= '%' then index = index + 1 end
    if find('cdioxX', conversion, 1, true) then args[index] = whole(args[index]) end
  end
  return format(pattern, unpack(args, 1, args.n))
end
`;
