import { buildChart, defaultLimits, digestOf, parseIndex, readChart } from '@beachhead/charts';
import { findCondition, HelmChart, HelmRepository } from '@beachhead/core';
import { afterAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { corpus } from '../fixtures/upstream.ts';
import { packChart, useFleet } from '../harness/index.ts';
import { startServer } from '../harness/servers/loopback-server.ts';

// The results that repositories/EXPECTED.md lists. The files name real hosts, which are never asked.

const root = join(corpus ?? '', 'repositories');
const read = (path) => readFileSync(join(root, path));
const cleanUps = [];
afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

if (corpus) testCorpus();
else test.skip('gives the expected result for each file of the corpus (set BEACHHEAD_CORPUS)', () => {});

function testCorpus() {
  const fleet = useFleet({ apps: ['source-fetcher'] });
  const { hub } = fleet;

  /** Serves what `answer` gives, as a HelmRepository. Returns a function that asks it for a chart. */
  async function repositoryOf(answer) {
    const server = await startServer({}, ({ url }, response) => {
      const body = answer(url.slice(1), server.url);
      response.writeHead(body ? 200 : 404).end(body);
    });
    cleanUps.push(() => server.close());
    const namespace = await hub.freshNamespace();
    const apply = ({ apiVersion, kind }, name, spec) =>
      hub.apply({ apiVersion, kind, metadata: { namespace, name }, spec: { interval: '1h', ...spec } });
    await apply(HelmRepository, 'corpus', { url: server.url });
    let count = 0;
    return async (chart, version) => {
      const name = `chart-${++count}`;
      await apply(HelmChart, name, { chart, version, sourceRef: { kind: 'HelmRepository', name: 'corpus' } });
      const ready = ({ status }) => findCondition(status?.conditions, 'Ready');
      const settled = await hub.waitFor(HelmChart, { namespace, name }, (object) =>
        expect(ready(object)?.reason ?? 'Progressing').not.toBe('Progressing'),
      );
      return { reason: ready(settled).reason, ...settled.status.artifact };
    };
  }

  test.concurrent.each([
    ['source-controller/local-index.yaml', 4, 5],
    ['source-controller/local-index-unordered.yaml', 4, 5],
    ['source-controller/chartmuseum-index.yaml', 4, 5],
    ['source-controller/chartmuseum-index.json', 4, 5],
    ['helm/local-index.yaml', 3, 4],
    ['helm/local-index.json', 3, 4],
    ['helm/local-index-unordered.yaml', 3, 4],
    ['helm/local-index-annotations.yaml', 3, 4],
    ['helm/chartmuseum-index.yaml', 3, 4],
    ['helm/server/index.yaml', 2, 3],
  ])('%s has %i charts in %i versions, and chooses among them', async (file, charts, versions) => {
    const index = parseIndex(read(file));
    expect([index.size, [...index.values()].flat().length]).toEqual([charts, versions]);
    const alpine = index.get('alpine');
    expect(alpine).toMatchObject([{ version: '1.0.0', url: /https?:[^\s"]*alpine-1[^\s"]*/.exec(read(file))[0] }]);

    const { archive } = await packChart({ name: 'nginx' });
    const ask = await repositoryOf((path, url) =>
      path === 'index.yaml' ? String(read(file)).replace(/https?:\/\/[^/\s"]+/g, url) : archive,
    );
    const asked = [ask('nginx', '*'), ask('nginx', '<0.2.0'), ask('alpine', '*'), ask('nginx', '9.x'), ask('no', '*')];
    expect((await Promise.all(asked)).map(({ revision, reason }) => revision ?? reason)).toEqual([
      '0.2.0',
      '0.1.0',
      '1.0.0',
      'InvalidChartReference',
      'InvalidChartReference',
    ]);
    if (charts > 2) expect(await ask('chartWithNoURL', '1.0.0')).toMatchObject({ reason: 'ChartPullError' });
  });

  test.concurrent.each([
    ['frobnitz', '1.2.3', 'frobnitz-1.2.3.tgz'],
    ['sprocket', '1.1.0', 'sprocket-1.1.0.tgz'],
    ['sprocket', '1.2.0', 'sprocket-1.2.0.tgz'],
    ['zarthal', '1.0.0', 'universe/zarthal-1.0.0.tgz'],
  ])('stores %s %s byte for byte', async (name, version, file) => {
    const archive = read(`helm/repository/${file}`);
    const index = JSON.stringify({ apiVersion: 'v1', entries: { [name]: [{ name, version, urls: [file] }] } });
    const ask = await repositoryOf((path) => ({ 'index.yaml': index, [file]: archive })[path]);
    expect(await ask(name, version)).toMatchObject({ reason: 'ChartPullSucceeded', digest: digestOf(archive) });
  });

  async function build(path, more = {}) {
    const folder = await mkdtemp(join(tmpdir(), 'beachhead-corpus-'));
    cleanUps.push(() => rm(folder, { recursive: true }));
    const [tarball, cwd] = [join(folder, 'source.tar.gz'), join(root, 'source-controller/charts')];
    execFileSync('tar', ['-czf', tarball, ...readdirSync(cwd)], { cwd });
    const built = await buildChart({ from: { tarball, path }, limits: defaultLimits, ...more });
    if ('needs' in built) return built;
    const file = join(folder, `${basename(path)}.tgz`);
    await writeFile(file, built.archive);
    return { ...built, ...(await readChart(built.archive)), file };
  }
  const renderedCharts = async ({ file }) => {
    const manifest = await hub.helm(['template', 'r', file]);
    return [...new Set(manifest.match(/(?<=^# Source: ).*?(?=\/templates\/)/gm))].sort();
  };

  test.concurrent.each([
    ['helmchart', 'helmchart 0.1.0', []],
    ['helmchart-0.1.0.tgz', 'helmchart 0.1.0', []],
    ['helmchart-v1', 'helmchart-v1 0.2.0', []],
    ['helmchartwithdeps-v1', 'helmchartwithdeps-v1 0.3.0', ['helmchart-v1']],
    ['helmchartwithdeps-v1-0.3.0.tgz', 'helmchartwithdeps-v1 0.3.0', ['helmchart-v1']],
    ['helmchartwithdepsnorepo', 'helmchartwithdeps 0.1.0', ['aliased', 'helmchart']],
  ])('builds %s as %s, which helm renders', async (path, identity, subcharts) => {
    const built = await build(path);
    expect(`${built.name} ${built.version}`).toBe(identity);
    expect(await renderedCharts(built)).toEqual([built.name, ...subcharts.map((sub) => `${built.name}/charts/${sub}`)]);
  });

  test.concurrent('merges values-prod.yaml over values.yaml', async () => {
    const built = await build('helmchart', { valuesFiles: ['helmchart/values.yaml', 'helmchart/values-prod.yaml'] });
    expect(built.values).toEqual({ ...(await build('helmchart')).values, replicaCount: 2 });
  });

  test.concurrent('resolves a local, an aliased and a locked remote dependency', async () => {
    const { needs } = await build('helmchartwithdeps');
    expect(needs).toMatchObject([{ name: 'grafana', version: '6.17.4' }]);
    const downloads = [{ ...needs[0], archive: (await packChart(needs[0])).archive }];
    expect(
      (await renderedCharts(await build('helmchartwithdeps', { downloads }))).map((path) => basename(path)),
    ).toEqual(['helmchartwithdeps', 'aliased', 'grafana', 'helmchart']);
  });

  test.concurrent('refuses an archive with no Chart.yaml', async () => {
    await expect(build('empty.tgz')).rejects.toThrow(/no Chart.yaml/);
  });
}
