import { expect, test } from '@jest/globals';
import { chartFactsOf, describeTemplate } from './check-template.ts';

const template = (spec = {}) => ({ kind: 'ServiceTemplate', metadata: { namespace: 'team', name: 'dns' }, spec });
const annotations = { 'hmc.mirantis.com/k8s-version-constraint': '>=1.29', 'cluster.x-k8s.io/provider': 'aws, k0s' };
const metadata = { name: 'dns', type: 'application', description: 'Names', annotations };

test.each([
  ["the chart's annotations", {}, { k8sConstraint: '>=1.29', providers: ['aws', 'k0s'] }],
  [
    'the spec before the annotations',
    { k8sConstraint: '^1.31', providers: ['azure'] },
    { k8sConstraint: '^1.31', providers: ['azure'] },
  ],
])('publishes %s', (_, spec, expected) => {
  expect(describeTemplate(template(spec), { metadata, values: { a: 1 } })).toEqual({
    description: 'Names',
    config: { a: 1 },
    ...expected,
  });
});

test('leaves out default values that are too large to store', () => {
  const facts = chartFactsOf({ metadata, values: { dashboard: 'x'.repeat(300_000) } });
  expect(describeTemplate(template(), facts)).toMatchObject({ description: 'Names', config: undefined });
});

test('refuses a library chart', () => {
  expect(() => describeTemplate(template(), { metadata: { ...metadata, type: 'library' } })).toThrow(/is a library/);
});
