import { expect, test } from '@jest/globals';
import { celJudge } from './cel-judge.lazy.ts';

const object = {
  metadata: { name: 'web-1', labels: { constructor: 'yes' } },
  spec: { replicas: 3, ratio: 0.5, large: 2n ** 60n, paused: null, conditions: [{ type: 'Ready', status: 'True' }] },
};
const whyOf = (rule: string): string | undefined => celJudge([{ name: 'r', rule }])(object)?.why;

test.each([
  'resource.spec.replicas - (2 - 1) == 2 && (resource.spec.replicas + 1) * 2 == 8 && -resource.spec.replicas < 0',
  'resource.spec.replicas > 2.5 && resource.spec.ratio < 1 && resource.spec.replicas == 3.0',
  'resource.spec.large == 1152921504606846976 && 1e-12 > 0.0 && -9223372036854775808 < 0 && 1u < 2u',
  'resource.spec.conditions.exists(c, c.type == "Ready" && c["status"] == \'True\')',
  'resource.spec.conditions.filter(c, has(c.type)).map(c, c.type + "!").join(",") == "Ready!"',
  '!has(resource.status) && resource.spec.paused == null && "constructor" in resource.metadata.labels',
  'resource.status.ready || size({"a": [1, "b"]}.a) == 2 // a comment',
  '(false ? 1 : 2) == 2 && type(resource.spec.replicas) == int && size(b"ab") == 2 && """a"b""".size() == 3',
  'timestamp("2024-01-01T00:00:00Z") + duration("1h") > timestamp("2024-01-01T00:30:00Z")',
  String.raw`resource.metadata.name.matches(r"(?i)^WEB-\d") && matches("ab", "b")`,
  `!"${'a'.repeat(80)}!".matches("^(a+)+$")`,
])('finds true: %s', (rule) => expect(whyOf(rule)).toBeUndefined());

test('passes if any rule is true, and else names each with its error', () => {
  const rules = [
    { name: 'replicas-match', rule: 'resource.spec.replicas == 1' },
    { name: 'ready', rule: 'resource.status.ready' },
  ];
  expect(celJudge(rules)(object)?.why).toBe('no rule is true: replicas-match, ready (no such key: status)');
  expect(celJudge([{ name: 'broken', rule: '(' }, ...rules, { name: 'last', rule: 'true' }])(object)).toBeUndefined();
});

test.each([
  ['resource.spec.replicas', 'its result is not a boolean'],
  ['resource.spec ==', 'it does not compile'],
  ['"a".matches("(")', 'error parsing regexp'],
  [`["x"]${'.map(s, s + s)'.repeat(29)}[0].contains("y")`, 'it takes more than 16 MiB'],
  [`[[1]]${'.map(l, l + l)'.repeat(29)}.size() > 0`, 'it takes more than 16 MiB'],
  [`["x"]${'.map(s, bytes(s).hex())'.repeat(29)}.size() > 0`, 'it takes more than 16 MiB'],
  [`["x"]${'.map(s, s + s)'.repeat(14)}.all(s, s.split("").join(s) != "")`, 'it takes more than 16 MiB'],
])('counts as false: %s', (rule, cause) => expect(whyOf(rule)).toContain(`no rule is true: r (${cause}`));
