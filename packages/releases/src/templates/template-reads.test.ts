import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { withStrictKeys } from './missing-keys.ts';
import { readingsOf, readsOf } from './template-reads.ts';
import { tokensOf } from './template-tokens.ts';

const base = { name: 'dev', env: 'prod', other: 'a', status: 'up' };
const dataOf = ({ name, env, other, status }) => ({ C: { meta: { name, labels: { env, other } }, status } });

test.each([
  ['.C.meta.name {{/* .C */}}{{ ".C" }}', ''],
  ['{{ .C.meta.name | quote }}', 'name'],
  ['{{ .C.meta.labels.env }}', 'env'],
  ['{{ index .C.meta.labels "env" | default "x" }}', 'env'],
  ['{{ if eq (get .C.meta.labels "env") "x" }}{{ end }}', 'env'],
  ['{{ dig "labels" "env" "none" .C.meta }}', 'env'],
  ['{{ index .C.meta.labels .C.meta.name }}', 'name env other'],
  ['{{ toYaml .C.meta.labels }}', 'env other'],
  ['{{ range $k, $v := .C.meta.labels }}{{ .status }}{{ end }}', 'env other'],
  ['{{ if .C.meta.labels }}{{ end }}', ''],
  ['{{ with .C.meta }}{{ .name }}{{ else }}{{ .C.status }}{{ end }}', 'name status'],
  ['{{ with .C.x }}{{ else with .C.meta }}{{ .name }}{{ end }}{{ .C.status }}', 'name status'],
  ['{{ $m := .C.meta }}{{ if 1 }}{{ $m := 1 }}{{ end }}{{ $m.labels.env }}', 'env'],
  ['{{ $m := .C.meta }}{{ range $m := $m.labels }}{{ end }}{{ $m.name }}', 'name env other'],
  ['{{ range list 1 }}{{ $.C.status }}{{ end }}', 'status'],
  ['{{ define "x" }}{{ .name }}{{ end }}{{ include "x" .C.meta }}', 'name env other'],
  ['{{ toJson . }}', 'name env other status'],
])('%s depends on: %s', (template, fields) => {
  const readings = (data) => JSON.stringify(readingsOf(readsOf(template), dataOf(data)));
  const felt = Object.keys(base).filter((field) => readings({ ...base, [field]: 'changed' }) !== readings(base));
  expect(felt.join(' ')).toBe(fields);
});

test('loses no character and moves no line of any text', () => {
  const piece = fc.constantFrom(...'{{ }} {{- -}} .a $x . ( ) " ` /* */ := end else with 1 é'.split(' '), ' ', '\n');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const text = pieces.join('');
      expect(tokensOf(text).reduce((all, token) => all + token.text, '')).toBe(text);
      expect(withStrictKeys(text).split('\n')).toHaveLength(text.split('\n').length);
      expect(() => readsOf(text)).not.toThrow();
    }),
    { seed: 1, numRuns: 300 },
  );
});
