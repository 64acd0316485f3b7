import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { pureTemplateOf } from './pure-chart.ts';

const shortened = (template) =>
  pureTemplateOf(template)
    .replace(/\(regexReplaceAllLiteral `[^`]*` ?/g, '[')
    .replaceAll(' `{{ fail "impure" }}`)', ']');

test.each([
  ['{{ randAlphaNum 8 }}', '{{ fail 8 }}'],
  ['{{- now|date "2006" -}}', '{{- fail|fail "2006" -}}'],
  ['{{ $ca:=genCA "a" 1 }}{{ (now).Year }}', '{{ $ca:=fail "a" 1 }}{{ (fail).Year }}'],
  ['{{ "}}" | print uuidv4 }}', '{{ "}}" | print fail }}'],
  ['{{ tpl .Values.a . }}', '{{ tpl [.Values.a] . }}'],
  ['{{ . | tpl $text.a -}}', '{{ . | tpl [$text.a] -}}'],
  ['{{ (. | tpl "a b")|quote }}', '{{ (. | tpl ["a b"])|quote }}'],
  ['{{ tpl (index . "a" | toYaml).b $ }}', '{{ tpl [(index . "a" | toYaml).b] $ }}'],
  ['{{ tpl (tpl (print now) .) . }}', '{{ tpl [(tpl [(print fail)] .)] . }}'],
  ['{{ tpl\n  .a\n  . }}', '{{ tpl [\n  .a]\n  . }}'],
])('rewrites %j', (template, expected) => {
  expect(shortened(template)).toBe(expected);
});

test.each([
  'date: now, lookup, tpl',
  '{{ .Values.date }} {{ $now := .now }} {{ (.a).lookup }} {{ include "a.tpl" . }}',
  '{{/* randAlphaNum 8 */}}{{ "now" }}{{ `tpl` }}',
  '{{ toDate "2006" "2020" }}{{ derivePassword 1 "long" "a" "b" "c" }}',
])('leaves %j alone', (template) => {
  expect(pureTemplateOf(template)).toBe(template);
});

test('leaves no impure call in any sequence of sound actions, and keeps the text between them', () => {
  const call = fc.constantFrom('now', '(randInt 0 9)', '(genCA "}}" 1).Key', '(print `{{` uuidv4)');
  const other = fc.constantFrom('.a', '$', '"\\"}}"', "'}'", '`"`', '(list 1)', '1.5');
  const action = fc.array(fc.oneof(call, other), { minLength: 1 }).map((words) => `{{ print ${words.join(' ')} }}`);
  const text = fc.constantFrom('"', '`', '}}', '/*', '\n', 'é', '{{/* " */}}', '{{- /* }} */ -}}');
  const property = fc.property(fc.array(fc.oneof(action, text)), (pieces) => {
    const template = pieces.join('');
    expect(pureTemplateOf(template)).toBe(template.replace(/now|randInt|genCA|uuidv4/g, 'fail'));
  });
  fc.assert(property, { seed: 1 });
});
