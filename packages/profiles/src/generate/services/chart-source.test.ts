import { expect, test } from '@jest/globals';
import { chartSourceOf, templateNamed } from './chart-source.ts';

const ready = (status, reason = 'Succeeded', message = '') => [
  { type: 'Ready', status, reason, message, observedGeneration: 1 },
];

function resolve(change = () => {}, namespace = 'team') {
  const metadata = (name, namespace) => ({ name, namespace, generation: 1 });
  const objects = {
    ServiceTemplate: {
      metadata: metadata('nginx', 'team'),
      status: { observedGeneration: 1, valid: true, chartVersion: '1.0.0', chartRef: { name: 'chart', namespace } },
    },
    HelmChart: {
      metadata: metadata('chart', namespace),
      spec: { sourceRef: { kind: 'HelmRepository', name: 'charts' } },
      status: { conditions: ready('True'), artifact: { revision: '1.0.0' } },
    },
    HelmRepository: { metadata: metadata('charts', namespace) },
  };
  change(objects);
  const lookup = ({ kind }, { name, namespace }) => {
    const object = objects[kind];
    return object?.metadata.name === name && object.metadata.namespace === namespace ? { kind, ...object } : undefined;
  };
  const reach = { namespace: 'team', systemNamespace: 'system', lookup };
  return chartSourceOf(templateNamed('nginx', reach), reach);
}

const share = (objects) => (objects.HelmChart.metadata.labels = { 'beachhead.dev/shared': 'true' });

test('follows a template to its archive and repository', () => {
  expect(resolve()).toMatchObject({ artifact: { revision: '1.0.0' }, repository: { metadata: { name: 'charts' } } });
});

test('follows a template to a shared chart of the system namespace', () => {
  expect(resolve(share, 'system').repository.metadata.namespace).toBe('system');
});

test.each([
  ['a chart of the system namespace that is not shared', undefined, 'system'],
  ['a chart of another tenant, even one that calls itself shared', share, 'other'],
])('does not reach %s', (_, change, namespace) => {
  expect(() => resolve(change, namespace)).toThrow(/does not exist or is not shared with namespace team/);
});

test.each([
  ['the template is missing', (all) => delete all.ServiceTemplate, 'TemplateNotFound'],
  ['the template was edited since it was checked', (all) => all.ServiceTemplate.metadata.generation++, 'Progressing'],
  ['the template is being checked', (all) => (all.ServiceTemplate.status.valid = false), 'Progressing'],
  [
    'the template is invalid',
    (all) => Object.assign(all.ServiceTemplate.status, { valid: false, validationError: 'no' }),
    'TemplateInvalid',
  ],
  ['the chart is missing', (all) => delete all.HelmChart, 'ChartNotFound'],
  ['the chart fails', (all) => (all.HelmChart.status.conditions = ready('False', 'Denied')), 'Denied'],
  [
    'the chart has moved to an unchecked version',
    (all) => (all.HelmChart.status.artifact.revision = '2.0.0'),
    'Progressing',
  ],
  ['the repository is missing', (all) => delete all.HelmRepository, 'RepositoryNotFound'],
])('does not resolve when %s', (_, change, reason) => {
  expect(() => resolve(change)).toThrow(expect.objectContaining({ reason }));
});
