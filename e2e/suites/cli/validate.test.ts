import { definedKinds } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:https';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { beachhead, useFleet } from '../../harness/index.ts';

const { hub } = useFleet({ apps: [] });

const manifest = (kind, spec, metadata = '{name: a}') =>
  `apiVersion: ${definedKinds.find((known) => known.kind === kind).apiVersion}\nkind: ${kind}\nmetadata: ${metadata}\nspec: ${spec}\n`;
const template = (helm, metadata?) => manifest('ServiceTemplate', `{helm: {${helm}}}`, metadata);
const named = (metadata) => template('chartName: a', metadata);
const cluster = (spec) => manifest('ManagedCluster', spec);
const chart = (fields) =>
  manifest(
    'Profile',
    `{helmCharts: [{repositoryURL: "oci://r.example", releaseName: a, releaseNamespace: a, ${fields}}]}`,
  );

const good = {
  'a quoted version': template('chartName: a, chartVersion: "1.10"'),
  'a version of three parts': template('chartName: a, chartVersion: 1.10.0'),
  'a date as text': template('chartName: a, chartVersion: 2024-01-02'),
  'a base-60 number as text': template('chartName: a, chartVersion: 1:30'),
  'a null beside a rule': template('chartName: a, chartRef: null'),
  'an empty spec': cluster(''),
  'yes as a boolean': cluster('{stopOnConflict: yes}'),
  'a hexadecimal number': cluster('{servicesPriority: 0x10}'),
  'a whole number with a point': cluster('{servicesPriority: 5.0}'),
  'a merged anchor': cluster('{services: [&a {template: a}, {<<: *a, name: b}]}'),
  'a status of the wrong type': `${cluster('{}')}status: {deployed: 3}\n`,
  'a generated name': named('{generateName: a-}'),
  'a label with a domain': named('{name: a.b, labels: {example.com/Team: ""}, creationTimestamp: null}'),
  'a complete chart entry': chart('chartName: a, chartVersion: 1.0.0'),
  'an older version that is served': manifest('HelmRepository', '{url: "https://r.example"}').replace(
    '/v1',
    '/v1beta2',
  ),
};
const bad = {
  'an unquoted version': template('chartName: a, chartVersion: 1.10'),
  'no as text': template('chartName: no'),
  'y as text': template('chartName: y'),
  'an exponent as text': template('chartName: 1e3'),
  'a misspelt field': template('chartName: a, chartVerison: "1"'),
  'no chart': template(''),
  'two charts': template('chartName: a, chartRef: {kind: HelmChart, name: a}'),
  'a version without a name': template('chartVersion: "1", chartRef: {kind: HelmChart, name: a}'),
  'an empty name': template('chartName: ""'),
  'a key set twice': template('chartName: a, chartName: b'),
  'a chart entry without a version': chart('chartName: a'),
  'a misspelt choice': chart('chartName: a, chartVersion: "1", helmChartAction: install'),
  'values as a map': chart('chartName: a, chartVersion: "1", values: {a: 1}'),
  'a quoted boolean': cluster('{stopOnConflict: "true"}'),
  'a number below the least': cluster('{servicesPriority: 0}'),
  'a null in a list': cluster('{services: [null]}'),
  'a misspelt status': `${cluster('{}')}status: {deplyoed: a}\n`,
  'a bad duration': manifest('HelmRepository', '{url: "https://r.example", interval: 1d}'),
  'no spec': manifest('HelmRepository', ''),
  'no name': named('{}'),
  'a name in capitals': named('{name: Web}'),
  'misspelt metadata': named('{name: a, lables: {}}'),
  'a number as a label': named('{name: a, labels: {tier: 1}}'),
  'a space in a label': named('{name: a, labels: {team: a b}}'),
  'a bad annotation key': named('{name: a, annotations: {a/b/c: d}}'),
};

describe('validate and the API server agree', () => {
  const cases = [good, bad].flatMap((table) =>
    Object.entries(table).map(([name, text]) => [name, table === good, text]),
  );
  let problems;
  beforeAll(async () => {
    // Ten lines for each manifest, so that one run answers for all.
    const input = cases.map(([, , text]) => `${text}${'\n'.repeat(10 - text.split('\n').length)}---\n`).join('');
    ({ problems } = JSON.parse((await beachhead(['validate', '-', '-o', 'json'], { input })).stdout));
  });

  // The server is sent the very text, so that its own reading of YAML is compared too.
  async function serverAccepts(text) {
    const [, apiVersion, name] = /^apiVersion: (.*)\nkind: (.*)/.exec(text);
    const { plural } = definedKinds.find(({ kind }) => kind === name);
    const { clusters, users } = parse(hub.kubeconfig);
    const [{ cluster }, { user }] = [clusters[0], users[0]];
    const pem = (data) => data && Buffer.from(data, 'base64');
    const path = `/apis/${apiVersion}/namespaces/default/${plural}?dryRun=All&fieldValidation=Strict`;
    const post = request(cluster.server + path, {
      method: 'POST',
      headers: { 'content-type': 'application/yaml', ...(user.token && { authorization: `Bearer ${user.token}` }) },
      ca: pem(cluster['certificate-authority-data']),
      cert: pem(user['client-certificate-data']),
      key: pem(user['client-key-data']),
    });
    const [response] = await once(post.end(text), 'response');
    expect([201, 400, 422]).toContain(response.resume().statusCode);
    return response.statusCode === 201;
  }

  test.each(cases)('on %s', async (name, valid, text) => {
    const index = cases.findIndex(([other]) => other === name);
    const offline = !problems.some(({ line }) => Math.floor((line - 1) / 10) === index);
    expect({ offline, server: await serverAccepts(text) }).toEqual({ offline: valid, server: valid });
  });
});

test.concurrent(
  'warns of the null that a client-side kubectl apply drops from values, and both fixes keep it',
  async () => {
    const namespace = await hub.freshNamespace();
    const withValues = (values) => cluster(`{services: [{template: a, values: ${values}}]}`);
    const applied = async (values, ...flags) => {
      const where = ['-n', namespace, `--kubeconfig=${hub.kubeconfigPath}`, `--cache-dir=${hub.kubeconfigPath}.cache`];
      const run = promisify(execFile)(await locateProgram('kubectl'), [
        'apply',
        '-f',
        '-',
        '-o',
        'json',
        '--dry-run=server',
        ...where,
        ...flags,
      ]);
      run.child.stdin.end(withValues(values));
      return JSON.parse((await run).stdout).spec.services[0].values;
    };
    expect(
      await Promise.all([applied('{a: null, b: 1}'), applied('{a: null}', '--server-side'), applied('"a: null"')]),
    ).toEqual([{ b: 1 }, { a: null }, 'a: null']);
    expect(await beachhead(['validate', '-'], { input: withValues('{a: null, b: 1}') })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('warning: spec.services[0].values.a is null'),
    });
  },
);

test.concurrent('accepts the examples', async () => {
  const { code, stdout } = await beachhead(['validate', 'examples', 'examples/platform']);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/^Checked \d+ objects: no errors\.\n/) });
});

test.concurrent('exits 1 with the place of each error, and counts other kinds', async () => {
  const input = `apiVersion: v1\nkind: Secret\nstringData: {a: hunter2}\n---\n${bad['an unquoted version']}`;
  expect(await beachhead(['validate', '-'], { input })).toEqual({
    code: 1,
    stderr: '',
    stdout:
      '<stdin>:8:29: error: spec.helm.chartVersion must be text. Without quotes, 1.10 is a number. Write "1.10".\n' +
      'Checked 1 object: 1 error.\nPassed over 1 object of other kinds: Secret.\n',
  });
  const { stdout } = await beachhead(['validate', '-', '-o', 'yaml'], { input });
  expect(parse(stdout)).toMatchObject({ valid: false, objects: [{ result: 'skipped' }, { result: 'invalid' }] });
  expect(stdout).not.toContain('hunter2');
});

test.concurrent.each([[[]], [['-o', 'json']], [['-o', 'yaml']], [['--\u001b[2J']]])(
  'prints no escape code, with %j',
  async (flags) => {
    const codes = '\u001b[2J\u009b2J\u202e';
    const objects = [
      { apiVersion: 'v1', kind: `Other${codes}`, metadata: { name: '\u202e' } },
      {
        apiVersion: 'hmc.mirantis.com/v1alpha1',
        kind: 'ManagedCluster',
        metadata: { name: codes },
        spec: { [codes]: 1 },
      },
    ];
    const input = objects.map((one) => JSON.stringify(one)).join('\n---\n');
    const { stdout, stderr } = await beachhead(['validate', '-', `absent${codes}`, ...flags], { input });
    expect(stderr).toContain('2J');
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    if (flags[0] === '-o') expect(parse(stdout).objects.map(({ name }) => name)).toEqual(['\u202e', codes]);
  },
);

test.concurrent.each([
  [['examples', 'absent.yaml'], 'cannot read absent.yaml: there is no such file or folder.'],
  [['e2e/charts'], 'Add -R'],
  [['-'], 'there is no object'],
])('exits 2 when %j cannot all be checked', async (paths, message) => {
  expect(await beachhead(['validate', ...paths])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
