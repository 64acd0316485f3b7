import type { HostFunction } from './lua-machine.ts';

/**
 * Bytes, as many as a ConfigMap holds. Parsing takes the thread's heap, which the interpreter's limit does not cover.
 */
const LONGEST_JSON = 2 ** 20;

export const hostFunctions: Record<string, HostFunction> = {
  toBase64: (bytes) => Buffer.from(bytes.toString('base64'), 'latin1'),
  fromBase64(bytes) {
    // Node skips what is not base64, where Go refuses it.
    const text = bytes.toString('latin1').replace(/[\r\n]/g, '');
    return text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text) ? Buffer.from(text, 'base64') : undefined;
  },
  // In a table, so that null differs from a failure.
  fromJson: (bytes) => (bytes.length > LONGEST_JSON ? undefined : { value: JSON.parse(bytes.toString()) as unknown }),
};

/** Lua that defines the global functions of Sveltos. */
export const GLOBALS: string = String.raw`
local function asString(value)
  if type(value) == 'string' or type(value) == 'number' then return tostring(value) end
  error('string expected, got ' .. type(value), 0)
end

local function base64(convert)
  return function(text)
    if asString(text) == '' then return nil, 'the string is empty' end
    local result = convert(asString(text))
    if result then return result end
    return nil, 'the string is not base64'
  end
end
env.base64Encode, env.base64Decode = base64(host.toBase64), base64(host.fromBase64)

local function metadata(field)
  return function(object, key)
    local entries = type(object.metadata) == 'table' and object.metadata[field]
    if type(entries) == 'table' and type(entries[key]) == 'string' then return entries[key] end
    return nil
  end
end
env.getLabel, env.getAnnotation = metadata('labels'), metadata('annotations')
function env.getResource(resources, key) return resources[key] end
`;

/** Lua that defines `require` and its modules. `strings` is Go's package, so its positions start at 0. */
export const MODULES: string = String.raw`
local json, strings = {}, {}

function json.decode(text)
  local parsed = host.fromJson(asString(text))
  if parsed then return parsed.value end
  return nil, 'the string is not JSON of at most ${LONGEST_JSON / 2 ** 20} MiB'
end

local ESCAPES = { ['"'] = '\\"', ['\\'] = '\\\\', ['\n'] = '\\n', ['\r'] = '\\r', ['\t'] = '\\t' }
local function escaped(character) return ESCAPES[character] or format('\\u%04x', character:byte()) end

local function encode(value, open)
  local kind = type(value)
  if kind == 'nil' then return 'null' end
  if kind == 'boolean' then return tostring(value) end
  if kind == 'string' then return '"' .. gsub(value, '[%c"\\]', escaped) .. '"' end
  if kind == 'number' and value - value == 0 then
    local short = tostring(math.tointeger(value) or value)
    return tonumber(short) == value and short or format('%.17g', value)
  end
  if kind ~= 'table' then error('cannot encode this ' .. kind .. ' to JSON', 0) end
  if open[value] then error('cannot encode a table that holds itself to JSON', 0) end
  open[value] = true
  local count, names, parts = 0, {}, {}
  for key in pairs(value) do
    count = count + 1
    if type(key) == 'string' then names[#names + 1] = key end
  end
  table.sort(names)
  for index = 1, count do
    local key = #names == count and names[index] or index
    if value[key] == nil then error('cannot encode a table with gaps or mixed keys to JSON', 0) end
    parts[index] = (key == index and '' or encode(key) .. ':') .. encode(value[key], open)
  end
  open[value] = nil
  return #names == 0 and '[' .. concat(parts, ',') .. ']' or '{' .. concat(parts, ',') .. '}'
end

function json.encode(value)
  local encoded, result = pcall(encode, value, {})
  if encoded then return result end
  return nil, result
end

local function split(text, separator, most)
  if most == 0 then return nil end
  local parts, from = {}, 1
  while #parts + 1 ~= most do
    local first, last = find(text, separator, from, true)
    if separator == '' then
      last = select(2, find(text, '^.[\128-\191]*', from))
      first = last and last < #text and last + 1
    end
    if not first then break end
    parts[#parts + 1] = sub(text, from, first - 1)
    from = last + 1
  end
  if text ~= '' or separator ~= '' then parts[#parts + 1] = sub(text, from) end
  return parts
end

local function setOf(characters) return '[' .. gsub(characters, '%p', '%%%0') .. ']' end
local function trimLeft(text, set) return (gsub(text, '^' .. set .. '+', '')) end
local function trimRight(text, set) return trimLeft(text:reverse(), set):reverse() end
local function hasPrefix(text, prefix) return sub(text, 1, #prefix) == prefix end
local function hasSuffix(text, suffix) return suffix == '' or sub(text, -#suffix) == suffix end
local function replace(text, old, new, most)
  if most and most < 0 then most = nil end
  return (gsub(text, gsub(old, '%p', '%%%0'), function() return new end, most))
end

strings.HasPrefix, strings.HasSuffix = hasPrefix, hasSuffix
strings.Split, strings.SplitN, strings.Replace, strings.ReplaceAll = split, split, replace, replace
strings.ToLower, strings.ToUpper, strings.Repeat = string.lower, string.upper, string.rep
function strings.Join(parts, separator) return concat(parts, separator) end
function strings.Compare(a, b) return a == b and 0 or a < b and -1 or 1 end
function strings.EqualFold(a, b) return a:lower() == b:lower() end
function strings.Contains(text, part) return find(text, part, 1, true) ~= nil end
function strings.ContainsAny(text, characters) return characters ~= '' and find(text, setOf(characters)) ~= nil end
function strings.Count(text, part) return #split(text, part) + (part == '' and 1 or -1) end
function strings.Index(text, part) return (find(text, part, 1, true) or 0) - 1 end
function strings.LastIndex(text, part)
  local _, last = find(text:reverse(), part:reverse(), 1, true)
  return last and #text - last or -1
end
function strings.Fields(text)
  local fields = {}
  for field in gmatch(text, '%S+') do fields[#fields + 1] = field end
  return fields
end
function strings.Cut(text, separator)
  local first, last = find(text, separator, 1, true)
  if not first then return { before = text, after = '', found = false } end
  return { before = sub(text, 1, first - 1), after = sub(text, last + 1), found = true }
end
function strings.TrimPrefix(text, prefix) return hasPrefix(text, prefix) and sub(text, #prefix + 1) or text end
function strings.TrimSuffix(text, suffix) return hasSuffix(text, suffix) and sub(text, 1, #text - #suffix) or text end
function strings.TrimSpace(text) return trimRight(trimLeft(text, '%s'), '%s') end
function strings.TrimLeft(text, characters) return characters == '' and text or trimLeft(text, setOf(characters)) end
function strings.TrimRight(text, characters) return characters == '' and text or trimRight(text, setOf(characters)) end
function strings.Trim(text, characters) return strings.TrimRight(strings.TrimLeft(text, characters), characters) end

local modules = { json = json, strings = strings }
for name, module in pairs(modules) do
  setmetatable(module, { __index = function(_, key) error(name .. '.' .. tostring(key) .. ' is not implemented, so use the string, table and math of Lua', 0) end })
end
modules.string, modules.table, modules.math = string, table, math

function env.require(name)
  return modules[name] or error('the module ' .. tostring(name) .. ' is not implemented, so use json, strings, string, table or math', 0)
end
`;
