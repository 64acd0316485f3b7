import { parseValues } from '@beachhead/charts';
import { locateProgram } from '@beachhead/local-fleet';
import { HELM_FUNCTIONS, HelmPool, TemplateRenderer } from '@beachhead/releases';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const directory = mkdtempSync(join(tmpdir(), 'beachhead-values-'));
let pool: HelmPool;
let renderer: TemplateRenderer;
let runs = 0;

beforeAll(async () => {
  pool = new HelmPool({
    program: await locateProgram('helm'),
    directory,
    busy: 2,
    perCluster: 1,
    onStart: () => runs++,
  });
  renderer = new TemplateRenderer(pool);
});
afterAll(() => rmSync(directory, { recursive: true }));

test('reads values as helm -f does', async () => {
  const stdin = [
    'base: &base {p: 1, q: 1}\nother: &other {p: 2, r: 2}',
    'late: {p: 0, <<: *base, q: 3}\nlisted: {<<: [*base, *other]}\ntwice: {<<: *base, <<: *other}',
    'flow: [\n1, it\'s,\n"]", # ]\n{a:\nb}\n]',
    "nested:\n  quoted: \"one\ntwo\n\nthree\"\n  single: 'it''s\nlong'\n  map: {\n  a: 1\n}",
    'scalars: [yes, 0755, 1e3, 1_000, 2024-01-02, !!binary aGk=, <<]\non: 1',
    '---\nbase: {z: 1}',
  ].join('\n');
  const files = {
    'c/Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0',
    'c/templates/v.yaml': '{{ toJson .Values }}',
  };
  const { stdout, stderr } = await pool.template(
    { args: ['r', './c', '-f', '-'], files, stdin, timeout: 30_000 },
    new AbortController().signal,
  );
  expect(stderr).toBe('');
  expect(parseValues(stdin)).toEqual(JSON.parse(stdout.slice(stdout.indexOf('{'))));
});

const data = {
  Cluster: {
    metadata: { name: 'dev', labels: { env: 'prod', empty: '' } },
    spec: { size: 2_000_000, zones: [{ id: 1 }] },
  },
};
const render = (text, secret = false) => renderer.render('team', { text, data, secret });

test('renders many templates, each with its own data, in one process', async () => {
  const cases = {
    '{{ .Cluster.metadata.name | upper }} é .Not.this': 'DEV é .Not.this',
    '[{{ .Cluster.metadata.labels.empty }}]': '[]',
    '{{ $_ := set .Cluster.metadata "name" "x" }}{{ $.Cluster.metadata.name }}': 'x',
    '{{- with .Cluster.metadata -}} {{ .name }} {{- end }}': 'dev',
    '{{ range .Cluster.spec.zones }}{{ eq .id 1 }}{{ end }} {{ .Cluster.spec.size }}': 'true 2000000',
    '{{ index .Cluster.metadata.labels "none" | default "d" }}': 'd',
    '{{ if false }}{{ .Cluster.nope }}{{ end }}{{/* .nope */}}{{ ".nope }}" }}': '.nope }}',
    '{{ (semver "1.2.3").Minor }} {{ (index .Cluster "metadata").name }}': '2 dev',
    '{{ $t := toDate "2006" "2020" }}{{ $t.Format "06" }}': '20',
    '{{ define "n" }}{{ .name }}{{ end }}{{ include "n" .Cluster.metadata }}': 'dev',
    '{{ keys . }}': '[Cluster]',
    '{{ "" }}': '',
  };
  const before = runs;
  expect(await Promise.all(Object.keys(cases).map((text) => render(text)))).toEqual(Object.values(cases));
  expect(runs - before).toBe(1);
});

test('gives each template of a failed batch its own outcome', async () => {
  const outcomes = await Promise.all(
    [
      render('a: 1\nb: {{ .Cluster.metadata.nmae | default "x" }}'),
      render('{{ (index .Cluster "spec").sise }}'),
      render('{{ .Cluster.metadata.name }}'),
      render('{{ env "HOME" }}'),
      render('{{ lookup "v1" "Secret" "" "" }}'),
      render('{{ fail "no region" }}'),
      render('\n{{ .Cluster.metadata.name.first }}'),
      render('p: hunter2\n{{ mustFromJson "hunter2" }}', true),
    ].map((rendering) => rendering.catch((error) => error.message)),
  );
  expect(outcomes).toEqual([
    'line 2: there is no key "nmae" in .Cluster.metadata.nmae',
    'line 1: there is no key "sise" in .sise',
    'dev',
    'line 1: function "env" not defined',
    expect.stringMatching(/^it calls lookup/),
    'no region',
    expect.stringMatching(/^line 2: can't evaluate field first/),
    'line 2: it fails, for a reason that may quote the Secret',
  ]);
});

test.each([
  ['{{ (getResource "A").data.size | add1 }} {{ getField "A" "data.size" }}', '2000001 2000000'],
  ['[{{ getField "A" "data.size.more" }}{{ getField "B" "a" }}{{ copy "B" }}{{ setField "B" "a" 1 }}]', '[]'],
  ['{{ if getResource "B" }}there{{ else }}{{ getResource "B" | toJson }}{{ end }}', '{}'],
  ['{{ copy "A" }}', 'data:\n  size: 2000000'],
  ['{{ "x" | upper | setField "A" "data.size.deep" }}', 'data:\n  size:\n    deep: X'],
  ['{{ $_ := removeField "A" "data.size" }}{{ $_ = removeField "A" "no.such" }}{{ copy "A" -}} ', 'data: {}'],
  ['{{ chainRemoveField (chainSetField (getResource "A") "a.b" true) "data" | toJson }}', '{"a":{"b":true}}'],
  [
    '{{ range $key, $_ := .MgmtResources }}{{ with getResource $key }}{{ .data.size }}{{ end }}{{ end }} copy',
    '2000000 copy',
  ],
])("Sveltos's functions make %j into %j", async (text, output) => {
  const MgmtResources = { A: { data: { size: 2_000_000 } } };
  expect(await renderer.render('team', { text, data: { MgmtResources }, secret: false })).toBe(output);
});

test('has every function that validate lets pass', async () => {
  const files = {
    'c/Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0',
    'c/templates/v.yaml': `{{ if false }}${HELM_FUNCTIONS.map((name) => `{{ ${name} }}`).join('')}{{ end }}`,
  };
  const exit = await pool.template({ args: ['r', './c'], files, timeout: 30_000 }, new AbortController().signal);
  expect(exit).toMatchObject({ succeeded: true, stderr: '' });
});
