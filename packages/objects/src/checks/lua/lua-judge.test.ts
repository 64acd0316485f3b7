import { describe, expect, test } from '@jest/globals';
import { luaJudge } from './lua-judge.lazy.ts';

const object = {
  metadata: { labels: { app: 'web' }, annotations: { note: 'grüß\0dich' } },
  spec: { replicas: 3, bytes: 5_000_000_000, ratio: 0.5, paused: null, ports: [80, null, 443] },
};
const whyOf = (script: string): string | undefined => luaJudge(script)(object)?.why;
const run = (body: string): string | undefined => whyOf(`function evaluate()\n${body}\nend`);
const valueOf = (expression: string): string | undefined =>
  run(`local json, strings = require 'json', require 'strings' return { message = tostring((${expression})) }`);

test.each([
  ['function evaluate(it) return { healthy = it == obj } end', undefined],
  ['function evaluate() return { healthy = false, message = "not yet" } end', 'not yet'],
  ['evaluate = 1', 'the script defines no function evaluate'],
  ['function evaluate() return true end', 'evaluate returned no table with a boolean healthy'],
  ['function evaluate() return { healthy = "true" } end', 'evaluate returned no table with a boolean healthy'],
  ['\nfunction evaluate(', "the script does not compile at line 2: <name> or '...' expected near <eof>"],
  ['\n\nx = obj.status.ready', "the script fails at line 3: attempt to index a nil value (field 'status')"],
  ['\nerror({})', 'the script fails at line 2: it raised a table'],
  ['\nbase64Encode(nil)', 'the script fails at line 2: string expected, got nil'],
  [
    'require "sprig"',
    'the script fails at line 1: the module sprig is not implemented, so use json, strings, string, table or math',
  ],
  [
    'require "runes"',
    'the script fails at line 1: the module runes is not implemented, so use json, strings, string, table or math',
  ],
  [
    'require("json").toYAML({})',
    'the script fails at line 1: json.toYAML is not implemented, so use the string, table and math of Lua',
  ],
])('judges by %j', (script, why) => expect(whyOf(script)).toBe(why));

describe('the sandbox', () => {
  test.each('os io debug package coroutine dofile loadfile warn host string.dump'.split(' '))('has no %s', (name) => {
    expect([valueOf(name), valueOf(`load('return ${name}')()`)]).toEqual(['nil', 'nil']);
  });

  test.each(['os', 'io', 'debug', 'socket', './script'])('cannot require %s', (name) => {
    expect(run(`require '${name}'`)).toContain(`the module ${name} is not implemented`);
  });

  test.each(['load', 'loadstring'])('refuses bytecode in %s', (name) => {
    expect(valueOf(String.raw`select(2, ${name}('\27Lua', 'x', 'b'))`)).toContain('attempt to load a binary chunk');
  });

  test('carries nothing from one object to the next', () => {
    const judge = luaJudge(`function evaluate()
      local clean = not (seen or string.seen or rawget(require 'json', 'seen'))
      seen, string.seen, require('json').seen = true, true, true
      return { healthy = clean }
    end`);
    expect([judge(object), judge(object)]).toEqual([undefined, undefined]);
  });
});

describe('limits', () => {
  const steps = 'the script takes more than 10,000,000 steps';
  const memory = 'the script takes more than 64 MiB';

  test.each([
    ['while true do end', steps],
    ['while true do pcall(function() while true do end end) end', steps],
    ['xpcall(error, function() while true do end end)', steps],
    ['local s = "x" while true do s = s .. s end', memory],
    ['while true do pcall(string.rep, "x", 1e9) end', memory],
    ['local t = {} for i = 1, 1e9 do t[i] = { i, i, i, i } end', memory],
    ['local function f() return 1 + f() end f()', expect.stringMatching(/stack overflow|64 MiB/)],
    ['local function f() string.gsub("x", ".", f) end f()', expect.stringContaining('stack overflow')],
    ['require("json").decode(("["):rep(1e5) .. ("]"):rep(1e5))', expect.stringContaining('the script fails')],
  ])('ends %s, and runs the next script', (body, why) => {
    expect(run(body)).toEqual(why);
    expect(run('return { healthy = #("x"):rep(2e7) > 0 }')).toBeUndefined();
  });

  test.each([
    'setmetatable({}, { __gc = function() while true do end end }) for i = 1, 1e5 do local t = {} end',
    'local s = (""):rep(1e15)',
    'for i = 1, 200 do local s = ("x"):rep(1e3):rep(1e3) end',
  ])('gets through %s', (body) => expect(run(`${body} return { healthy = true }`)).toBeUndefined());
});

test.each([
  ['4 * 1024 * 1024 * 1024', '4294967296'],
  ['obj.spec.bytes > 2147483648 and obj.spec.bytes * obj.spec.bytes > 2 ^ 64', 'true'],
  ['"n=" .. obj.spec.replicas', 'n=3'],
  ['6 / 2 .. " " .. 2 ^ 10 .. " " .. obj.spec.ratio .. " " .. -obj.spec.bytes', '3 1024 0.5 -5000000000'],
  ['("%d%% of %s, %.1f"):format(200 / 3, obj.spec.replicas, 0.75)', '66% of 3, 0.8'],
  ['("abcde"):sub(1, 5 / 2)', 'ab'],
  ['obj.spec.paused', 'nil'],
  ['#obj.spec.ports .. " " .. obj.spec.ports[1] .. " " .. obj.spec.ports[2]', '2 80 443'],
  ['table.getn({ unpack({ 1, 2 }) }) + math.pow(2, 3) + loadstring("return obj.spec.replicas")()', '13'],
  ['print("x")', 'nil'],
  ['getLabel(obj, "app") .. getAnnotation(obj, "note") .. getResource(obj.spec, "replicas")', 'webgrüß\0dich3'],
  ['getLabel({}, "app")', 'nil'],
  [String.raw`base64Encode("\255\0a") .. #base64Decode("/wBh")`, '/wBh3'],
  ['base64Decode("not base64")', 'nil'],
  ['json.encode(obj.spec)', '{"bytes":5000000000,"ports":[80,443],"ratio":0.5,"replicas":3}'],
  [String.raw`json.encode({ {}, false, 'a"\n' })`, String.raw`[[],false,"a\"\n"]`],
  ['select(2, json.encode({ 1, a = 2 }))', 'cannot encode a table with gaps or mixed keys to JSON'],
  [`json.decode('{"a":[{"b":7}]}').a[1].b`, '7'],
  [`json.decode('{')`, 'nil'],
  ['strings.Join(strings.Split("a.b..c", "."), "|")', 'a|b||c'],
  ['json.encode({ strings.SplitN("a=b=c", "=", 2), strings.Split("aü", "") })', '[["a","b=c"],["a","ü"]]'],
  ['json.encode(strings.Fields(" a  b "))', '["a","b"]'],
  ['strings.Cut("a:b:c", ":").after', 'b:c'],
  ['strings.Index("abab", "b") .. strings.LastIndex("abab", "ab") .. strings.Index("a", "x")', '12-1'],
  ['strings.Replace("a.a.a", ".", "%", 1) .. strings.ReplaceAll("a.a.a", ".", "")', 'a%a.aaaa'],
  ['strings.Trim("-]a-]", "]-") .. strings.TrimSpace(" b ") .. strings.TrimSuffix("c.d", ".d")', 'abc'],
  ['strings.HasPrefix("v1.2", "v1") and strings.Contains("a.b", ".") and strings.Count("a.b.", ".")', '2'],
])('finds that %s is %j', (expression, value) => expect(valueOf(expression)).toBe(value));
