import { locateProgram, parseManifests, readManifests, APP_NAMES } from '@beachhead/local-fleet';
import { afterAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'yaml';
import { ROOT } from '../../harness/index.ts';
import { MONITORING, promtool, ruleFile } from './programs.ts';

const folder = mkdtempSync(join(tmpdir(), 'beachhead-rules-'));
const rules = join(folder, 'rules.yaml');
writeFileSync(rules, ruleFile());
afterAll(() => rmSync(folder, { recursive: true }));

/** An app that is up and at work, so that no alert is about the controllers. */
const AT_WORK = {
  'up{job="beachhead-agent-manager"}': '1x90',
  'beachhead_controllers_running{job="beachhead-agent-manager"}': '1x90',
};

/** Plays series that have a value for each minute, and expects the names of the firing alerts at some minutes. */
function expectFiring(series: Record<string, string>, firing: Record<number, string[]>): void {
  const checks = Object.entries(firing).map(([minute, names]) => ({
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: `${minute}m`,
    exp_samples: names.map((name) => ({ labels: `{alertname="Beachhead${name}"}`, value: 1 })),
  }));
  const input_series = Object.entries(series).map(([name, values]) => ({ series: name, values }));
  const tests = [{ interval: '1m', input_series, promql_expr_test: checks }];
  const path = join(folder, 'test.json');
  writeFileSync(path, JSON.stringify({ rule_files: [rules], evaluation_interval: '1m', tests }));
  expect(promtool(['test', 'rules', path])).toEqual({ code: 0, output: expect.stringContaining('SUCCESS') });
}

const ALERTS: [alert: string, minutes: number, series: string][] = [
  ['RolloutHalted', 2, 'beachhead_rollout_info{phase="Halted"}'],
  ['RolloutHalted', 2, 'beachhead_rollout_info{phase="RolledBack"}'],
  ['RolloutBlocked', 30, 'beachhead_rollout_info{phase="Blocked"}'],
  ['RolloutAwaitingApproval', 5, 'beachhead_rollout_info{phase="AwaitingApproval"}'],
  ['AddOnDegraded', 5, 'beachhead_addon_degraded_clusters{addon="web"}'],
  ['DeclarationFailed', 10, 'beachhead_declaration_info{state="Failed"}'],
  ['DeclarationFailed', 10, 'beachhead_declaration_info{state="Stalled"}'],
  ['ClusterUnreachable', 10, 'beachhead_cluster_info{state="Unreachable"}'],
  ['RemovalsHeld', 2, 'beachhead_held_removals{chart="web"}'],
  ['DriftNotRepaired', 15, 'beachhead_addon_drifted_clusters{addon="web"}'],
  ['SourceFailed', 30, 'beachhead_failed_source_info{name="web"}'],
  ['ChartDegraded', 30, 'beachhead_declaration_info{group="app.siji.io", state="Progressing", health="Degraded"}'],
  ['ChartDriftNotRepaired', 15, 'beachhead_drifted_chart_info{name="web"}'],
];

test('promtool accepts the rules', () => {
  expect(promtool(['check', 'rules', '--lint-fatal', rules])).toEqual({
    code: 0,
    output: expect.stringContaining('13 rules'),
  });
});

test.each(ALERTS)(
  '%s fires once after %i minutes of %s, whatever its cause and its reporter',
  (alert, minutes, series) => {
    const from = (pod: string, reason: string): string =>
      series.replace('}', `, instance="${pod}", reason="${reason}", example_cluster="${reason}"}`);
    // The cause changes while it is pending, two replicas overlap, and later nobody reports for two minutes.
    const samples = {
      [from('a', 'First')]: '1 stale',
      [from('a', 'Second')]: '_ 1x38 stale',
      [from('b', 'Third')]: '_x38 1 1 stale _ 1x7 stale',
    };
    expectFiring(
      { ...AT_WORK, ...samples },
      { [minutes - 1]: [], [minutes]: [alert], 39: [alert], 41: [alert], 42: [alert], 55: [] },
    );
  },
);

test('nothing fires for progress, a soak, a window or a pause', () => {
  const quiet = [
    ...['Progressing', 'Soaking', 'Paused', 'Complete'].map((phase) => `beachhead_rollout_info{phase="${phase}"}`),
    ...['Ready', 'Progressing', 'Waiting'].flatMap((state) => [
      `beachhead_declaration_info{state="${state}"}`,
      `beachhead_cluster_info{state="${state}"}`,
    ]),
  ];
  expectFiring({ ...AT_WORK, ...Object.fromEntries(quiet.map((series) => [series, '1x90'])) }, { 5: [], 90: [] });
});

const [UP, RUNNING] = ['up', 'beachhead_controllers_running'].map(
  (name) => `${name}{job="beachhead-profile-deployer"}`,
) as [string, string];

test.each([
  ['cannot be scraped', { [UP]: '1 0x90', [RUNNING]: '1 stale' }],
  ['has no Pod', { [UP]: '1 stale', [RUNNING]: '1 stale' }],
  ['has only a standby', { [UP]: '1x90', [RUNNING]: '1 0x90' }],
])('an app that %s is down after five minutes', (_, series) => {
  expectFiring({ ...AT_WORK, ...series }, { 5: [], 6: ['ControllerDown'], 90: ['ControllerDown'] });
});

test('a standby beside a leader is no alert, and having no target at all is', () => {
  expectFiring({ [UP]: '1x90', [RUNNING]: '1x90', [RUNNING.replace('}', ', instance="b"}')]: '0x90' }, { 30: [] });
  expectFiring({}, { 9: [], 10: ['Absent'] });
});

test('the kustomization holds the rules, the board, and a PodMonitor that fits every app', async () => {
  const built = parseManifests(
    execFileSync(await locateProgram('kustomize'), ['build', MONITORING], { encoding: 'utf8' }),
  );
  const metadata = { namespace: 'beachhead-system' };
  const ofKind = (kind: string): unknown => built.find((object) => object.kind === kind);
  expect(ofKind('PrometheusRule')).toMatchObject({ metadata, spec: parse(ruleFile()) as object });
  expect(ofKind('ConfigMap')).toMatchObject({
    metadata: { ...metadata, labels: { grafana_dashboard: '1' } },
    data: { 'beachhead.json': readFileSync(`${MONITORING}/beachhead.json`, 'utf8') },
  });
  const { spec } = ofKind('PodMonitor') as {
    spec: { selector: { matchLabels: object }; jobLabel: string; podMetricsEndpoints: [{ port: string }] };
  };
  for (const app of APP_NAMES) {
    const deployment = (await readManifests(`${ROOT}deploy/${app}`)).find(({ kind }) => kind === 'Deployment');
    const ports = expect.arrayContaining([{ name: spec.podMetricsEndpoints[0].port, containerPort: 8080 }]);
    const labels = { ...spec.selector.matchLabels, [spec.jobLabel]: `beachhead-${app}` };
    expect(deployment).toMatchObject({
      spec: { template: { metadata: { labels }, spec: { containers: [{ ports }] } } },
    });
  }
});
