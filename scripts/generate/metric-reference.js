import { readFileSync } from 'node:fs';
import ts from 'typescript';
import { isMap, parseDocument, visit } from 'yaml';
import { code, page, table } from './markdown.js';

const METRIC = /^(beachhead|gotk|controller_runtime|workqueue|rest_client|leader_election)_[a-z_]+$/;

/** Who reports the metrics that a package defines. An app reports its own. */
const REPORTERS = [
  ['packages/core/src/telemetry/object-samples.ts', 'The apps that own each kind'],
  ['packages/core/', 'Every app'],
  ['packages/releases/', 'Apps that run helm'],
];

/** The page of metrics and alerts, from their definitions. */
export function metricReference(root, sourceFiles) {
  const byReporter = new Map();
  for (const [path, text] of sourceFiles) {
    const metrics = metricsIn(path, text);
    if (metrics.length === 0) continue;
    const reporter = REPORTERS.find(([prefix]) => path.startsWith(prefix))?.[1] ?? path.split('/')[1];
    byReporter.set(reporter, [...(byReporter.get(reporter) ?? []), ...metrics]);
  }
  return page('Metrics and alerts', [
    '[Monitoring](../operating/monitoring.md) says how to set them up.',
    '## Alerts',
    table(['Alert', 'Severity', 'After', 'Fires'], alertsIn(`${root}/deploy/monitoring/prometheus-rule.yaml`)),
    '## Metrics',
    ...[...byReporter].flatMap(([reporter, metrics]) => [
      `### ${reporter}`,
      table(
        ['Metric', 'Labels', 'Gives'],
        metrics.map(({ name, labels, help }) => [code(name), labels.map(code).join(', '), help]),
      ),
    ]),
    readFileSync(`${import.meta.dirname}/metric-notes.md`, 'utf8').trim(),
  ]);
}

/** A metric is defined by a call with its name, help and labels, or by an object with those. */
function metricsIn(path, text) {
  if (!/'[a-z]+_[a-z_]+'/.test(text)) return [];
  const metrics = [];
  const search = (node) => {
    if (ts.isStringLiteral(node) && METRIC.test(node.text)) {
      const { parent } = node;
      const field = (name) => parent.parent.properties.find((one) => one.name.text === name)?.initializer;
      const [help, labels] = ts.isCallExpression(parent) ? parent.arguments.slice(1) : ['help', 'labels'].map(field);
      metrics.push({ name: node.text, help: help.text, labels: (labels?.elements ?? []).map(labelOf) });
    }
    ts.forEachChild(node, search);
  };
  const labelOf = (element) => {
    if (ts.isStringLiteral(element)) return element.text;
    throw new Error(`${path}: write a metric's labels as a list of texts, so that the reference can show them.`);
  };
  search(ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true));
  return metrics;
}

/** The comment after an alert's name says when it fires. */
function alertsIn(path) {
  const rows = [];
  visit(parseDocument(readFileSync(path, 'utf8')), (_, node) => {
    if (!isMap(node) || !node.has('alert')) return;
    const { value: name, comment } = node.get('alert', true);
    if (!comment) throw new Error(`${path}: say when ${name} fires, in a comment after its name.`);
    rows.push([code(name), node.getIn(['labels', 'severity']), node.get('for'), comment.trim()]);
  });
  return rows;
}
